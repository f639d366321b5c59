#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "epiweave/algebra.hpp"
#include "epiweave/formulas/survey.hpp"
#include "epiweave/graph.hpp"
#include "epiweave/matrix.hpp"
#include "epiweave/measure.hpp"

namespace epiweave {

/// Profiles to be compared with each other, one in each row.
struct ProfileSet {
  /// NaN is missing. Under `Scale::rank` the cells are mean ranks within their row, from 1, and
  /// each pair is ranked again over the columns that it shares.
  std::shared_ptr<const Matrix<double>> scores;
  std::vector<std::int32_t> genes;  ///< Each row's place in the similarity matrix, rising.
  int min_overlap = 1;              ///< Real profiles that share fewer columns are undefined.
};

/// What one pass over the pairs of a band found.
struct Survey {
  PowerSums sums;  ///< Coarse: the first power and the extremes. Fine: the higher powers.
  std::vector<std::uint64_t> histogram = std::vector<std::uint64_t>(SurveyPlan::bin_count);
};

/// A gene-by-gene similarity matrix, of which one band of rows at a time is held on the device.
/// A pair gets the mean of its defined values in the profile sets, or NaN if it has none.
class Similarities {
 public:
  virtual ~Similarities() = default;

  /// Computes the band: `rows`, from `first_column` (0 or `rows.first`) to the last column.
  virtual void compute(Range rows, std::size_t first_column) = 0;

  /// The band on the host, row by row, until the next `compute`.
  virtual std::span<const float> cells() = 0;

  /// Surveys the band's cells above the diagonal.
  virtual Survey survey(const SurveyPlan& plan) = 0;

  /// The band's cells above the diagonal that pass `is_candidate`, row by row.
  virtual std::vector<Pair> candidates(float floor) = 0;

  /// For each row of a band of whole rows, its `count` nearest genes by `nearness`, nearest first.
  virtual Matrix<Neighbor> nearest(std::size_t count, bool by_magnitude) = 0;

  /// The similarities of pairs of rows of one profile set, in float64.
  virtual std::vector<double> rescore(std::size_t set, std::span<const Pair> pairs) = 0;
};

/// The operations that a device carries out. Everything above them is written once.
class Backend {
 public:
  virtual ~Backend() = default;

  /// For people: "cpu (8 threads, AVX2)".
  [[nodiscard]] virtual std::string description() const = 0;

  /// The bytes that are free on the device; no limit where that is the host.
  [[nodiscard]] virtual std::size_t free_memory() const = 0;

  /// Prepares one or two profile sets for comparison. `rule` matters to binary measures only.
  virtual std::unique_ptr<Similarities> similarities(std::span<const ProfileSet> sets,
                                                     std::size_t gene_count, Measure measure,
                                                     BinaryRule rule) = 0;

  /// The betweenness of each edge of a connected graph, by Brandes's method (2001): O(nm) time and
  /// O(n + m) memory for each worker. Weights are ignored.
  virtual std::vector<double> edge_betweenness(const Graph& component) = 0;

  /// Runs one `Stint` of Girvan-Newman on each connected graph, whose edges are in tie order, and
  /// returns at least one removal for each. Needs up to two bytes for each ordered pair of
  /// vertices.
  virtual std::vector<std::vector<Removal>> remove_edges(std::span<const Graph> components) = 0;

  virtual Algebra& algebra() = 0;
};

/// The CPU backend. It uses the threads of the caller's oneTBB arena.
std::unique_ptr<Backend> make_cpu_backend();

/// Runs `work` while another thread loads the CPU backend's BLAS, which else loads on first use.
void load_cpu_libraries_during(const std::function<void()>& work);

enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

/// Keeps the CPU backend of this process from wider vectors; call it before any work. Returns
/// whether the processor has `widest`.
bool limit_cpu_to(InstructionSet widest);

}  // namespace epiweave
