#include "app/pipeline.hpp"

#include <numeric>

#include "common/text.hpp"
#include "epiweave/errors.hpp"
#include "io/data_table.hpp"
#include "io/result_file.hpp"
#include "io/stored_screen.hpp"

namespace epiweave {
namespace {

h5::Node group_of(const h5::Node& root, const Analysis& analysis) {
  return root.group("analyses").group(analysis.name);
}

std::string checkpoint_key(const Network& network, const Experiment& experiment) {
  std::string recipe =
      fmt::format("removals {} {}\n", experiment.weighted, experiment.all_components);
  for (std::size_t e = 0; e < network.graph.edges.size(); ++e) {
    const auto [a, b] = network.graph.edges[e];
    recipe += fmt::format("{}\t{}\t{}\n", network.genes[a], network.genes[b],
                          experiment.weighted ? network.graph.weights[e] : 0);
  }
  return StageCache::key(recipe);
}

Module searched_genes(const Analysis& analysis) {
  Module pool;
  for (std::int32_t gene = 0; gene < std::ssize(analysis.cut.community); ++gene) {
    if (analysis.cut.community[gene] >= 0) pool.push_back(gene);
  }
  std::ranges::sort(pool, {}, [&](std::int32_t gene) -> const std::string& {
    return analysis.network.genes[gene];
  });
  return pool;
}

}  // namespace

Pipeline::Pipeline(Experiment experiment, Console& console, Common& common)
    : experiment_(std::move(experiment)),
      session_(experiment_.resources, console),
      common_(common),
      input_(experiment_.input) {}

const std::vector<std::pair<std::string, std::string>>& Pipeline::checksums() {
  if (!checksums_.empty()) return checksums_;
  checksums_.emplace_back("input.path", input_.sha256());
  for (const auto& [key, path] : files_of(experiment_)) {
    if (key != "input.path") checksums_.emplace_back(key, InputFile(path).sha256());
  }
  return checksums_;
}

std::string Pipeline::recipe(std::initializer_list<std::string_view> prefixes) {
  std::string text = to_yaml(experiment_, prefixes);
  for (const auto& [key, checksum] : checksums()) {
    if (std::ranges::any_of(
            prefixes, [&name = key](std::string_view prefix) { return name.starts_with(prefix); }))
      text += checksum;
  }
  return text;
}

const std::string& Pipeline::fingerprint() {
  if (fingerprint_.empty()) {
    fingerprint_ = StageCache::key(
        recipe({"input", "impute", "transforms", "measures", "binarize", "similarity", "network",
                "modules", "annotations", "clusterings", "seed"}));
  }
  return fingerprint_;
}

std::vector<EdgeRule> Pipeline::edge_rules() const {
  return common_.networks.empty() ? std::vector{experiment_.network} : common_.networks;
}

std::size_t Pipeline::held_bytes(Transform transform) const {
  return demand_of(*screen_, transform).held_bytes +
         (experiment_.imputes ? screen_->scores.size() * sizeof(double) : 0);
}

void Pipeline::read_screen() {
  // Only a sweep reads twice, and for any other command the checksum is not worth waiting for here.
  const std::string key = common_.networks.empty() ? "" : recipe({"input"});
  if (key.empty() || key != common_.screen_key) {
    common_.screen = {};
    load_cpu_libraries_during([&] { common_.screen = session_.read_screen(experiment_, input_); });
    common_.screen_key = key;
  }
  screen_ = common_.screen.screen;
}

void Pipeline::read_edges(const h5::Node& root) {
  session_.console.begin("read");
  Reading reading;
  Analysis& analysis = study_.analyses.emplace_back(Analysis{"input"});
  analysis.network = read_network(input_, experiment_.read, experiment_.weighted, reading);
  for (const std::string& note : reading.notes) session_.console.note("note: " + note);
  session_.expect(
      girvan_newman_operations(analysis.network.genes.size(), analysis.network.graph.edges.size()));
  result_file::store_network(group_of(root, analysis), analysis.network);
}

void Pipeline::read_annotations() {
  if (files_of(experiment_).size() == 1) return;
  session_.console.begin("annotations");
  std::vector<std::string> notes;
  annotations_ = epiweave::read_annotations(experiment_.annotations, all_genes(*screen_), notes);
  // Other tools' clusterings are read again later. A fault in one should not wait until then.
  for (const auto& path : experiment_.clusterings)
    read_clustering(path, all_genes(*screen_), annotations_.names, notes);
  for (const std::string& note : notes) {
    session_.console.note(note);
    study_.input_check.emplace_back("annotations", note);
  }
}

void Pipeline::plan_imputation(Method method) {
  const Screen& screen = *screen_;
  session_.require_memory(2 * screen.scores.size() * sizeof(double) +
                              imputation_memory(screen.rows.size(), screen.columns.size(), method),
                          fmt::format("imputing {} x {} cells by {}", screen.rows.size(),
                                      screen.columns.size(), name_of(method)));
  const double products = method == Method::kernel || method == Method::automatic ? 1000 : 5;
  session_.expect(products * demand_of(screen, Transform::two_squares).operations / 2);
}

void Pipeline::plan(bool finds_modules) {
  static_cast<void>(
      fingerprint());  // Of the config as given, before the default transform is filled in.
  if (experiment_.imputes) plan_imputation(experiment_.impute.method);
  experiment_.transforms = transforms_of(experiment_, *screen_);
  for (const Transform transform : experiment_.transforms) {
    const Demand demand = demand_of(*screen_, transform);
    for (const Measure& measure : experiment_.measures) {
      session_.require_memory(
          held_bytes(transform) + least_similarity_memory(demand.genes, demand.cells, measure),
          fmt::format("{}.{} on {} genes", name_of(transform), measure.name, demand.genes));
    }
    session_.expect(demand.operations);
    if (finds_modules)
      session_.expect(
          girvan_newman_operations(demand.genes, experiment_.network.edge_count(demand.genes)));
  }
}

ImputeOptions Pipeline::impute_options() const {
  ImputeOptions options = experiment_.impute;
  if (annotations_.functions.empty() && annotations_.complexes.empty()) return options;
  options.annotations = [this](const std::string& label) {
    const int gene = annotations_.names.resolve(label);
    std::vector<int> ids(annotations_.functions.of(gene).begin(),
                         annotations_.functions.of(gene).end());
    for (const int complex : annotations_.complexes.of(gene))
      ids.push_back(static_cast<int>(annotations_.functions.sets.size()) + complex);
    return ids;
  };
  return options;
}

Imputation Pipeline::impute() {
  plan_imputation(experiment_.impute.method);
  session_.console.begin("impute");
  Imputation result =
      epiweave::impute(session_.backend(), *screen_, impute_options(), session_.console);
  const std::span<const std::int8_t> mask = result.imputed.cells();
  session_.console.note(
      fmt::format("{} filled {} of {} cells{}", name_of(result.method), std::ranges::count(mask, 1),
                  mask.size(),
                  result.without_donor == 0
                      ? ""
                      : fmt::format("; {} had no donor, and got the mean of their genes' means",
                                    result.without_donor)));
  return result;
}

void Pipeline::impute(const h5::Node& root) {
  if (!experiment_.imputes) return;
  const auto compute = [&](const h5::Node& stage) {
    const h5::Node group = stage.group("imputation");
    store_imputation(group, impute());
    if (experiment_.folds == 0) return;
    session_.console.begin("cross-validate");
    result_file::store_accuracy(
        group.group("cross_validation"),
        cross_validate(session_.backend(), *screen_, impute_options(), experiment_.folds,
                       experiment_.strong, session_.console));
  };
  if (!common_.cache.fill(root, StageCache::key(recipe({"input", "impute", "annotations", "seed"})),
                          compute)) {
    session_.console.note("impute: reused");
  }
  const h5::Node group = root.open("imputation");
  label_imputation(group);
  if (experiment_.folds > 0)
    study_.imputation = result_file::load_accuracy(group.open("cross_validation"));
  screen_ = std::make_shared<const Screen>(load_screen(group));
}

void Pipeline::write_similarity(const h5::Node& group, const Profiles& profiles,
                                Transform transform, Measure measure, const OnesCensus& census) {
  const std::size_t n = profiles.genes.size();
  group.write("genes", profiles.genes);
  if (measure.scale == Scale::binary) result_file::store_census(group, census);
  std::optional<h5::Node> matrix;
  if (experiment_.stores_matrices) matrix = group.create<float>("similarity", {n, n});
  std::vector<std::pair<std::string, RankingJudge>> judges;
  for (const auto& [name, standard] : {std::pair{"co-complex", &annotations_.complexes},
                                       {"co-annotated", &annotations_.functions}}) {
    if (!standard->empty())
      judges.emplace_back(name,
                          RankingJudge(annotations_.names.resolve(profiles.genes), *standard));
  }
  BandSink sink;
  if (matrix || !judges.empty()) {
    sink = [&](Range rows, std::span<const float> cells) {
      if (matrix) matrix->stream_rows(rows, cells);
      for (auto& [name, judge] : judges) judge.add_band(rows, cells);
    };
  }
  Backend& backend = session_.backend();  // Choosing a GPU takes from the budget.
  const SimilarityOptions options{measure, rule_, edge_rules(),
                                  session_.memory() - held_bytes(transform)};
  result_file::store_summary(
      group, epiweave::compare_profiles(backend, profiles, options, sink, session_.console));
  for (const auto& [name, judge] : judges)
    result_file::store_curve(group.group("precision_recall").group(name), judge.curve());
}

void Pipeline::compare_profiles(const h5::Node& root) {
  const bool has_binary =
      std::ranges::count(experiment_.measures, Scale::binary, &Measure::scale) > 0;
  if (has_binary || !annotations_.complexes.empty()) rule_ = binary_rule(experiment_, *screen_);
  std::string shared = recipe({"input", "impute", "similarity", "annotations"}) +
                       (experiment_.imputes ? recipe({"seed"}) : "");
  for (const EdgeRule rule : edge_rules()) {
    shared +=
        fmt::format("edges {} {}\n", rule.edges.value_or(0), rule.threshold.value_or(missing));
  }
  for (const Transform transform : experiment_.transforms) {
    session_.console.begin(std::string(name_of(transform)));
    const Profiles profiles = make_profiles(screen_, transform, experiment_.min_overlap);
    OnesCensus census;
    if (has_binary) {
      census = checked_census(profiles, rule_, experiment_, session_.console);
      study_.input_check.emplace_back(fmt::format("ones in {}", name_of(transform)),
                                      describe_ones(rule_, census));
    }
    for (const Measure& measure : experiment_.measures) {
      Analysis& analysis = study_.analyses.emplace_back(
          Analysis{fmt::format("{}.{}", name_of(transform), measure.name), transform});
      session_.console.begin(analysis.name);
      const h5::Node group = group_of(root, analysis);
      const std::string key = StageCache::key(
          shared + analysis.name + (measure.scale == Scale::binary ? recipe({"binarize"}) : ""));
      if (!common_.cache.fill(group, key, [&](const h5::Node& stage) {
            write_similarity(stage, profiles, transform, measure, census);
          })) {
        session_.console.note(analysis.name + ": reused");
      }
      const SimilaritySummary summary = result_file::load_summary(group, profiles.genes.size());
      group.remove("strongest");
      analysis.network = {profiles.genes, select_edges(summary.strongest, experiment_.network)};
      analysis.statistics = summary.statistics;
      if (measure.scale == Scale::binary) analysis.census = census;
      for (const std::string& standard : group.has("precision_recall")
                                             ? group.open("precision_recall").children()
                                             : std::vector<std::string>()) {
        analysis.curves.emplace_back(
            standard, result_file::load_curve(group.open("precision_recall/" + standard)));
      }
      result_file::store_network(group, analysis.network);
      if (analysis.network.graph.edges.empty())
        session_.console.note(
            fmt::format("note: no pair is similar enough to be an edge of {}", analysis.name));
    }
  }
}

void Pipeline::find_modules(const h5::Node& root) {
  session_.console.begin("girvan-newman");
  std::vector<Network> networks;
  std::vector<std::string> keys;
  for (const Analysis& analysis : study_.analyses) {
    networks.push_back(analysis.network);
    keys.push_back(checkpoint_key(analysis.network, experiment_));
  }
  const auto claimed = common_.cache.claim(keys);
  const std::size_t held = screen_ ? held_bytes(Transform::rows) : 0;
  Backend& backend = session_.backend();
  GirvanNewmanOptions options{experiment_.weighted, !experiment_.all_components,
                              session_.memory() - held};
  std::vector<std::size_t> saved;
  for (const std::string& key : keys) {
    const auto checkpoint = common_.cache.find(key);
    options.resume_from.push_back(checkpoint ? result_file::load_history(*checkpoint)
                                             : std::vector<Removal>());
    saved.push_back(options.resume_from.back().size());
  }
  if (const std::size_t done = std::reduce(saved.begin(), saved.end()); done > 0)
    session_.console.note(fmt::format("girvan-newman: {} removals reused", done));
  options.checkpoint = [&](const History& history) {
    for (std::size_t n = 0; n < keys.size(); ++n) {
      if (std::exchange(saved[n], history[n].size()) == history[n].size()) continue;
      common_.cache.save(
          keys[n], [&](const h5::Node& file) { result_file::store_history(file, history[n]); });
    }
  };
  History removals = girvan_newman(backend, networks, options, session_.console);

  for (std::size_t n = 0; n < networks.size(); ++n) {
    Analysis& analysis = study_.analyses[n];
    analysis.removals = std::move(removals[n]);
    analysis.cut = best_modularity_cut(analysis.network, analysis.removals);
    analysis.clustering = {analysis.network.genes, searched_genes(analysis),
                           modules_of(analysis.network, analysis.removals, experiment_.min_size,
                                      experiment_.max_size)};
    result_file::store_modules(group_of(root, analysis), analysis);
  }
}

std::optional<Recovery> Pipeline::recover_complexes(const std::shared_ptr<const Screen>& screen) {
  const Demand demand = demand_of(*screen, Transform::rows);
  if (2 * (demand.held_bytes + demand.genes * demand.genes * sizeof(float)) +
          least_similarity_memory(demand.genes, demand.cells, pearson) >
      session_.memory()) {
    session_.console.note(
        "note: the tree of the rows does not fit in memory, so the complexes in it are not "
        "counted");
    return {};
  }
  const Profiles profiles = make_profiles(screen, Transform::rows, experiment_.min_overlap);
  return recovered_complexes(
      average_linkage(similarity_matrix(session_.backend(), profiles, pearson)),
      annotations_.names.resolve(profiles.genes), annotations_.complexes);
}

void Pipeline::judge(const h5::Node& root) {
  session_.console.begin("judge");
  const Findings findings = check_input(common_.screen);
  study_.input_check.insert(study_.input_check.begin(), findings.begin(), findings.end());
  const std::vector<std::string> genes = study_.analyses.back().network.genes;
  for (const auto& path : experiment_.clusterings) {
    std::vector<std::string> already_noted;
    Analysis other{"given." + path.stem().string()};
    while (std::ranges::count(study_.analyses, other.name, &Analysis::name) > 0) other.name += '+';
    other.network = {genes, {.vertex_count = static_cast<int>(genes.size())}};
    other.clustering = read_clustering(path, genes, annotations_.names, already_noted);
    result_file::store_network(group_of(root, other), other.network);
    result_file::store_modules(group_of(root, other), other);
    study_.analyses.push_back(std::move(other));
  }
  epiweave::judge(study_, annotations_, experiment_.seed);
  if (!annotations_.complexes.empty()) {
    // Imputed scores are borrowed from like genes, and would make complexes look monochromatic.
    study_.monochromaticity =
        find_monochromatic(*common_.screen.screen, rule_, annotations_, experiment_.seed);
    study_.tree_before = recover_complexes(common_.screen.screen);
    if (experiment_.imputes) study_.tree_after = recover_complexes(screen_);
  }
  result_file::store_judgement(root, study_, annotations_);
}

void Pipeline::record(const h5::Node& root) {
  root.set("format_version", format_version);
  root.set<std::string>("version", EPIWEAVE_VERSION);
  root.set("config", to_yaml(experiment_));
  root.set("input_sha256", checksums().front().second);
  root.set("fingerprint", fingerprint());
  root.set("device", session_.device());
  root.set("seed", static_cast<std::int64_t>(experiment_.seed));
  DataTable inputs({"key", "sha256"});
  for (const auto& [key, checksum] : checksums()) inputs.add(key, checksum);
  inputs.store(root.group("run/inputs"));
  DataTable stages({"stage", "seconds"});
  for (const auto& [stage, seconds] : session_.console.take_times()) stages.add(stage, seconds);
  stages.store(root.group("run/stages"));
}

}  // namespace epiweave
