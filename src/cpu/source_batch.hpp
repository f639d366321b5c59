#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "cpu/adjacency.hpp"
#include "cpu/edge_side.hpp"
#include "epiweave/formulas/betweenness.hpp"
#include "epiweave/matrix.hpp"

namespace epiweave::cpu {

/// Sources are handled this many at a time, one in each lane of a vector.
inline constexpr std::size_t lane_count = 16;

/// The distance of a vertex that has not been reached.
template <class Distance>
inline constexpr Distance unreached = std::numeric_limits<Distance>::max() - 1;

/// What the batches of one removal share. Sources lie on the `near` side and targets on the `far`.
template <class Distance>
struct Detours {
  const EdgeSide& near;
  const EdgeSide& far;
  std::span<const Distance> from_near_end;  ///< Distances before the removal.
  std::span<const Distance> from_far_end;
  std::span<const double> weights;  ///< The genes that each vertex stands for.
};

/// Where a batch adds its results. Each thread has its own.
struct Tally {
  std::span<FixedScore> scores;       ///< For each edge.
  std::span<FixedScore> lost_by_far;  ///< For each far member, the pairs it lost, in fixed point.
};

/// The vectorised work of Girvan-Newman, on up to `lane_count` sources.
template <class Distance>
class SourceBatch {
 public:
  virtual ~SourceBatch() = default;

  /// This thread's workspace, for the best instruction set that the processor has.
  static SourceBatch& of_this_thread();

  /// Adds to the scores the shortest paths from each of `sources` to the vertices before it, and
  /// fills their columns of `distances` unless that is empty. Only the vertices that `weights`
  /// covers have edges.
  virtual void search(const Adjacency& graph, std::span<const double> weights, Range sources,
                      double units, Matrix<Distance>& distances, std::span<FixedScore> scores) = 0;

  /// Finds the pairs of `sources` that used the removed edge, updates their distances, and moves
  /// the share of each pair that was lost onto its remaining shortest paths. Reports in
  /// `lost_by_source` how many pairs' worth each source lost. Returns false, with the distances
  /// spoilt, if a detour is too long to follow or has too many paths.
  virtual bool reroute(const Adjacency& graph, const Detours<Distance>& detours,
                       std::span<const std::uint32_t> sources, double units,
                       Matrix<Distance>& distances, Tally tally,
                       std::span<double> lost_by_source) = 0;

  /// The number of t for which `row[t] == offset + from_far_end[t]`.
  [[nodiscard]] virtual int count_targets(std::span<const Distance> row, Distance offset,
                                          std::span<const Distance> from_far_end) const = 0;
};

template <>
SourceBatch<std::uint8_t>& SourceBatch<std::uint8_t>::of_this_thread();
template <>
SourceBatch<std::uint16_t>& SourceBatch<std::uint16_t>::of_this_thread();

}  // namespace epiweave::cpu
