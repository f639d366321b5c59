#include "app/sweep_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/parallel.hpp"
#include "io/result_file.hpp"
#include "io/stored_screen.hpp"
#include "io/study_tables.hpp"
#include "report/report.hpp"

namespace epiweave {
namespace {

struct Outcome {
  std::size_t point;
  std::string analysis;
  std::size_t edges;
  double bhi;
  double shuffled_bhi;
  double imputation;
  Clustering clustering;
  std::vector<std::string> names;
  std::vector<std::string> best_terms;
  std::vector<double> stability;  ///< For each module.
};

std::vector<Outcome> read_outcomes(const Grid& grid, std::span<const std::size_t> unfinished) {
  std::vector<Outcome> outcomes;
  for (std::size_t point = 1; point <= grid.points.size(); ++point) {
    if (std::ranges::count(unfinished, point) > 0) continue;
    const h5::Node root =
        open_results(InputFile(grid.points[point - 1].experiment.output / "results.h5"));
    const std::string accuracy = "imputation/cross_validation/correlation";
    for (const std::string& name : root.read<std::string>("comparison/analyses")) {
      const h5::Node group = root.open("analyses").open(name);
      const h5::Node evaluation = group.open("evaluation");
      if (!group.has("statistics")) continue;
      outcomes.push_back({point, name, group.open("network/edges").shape().at(0),
                          evaluation.get<double>("bhi"), evaluation.get<double>("shuffled_bhi"),
                          root.has(accuracy) ? root.read<double>(accuracy).at(0) : missing,
                          result_file::load_clustering(group), group.read<std::string>("names"),
                          evaluation.has("modules/best_term")
                              ? evaluation.read<std::string>("modules/best_term")
                              : std::vector<std::string>()});
    }
  }
  return outcomes;
}

/// For each module, the share of the other points that find it too: under the same analysis if the
/// point has that, else under any.
std::vector<double> stability_of(const Outcome& outcome, std::span<const Outcome> all,
                                 std::size_t points) {
  std::vector<double> stability(outcome.clustering.modules.size());
  double others = 0;
  for (std::size_t point = 1; point <= points; ++point) {
    const auto there = std::ranges::equal_range(all, point, {}, &Outcome::point);
    if (point == outcome.point || there.empty()) continue;
    const bool has_same = std::ranges::count(there, outcome.analysis, &Outcome::analysis) > 0;
    std::vector<double> best(stability.size());
    for (const Outcome& other : there) {
      if (has_same && other.analysis != outcome.analysis) continue;
      std::ranges::transform(best,
                             compare_clusterings(outcome.clustering, other.clustering).best_match,
                             best.begin(), std::ranges::max);
    }
    for (std::size_t m = 0; m < best.size(); ++m)
      stability[m] += best[m] >= tables::same_module ? 1 : 0;
    ++others;
  }
  for (double& share : stability) share = others > 0 ? share / others : missing;
  return stability;
}

}  // namespace

std::string describe(const GridPoint& point) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : point.choices) parts.push_back(fmt::format("{}={}", key, value));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string report_sweep(const Grid& grid, std::span<const std::size_t> unfinished,
                         OutputFolder& folder) {
  std::vector<Outcome> outcomes = read_outcomes(grid, unfinished);
  for_each_index(outcomes.size(), [&](std::size_t i) {
    outcomes[i].stability = stability_of(outcomes[i], outcomes, grid.points.size());
  });

  DataTable points({"point", "analysis", "edges", "modules", "genes_in_modules", "bhi",
                    "shuffled_bhi", "imputation_correlation", "mean_stability"});
  DataTable modules({"stability", "point", "analysis", "module", "size", "best_term", "genes"});
  for (const auto& [key, value] : grid.points.front().choices)
    points.header.insert(points.header.end() - 8, key);
  for (const Outcome& o : outcomes) {
    double total = 0;
    for (std::size_t m = 0; m < o.stability.size(); ++m) {
      std::vector<std::string_view> genes;
      for (const std::int32_t gene : o.clustering.modules[m]) genes.push_back(o.names.at(gene));
      modules.add(o.stability[m], o.point, o.analysis, tables::module_name(m), genes.size(),
                  o.best_terms.at(m), fmt::format("{}", fmt::join(genes, " | ")));
      total += o.stability[m];
    }
    points.add(o.point, o.analysis, o.edges, o.stability.size(), o.clustering.members().size(),
               o.bhi, o.shuffled_bhi, o.imputation,
               total / static_cast<double>(o.stability.size()));
    for (const auto& [key, value] : grid.points[o.point - 1].choices)
      points.rows.back().insert(points.rows.back().end() - 8, value);
  }
  std::ranges::stable_sort(modules.rows, std::greater{},
                           [](const auto& row) { return deviation(std::get<double>(row[0]), 0); });

  const std::string title = unfinished.empty()
                                ? "epiweave: sweep"
                                : fmt::format("epiweave: sweep, without the unfinished points {}",
                                              fmt::join(unfinished, ", "));
  write_file(folder.add("report.html"),
             report::html({title, grid.yaml, {{"points", points}, {"stability", modules}}}));
  write_file(folder.add("points.tsv"), points.tsv());
  write_file(folder.add("stability.tsv"), modules.tsv());
  std::vector<std::filesystem::path> inputs;
  for (const GridPoint& point : grid.points) {
    for (const auto& [key, path] : files_of(point.experiment)) inputs.push_back(path);
  }
  folder.publish(inputs);
  return points.select(points.header).aligned();
}

}  // namespace epiweave
