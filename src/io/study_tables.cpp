#include "io/study_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace epiweave::tables {
namespace {

template <class Count>
double if_known(bool is_known, Count count) {
  return is_known ? static_cast<double>(count) : missing;
}

}  // namespace

std::string module_name(std::size_t index) {
  return fmt::format("M{}", index + 1);
}

std::span<const Enrichment> enrichment_of(const Analysis& analysis, std::size_t module) {
  return std::ranges::equal_range(analysis.evaluation.enrichment, static_cast<std::int32_t>(module),
                                  {}, &Enrichment::module);
}

std::vector<std::size_t> also_found_by(const Study& study, const Analysis& analysis,
                                       std::size_t module) {
  std::vector<std::size_t> others;
  for (std::size_t other = 0; other < study.analyses.size(); ++other) {
    if (&study.analyses[other] != &analysis &&
        analysis.agreement[other].best_match[module] >= same_module)
      others.push_back(other);
  }
  return others;
}

const Collection::Set& set_of(const Enrichment& enrichment, const Annotations& annotations) {
  return (enrichment.is_complex ? annotations.complexes : annotations.terms).sets[enrichment.set];
}

DataTable similarity(const Study& study) {
  DataTable table({"analysis", "share_of_ones", "pairs", "mean", "variance", "skewness", "kurtosis",
                   "median", "minimum", "maximum", "threshold", "edges", "genes"});
  for (const Analysis& analysis : study.analyses) {
    if (!analysis.transform) continue;
    const Statistics& s = analysis.statistics;
    const Graph& graph = analysis.network.graph;
    table.add(analysis.name, if_known(!analysis.census.ones.empty(), analysis.census.share),
              s.pairs, s.mean, s.variance, s.skewness, s.kurtosis, s.median, s.minimum, s.maximum,
              graph.weights.empty() ? missing : graph.weights.back(), graph.edges.size(),
              genes_with_edges(graph));
  }
  return table;
}

DataTable clusterings(const Study& study, const Annotations& annotations) {
  DataTable table({"analysis", "genes_searched", "modules", "genes_in_modules", "non_redundant",
                   "modularity", "bhi", "shuffled_bhi", "shuffled_sd", "type_1", "type_2",
                   "consistent", "uncharacterized", "uncharacterized_share", "uncharacterized_p",
                   "modules_with_uncharacterized"});
  const bool has_functions = !annotations.functions.empty();
  const bool has_status = annotations.uncharacterized.has_value();
  for (const Analysis& analysis : study.analyses) {
    const Evaluation& e = analysis.evaluation;
    const std::size_t members = analysis.clustering.members().size();
    table.add(analysis.name, analysis.clustering.pool.size(), analysis.clustering.modules.size(),
              members, std::ranges::count(analysis.is_non_redundant, true),
              if_known(!analysis.removals.empty(), analysis.cut.modularity), e.bhi, e.shuffled_bhi,
              e.shuffled_bhi_deviation,
              if_known(has_functions, std::ranges::count(e.modules, 1, &ModuleJudgement::type)),
              if_known(has_functions, std::ranges::count(e.modules, 2, &ModuleJudgement::type)),
              if_known(has_functions && !annotations.categories.empty(),
                       std::ranges::count(e.modules, true, &ModuleJudgement::is_consistent)),
              if_known(has_status, e.uncharacterized),
              if_known(has_status, e.uncharacterized) / static_cast<double>(members),
              e.uncharacterized_p,
              if_known(has_status,
                       std::ssize(e.modules) -
                           std::ranges::count(e.modules, 0, &ModuleJudgement::uncharacterized)));
  }
  return table;
}

DataTable comparison(const Study& study) {
  DataTable table({"first", "second", "clustering_error", "shared_genes", "shared_log10_p"});
  for (std::size_t a = 0; a < study.analyses.size(); ++a) {
    for (std::size_t b = a + 1; b < study.analyses.size(); ++b) {
      const Agreement& agreement = study.analyses[a].agreement[b];
      table.add(study.analyses[a].name, study.analyses[b].name, agreement.clustering_error,
                agreement.shared_genes, agreement.shared_log10_p);
    }
  }
  return table;
}

DataTable rankings(const Study& study) {
  DataTable table({"analysis", "standard", "true_pairs", "average_precision", "chance"});
  for (const Analysis& analysis : study.analyses) {
    for (const auto& [standard, curve] : analysis.curves) {
      table.add(analysis.name, standard, std::llround(curve.positives), curve.average_precision,
                curve.chance);
    }
  }
  return table;
}

DataTable suggestions(const Study& study, const Annotations& annotations) {
  DataTable table({"gene", "term", "function", "q", "analysis", "module", "genes_with_it",
                   "module_size", "analyses_agreeing"});
  for (const auto& [gene, a, evidence, analyses] : study.suggestions) {
    const Analysis& analysis = study.analyses[a];
    table.add(annotations.names.display_name(gene), set_of(evidence, annotations).id,
              set_of(evidence, annotations).name, evidence.q, analysis.name,
              module_name(evidence.module), evidence.hits,
              analysis.clustering.modules[evidence.module].size(), analyses);
  }
  return table;
}

DataTable hubs(const Study& study) {
  DataTable table({"analysis", "gene", "degree", "interactions"});
  for (const Analysis& analysis : study.analyses) {
    const std::vector<std::int32_t> degree = degrees(analysis.network.graph);
    for (const std::int32_t gene : analysis.doubtful_hubs) {
      table.add(analysis.name, analysis.network.genes[gene], degree[gene],
                analysis.census.ones[gene]);
    }
  }
  return table;
}

DataTable monochromatic(const Study& study, const Annotations& annotations) {
  DataTable table({"first", "second", "alleviating", "aggravating"});
  for (const auto& [first, second, positive, negative] :
       study.monochromaticity.value_or(Monochromaticity{}).monochromatic) {
    table.add(annotations.complexes.sets[first].name, annotations.complexes.sets[second].name,
              positive, negative);
  }
  return table;
}

DataTable complexes(const Study& study) {
  DataTable table({"finding", "count", "of", "share", "shuffled_share", "p"});
  const auto add = [&](std::string_view finding, std::size_t count, std::size_t all,
                       double shuffled, double p) {
    table.add(finding, count, all, static_cast<double>(count) / static_cast<double>(all), shuffled,
              p);
  };
  if (const auto& m = study.monochromaticity)
    add("monochromatic bundles", m->monochromatic.size(), m->bundles, m->shuffled_share, m->p);
  if (const auto& tree = study.tree_before)
    add("complexes in the tree of measured scores", tree->recovered, tree->complexes, missing,
        missing);
  if (const auto& tree = study.tree_after)
    add("complexes in the tree after imputation", tree->recovered, tree->complexes, missing,
        missing);
  return table;
}

DataTable accuracy(std::span<const Accuracy> results) {
  DataTable table({"method", "k", "correlation", "nrmse", "aggravating_precision",
                   "aggravating_recall", "alleviating_precision", "alleviating_recall", "coverage",
                   "coverage_low", "coverage_mid", "coverage_high", "seconds"});
  for (const Accuracy& a : results) {
    table.add(name_of(a.method), if_known(a.k > 0, a.k), a.correlation, a.nrmse,
              a.aggravating.precision, a.aggravating.recall, a.alleviating.precision,
              a.alleviating.recall, a.coverage[0], a.coverage[1], a.coverage[2], a.coverage[3],
              a.seconds);
  }
  return table;
}

DataTable edges(const Analysis& analysis) {
  DataTable table({"gene_a", "gene_b", "similarity", "removal_step", "score_at_removal"});
  const auto& [genes, graph] = analysis.network;
  for (std::size_t e = 0; e < graph.edges.size(); ++e)
    table.add(genes[graph.edges[e].a], genes[graph.edges[e].b], graph.weights[e], missing, missing);
  for (double step = 0; const Removal& removal : analysis.removals) {
    table.rows[removal.edge][3] = ++step;
    table.rows[removal.edge][4] = removal.score;
  }
  return table;
}

DataTable modules(const Study& study, const Analysis& analysis, const Annotations& annotations) {
  DataTable table({"module", "size", "cohesion", "non_redundant", "bhi", "type", "consistent",
                   "uncharacterized", "best_term", "best_q", "also_found_by", "genes"});
  for (std::size_t m = 0; m < analysis.clustering.modules.size(); ++m) {
    std::vector<std::string_view> genes;
    for (const std::int32_t gene : analysis.clustering.modules[m])
      genes.push_back(analysis.clustering.genes[gene]);
    std::vector<std::string_view> others;
    for (const std::size_t other : also_found_by(study, analysis, m))
      others.push_back(study.analyses[other].name);
    const std::span<const Enrichment> found = enrichment_of(analysis, m);
    const ModuleJudgement& judged = analysis.evaluation.modules[m];
    table.add(module_name(m), genes.size(), analysis.cohesion[m],
              static_cast<bool>(analysis.is_non_redundant[m]), judged.bhi, judged.type,
              judged.is_consistent, judged.uncharacterized,
              found.empty() ? "" : set_of(found.front(), annotations).name,
              found.empty() ? missing : found.front().q,
              fmt::format("{}", fmt::join(others, " | ")),
              fmt::format("{}", fmt::join(genes, " | ")));
  }
  return table;
}

DataTable enrichment(const Analysis& analysis, const Annotations& annotations) {
  DataTable table({"module", "kind", "term", "name", "hits", "set_size", "p", "q"});
  for (const Enrichment& e : analysis.evaluation.enrichment) {
    table.add(module_name(e.module), e.is_complex ? "complex" : "term", set_of(e, annotations).id,
              set_of(e, annotations).name, e.hits, e.set_size, e.p, e.q);
  }
  return table;
}

std::vector<std::pair<std::string, DataTable>> overview(const Study& study,
                                                        const Annotations& annotations) {
  std::vector<std::pair<std::string, DataTable>> all{
      {"statistics", similarity(study)},
      {"clusterings", clusterings(study, annotations)},
      {"comparison", comparison(study)},
      {"precision_recall", rankings(study)},
      {"suggestions", suggestions(study, annotations)},
      {"doubtful_hubs", hubs(study)},
      {"complexes", complexes(study)},
      {"monochromatic", monochromatic(study, annotations)},
      {"cross_validation", accuracy(study.imputation ? std::span(&*study.imputation, 1)
                                                     : std::span<const Accuracy>())}};
  std::erase_if(all, [](const auto& entry) { return entry.second.rows.empty(); });
  return all;
}

}  // namespace epiweave::tables
