#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "epiweave/backend.hpp"
#include "epiweave/progress.hpp"
#include "epiweave/transforms.hpp"

namespace epiweave {

/// Which pairs become edges. With neither member set, 4.5 edges a gene, as in the 2019 paper.
struct EdgeRule {
  std::optional<std::size_t> edges;
  std::optional<double> threshold;

  [[nodiscard]] std::size_t edge_count(std::size_t genes) const {
    return edges.value_or(divide_up(9 * genes, 2));
  }

  bool operator==(const EdgeRule&) const = default;
};

/// Of the defined pairs of different genes. The moments are those of the population.
struct Statistics {
  std::uint64_t pairs = 0;
  double mean = missing;
  double variance = missing;
  double skewness = missing;
  double kurtosis = missing;  ///< Excess: 0 for a normal distribution.
  double median = missing;
  double minimum = missing;
  double maximum = missing;
  std::vector<double> cdf_similarity;  ///< Rising.
  std::vector<double> cdf_share;       ///< The share of pairs at or below each of those.
};

/// Receives whole rows of the matrix, top to bottom: one call at a time, but on any thread, and
/// while `Progress` may be called.
using BandSink = std::function<void(Range rows, std::span<const float> cells)>;

struct SimilarityOptions {
  Measure measure = pearson;
  BinaryRule rule;
  std::vector<EdgeRule> networks;  ///< Every rule that `select_edges` will be asked for.
  std::size_t memory = std::numeric_limits<std::size_t>::max();  ///< Bytes, beside the profiles.
};

struct SimilaritySummary {
  Statistics statistics;
  Graph strongest;  ///< The pairs that some rule could select, scored in float64, best first.
};

/// Computes the similarity of every pair of genes, in as few bands as memory allows.
/// O(n^2 k) for n profiles of length k; twice that in more than one band.
SimilaritySummary compare_profiles(Backend& backend, const Profiles& profiles,
                                   const SimilarityOptions& options, const BandSink& sink,
                                   Progress& progress);

/// The pairs above 0 that `rule` selects, and every pair within 1e-9 of the last.
Graph select_edges(const Graph& strongest, EdgeRule rule);

/// The whole matrix in memory.
Matrix<float> similarity_matrix(Backend& backend, const Profiles& profiles, Measure measure,
                                BinaryRule rule = {});

/// The bytes that `compare_profiles` needs at the least, for `cells` of profiles of `genes` genes.
std::size_t least_similarity_memory(std::size_t genes, std::size_t cells, Measure measure);

}  // namespace epiweave
