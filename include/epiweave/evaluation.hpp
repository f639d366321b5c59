#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "epiweave/annotations.hpp"
#include "epiweave/formulas/measures.hpp"
#include "epiweave/modules.hpp"
#include "epiweave/screen.hpp"

/// Judging modules. docs/evaluation.md gives each definition.
namespace epiweave {

/// Modules, which may nest or overlap, of labelled genes.
struct Clustering {
  std::vector<std::string> genes;  ///< All that were screened.
  Module pool;                     ///< Those that could have been in a module, sorted by label.
  std::vector<Module> modules;

  /// The genes that are in some module, rising.
  [[nodiscard]] Module members() const;
};

struct Enrichment {
  std::int32_t module = 0;
  bool is_complex = false;  ///< Whether `set` is of the complexes, and not of the terms.
  int set = 0;
  int hits = 0;
  int set_size = 0;  ///< Among the screened genes.
  double p = 1;
  double q = 1;
};

struct ModuleJudgement {
  double bhi = missing;
  int type = 0;  ///< 1 or 2 for modules of 5 to 11 genes.
  bool is_consistent = false;
  int uncharacterized = 0;
};

struct Evaluation {
  double bhi = missing;
  double shuffled_bhi = missing;
  double shuffled_bhi_deviation = missing;
  std::size_t uncharacterized = 0;  ///< Among the genes in modules.
  double uncharacterized_p = missing;
  std::vector<ModuleJudgement> modules;
  std::vector<Enrichment> enrichment;  ///< With q at most 0.05; by module, then by rising p.
};

Evaluation evaluate(const Clustering& clustering, const Annotations& annotations,
                    std::uint64_t seed);

/// Sets that share two or more genes with a module, against the screened genes as background.
std::vector<Enrichment> find_enrichment(const Clustering& clustering,
                                        const Annotations& annotations);

struct Agreement {
  double clustering_error = 0;  ///< Patrikainen and Meila (2006).
  std::size_t shared_genes = 0;
  double shared_log10_p = 0;
  std::vector<double> best_match;  ///< For each module of the first, the best Jaccard index.
};

/// Genes are matched by label.
Agreement compare_clusterings(const Clustering& first, const Clustering& second);

/// For each module, the edges that have both ends in it.
std::vector<std::vector<std::int32_t>> inner_edges(const Graph& graph,
                                                   std::span<const Module> modules);

/// For each module, the share of the edges that touch it which stay inside.
std::vector<double> cohesion(const Graph& graph, std::span<const Module> modules);

/// Marks modules that do not overlap, taking the most cohesive first.
std::vector<bool> non_redundant(std::span<const Module> modules, std::span<const double> cohesion,
                                std::size_t genes);

/// Hubs whose edges rest on very few interactions. `ones` counts each gene's.
Module doubtful_hubs(const Graph& graph, std::span<const std::int32_t> ones);
std::vector<std::int32_t> degrees(const Graph& graph);
std::size_t genes_with_edges(const Graph& graph);

/// Pairs ranked by falling similarity, against those that share a set.
struct PrecisionRecall {
  std::vector<double> similarity;
  std::vector<double> true_pairs;
  std::vector<double> precision;
  double positives = 0;
  double chance = missing;  ///< The precision of a random ranking.
  double average_precision = missing;
};

/// Builds a `PrecisionRecall` from the bands of a similarity matrix. Only pairs of two different
/// genes that each belong to some set count.
class RankingJudge {
 public:
  RankingJudge(std::vector<int> genes, const Collection& standard);
  void add_band(Range rows, std::span<const float> cells);
  [[nodiscard]] PrecisionRecall curve() const;

 private:
  std::vector<int> genes_;
  const Collection& standard_;
  std::vector<std::uint32_t> annotated_;
  std::vector<std::vector<std::uint32_t>> members_;
  std::vector<std::uint64_t> counts_;  ///< For each bin of similarity: other pairs, true pairs.
};

/// Strong interactions within a complex, or between two, that are mostly of one sign.
struct Monochromaticity {
  struct Bundle {
    int first = 0;
    int second = 0;
    int positive = 0;
    int negative = 0;
  };

  std::vector<Bundle> monochromatic;
  std::size_t bundles = 0;
  double shuffled_share = missing;  ///< Of the bundles that are monochromatic, on average.
  double p = missing;
};

Monochromaticity find_monochromatic(const Screen& screen, BinaryRule strong,
                                    const Annotations& annotations, std::uint64_t seed);

}  // namespace epiweave
