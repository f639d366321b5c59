#include "app/study_run.hpp"

#include <nlohmann/json.hpp>

#include "app/output_folder.hpp"
#include "common/parallel.hpp"
#include "epiweave/errors.hpp"
#include "io/exports.hpp"
#include "io/stored_screen.hpp"
#include "io/study_tables.hpp"
#include "report/report.hpp"

namespace epiweave {
namespace {

namespace fs = std::filesystem;

report::HeatSource heat_source(Pipeline& pipeline, Transform transform) {
  const std::shared_ptr<const Screen>& screen = pipeline.screen();
  if (transform == Transform::two_squares) transform = Transform::one_square;
  if (const Demand demand = demand_of(*screen, transform);
      demand.held_bytes > pipeline.session().memory()) {
    pipeline.session().console.note(
        "note: the report's heat maps do not fit in memory, and are left out");
    return {std::make_shared<const Matrix<double>>(demand.genes, 0)};
  }
  const Profiles profiles = make_profiles(screen, transform);
  return {profiles.sets.front().scores, transform == Transform::rows      ? screen->columns
                                        : transform == Transform::columns ? screen->rows
                                                                          : profiles.genes};
}

void write_exports(OutputFolder& folder, Pipeline& pipeline) {
  const Study& study = pipeline.study();
  const Annotations& annotations = pipeline.annotations();
  const report::Page page{"epiweave: " + pipeline.experiment().input.filename().string(),
                          to_yaml(pipeline.experiment()), tables::overview(study, annotations),
                          report::figures(study)};
  std::vector<std::pair<fs::path, std::function<std::string()>>> files;
  const auto add = [&](const std::string& name, std::function<std::string()> content) {
    files.emplace_back(folder.add(name), std::move(content));
  };
  add("report.html", [&] {
    return report::html(page, study, annotations,
                        [&](Transform transform) { return heat_source(pipeline, transform); });
  });
  add("summary.json", [&] {
    nlohmann::ordered_json summary{{"version", EPIWEAVE_VERSION}, {"input", study.input_check}};
    for (const auto& [name, table] : page.tables) summary[name] = table.json();
    return summary.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
  });
  for (const auto& entry : page.tables)
    add("tables/" + entry.first + ".tsv", [&] { return entry.second.tsv(); });
  for (const report::Figure& figure : page.figures)
    add("figures/" + figure.name + ".svg", [&] { return figure.svg; });
  for (const Analysis& analysis : study.analyses) {
    add("tables/" + analysis.name + ".modules.tsv",
        [&] { return tables::modules(study, analysis, annotations).tsv(); });
    if (!analysis.evaluation.enrichment.empty()) {
      add("tables/" + analysis.name + ".enrichment.tsv",
          [&] { return tables::enrichment(analysis, annotations).tsv(); });
    }
    if (!analysis.transform) continue;
    add("tables/" + analysis.name + ".edges.tsv", [&] { return tables::edges(analysis).tsv(); });
    add("exports/" + analysis.name + ".gmt",
        [&] { return gmt(analysis.name, analysis.clustering.genes, analysis.clustering.modules); });
    add("exports/" + analysis.name + ".graphml", [&] { return graphml(analysis, annotations); });
  }
  for_each_index(files.size(),
                 [&](std::size_t f) { write_file(files[f].first, files[f].second()); });
}

}  // namespace

bool is_finished(Pipeline& pipeline) {
  const std::string& wanted = pipeline.fingerprint();
  try {
    return open_results(InputFile(pipeline.experiment().output / "results.h5"))
               .get<std::string>("fingerprint") == wanted;
  } catch (const std::runtime_error&) {
    return false;
  }
}

void run_study(Pipeline& pipeline, bool resume) {
  const Experiment& experiment = pipeline.experiment();
  pipeline.read_screen();
  pipeline.read_annotations();
  pipeline.plan(true);

  OutputFolder folder(experiment.output);
  const fs::path stages = OutputFolder::stages_in(experiment.output);
  if (!resume && folder.is_exclusive()) fs::remove_all(stages);
  OutputFile results(folder.add("results.h5"));
  write_hdf5(results, [&](const h5::Node& root) {
    pipeline.impute(root);
    pipeline.compare_profiles(root);
    pipeline.find_modules(root);
    pipeline.judge(root);
    pipeline.session().console.begin("report");
    write_exports(folder, pipeline);
    pipeline.record(root);
  });
  results.commit();
  std::vector<fs::path> inputs;
  for (const auto& [key, path] : files_of(experiment)) inputs.push_back(path);
  folder.replace_earlier_run(inputs);
  std::error_code ignored;
  fs::remove_all(stages, ignored);
}

std::string summary_table(const Pipeline& pipeline) {
  DataTable table({"analysis", "edges", "threshold", "genes", "searched", "modules", "in modules",
                   "modularity", "BHI", "shuffled"});
  for (const Analysis& a : pipeline.study().analyses) {
    const Graph& graph = a.network.graph;
    const auto if_searched = [&](std::size_t count) {
      return a.clustering.genes.empty() ? missing : static_cast<double>(count);
    };
    table.add(a.name, graph.edges.size(),
              a.transform && !graph.weights.empty() ? graph.weights.back() : missing,
              genes_with_edges(graph), if_searched(a.clustering.pool.size()),
              if_searched(a.clustering.modules.size()), if_searched(a.clustering.members().size()),
              a.removals.empty() ? missing : a.cut.modularity, a.evaluation.bhi,
              a.evaluation.shuffled_bhi);
  }
  return table.select(table.header).aligned();
}

}  // namespace epiweave
