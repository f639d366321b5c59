#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "epiweave/formulas/host_device.hpp"

namespace epiweave {

/// The lowest score that ties with `top`. Among tied edges the first in label order goes.
EPIWEAVE_HOST_DEVICE inline double lowest_tied_score(double top) {
  constexpr double relative_tolerance = 1e-9;
  return top * (1.0 - relative_tolerance);
}

/// Betweenness is summed in fixed point, so that the order in which threads add cannot matter.
using FixedScore = std::int64_t;

/// The fixed-point units that one pair of genes is worth. No edge carries more than n^2 / 4 pairs,
/// and a score passes through twice that while new paths are added before old ones are taken away.
EPIWEAVE_HOST_DEVICE inline double units_per_pair(int vertex_count) {
  int bits = 0;
  while ((std::int64_t{1} << bits) < std::int64_t{vertex_count} * vertex_count) ++bits;
  return static_cast<double>(std::int64_t{1} << (63 - (bits < 8 ? 8 : bits)));
}

EPIWEAVE_HOST_DEVICE inline FixedScore to_fixed(double units) {
  return std::llrint(units);
}

/// A stint is a run of incremental removals between two full computations of a component's scores.
/// Starting afresh bounds the rounding drift, compacts the tables, and gives a checkpoint.
struct Stint {
  int first_size = 0;
  int size = 0;  ///< Of the part that is still followed after splits.
  int removals = 0;
  double peak_betweenness = 0;

  EPIWEAVE_HOST_DEVICE void count_removal(double betweenness) {
    ++removals;
    peak_betweenness = std::max(peak_betweenness, betweenness);
  }

  [[nodiscard]] EPIWEAVE_HOST_DEVICE bool is_over() const {
    constexpr int most_removals = 2048;
    return size < 2 || 2 * size < first_size || removals >= most_removals;
  }

  /// Rounding errors stay as large as the peak made them, and must stay far below the tie window.
  [[nodiscard]] EPIWEAVE_HOST_DEVICE bool can_resolve(double betweenness) const {
    constexpr double greatest_fall = 4096;
    return betweenness * greatest_fall >= peak_betweenness;
  }
};

/// The share of a pair's shortest paths that used the removed edge. That share moves onto the paths
/// that the pair has now. `kept` is 0 if its distance grew.
EPIWEAVE_HOST_DEVICE inline double lost_share(double lost, double kept) {
  return lost / (lost + kept);
}

/// Path counts are doubles; past this a product of two sums could overflow.
inline constexpr double most_shortest_paths = 1e280;
/// Distances are stored in 16 bits at most.
inline constexpr int longest_distance = 65'533;
inline constexpr const char* past_path_limits =
    "two genes are joined by over 1e280 shortest paths, or are over 65,533 edges apart";

}  // namespace epiweave
