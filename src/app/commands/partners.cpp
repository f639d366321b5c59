#include <map>

#include "app/commands.hpp"
#include "common/text.hpp"
#include "epiweave/errors.hpp"
#include "io/data_table.hpp"
#include "io/result_file.hpp"
#include "io/stored_screen.hpp"
#include "io/study_tables.hpp"

namespace epiweave::commands {
namespace {

/// The genes of one analysis, by label and by name.
struct Genes {
  std::vector<std::string> labels;
  std::vector<std::string> names;  ///< The labels again, if the run had no annotations.

  /// The gene with this very label, or else every allele of the gene so named.
  [[nodiscard]] Module find(const std::string& wanted) const {
    if (const auto exact = std::ranges::find(labels, wanted); exact != labels.end())
      return {static_cast<std::int32_t>(exact - labels.begin())};
    GeneNames only;
    only.add(wanted);
    Module found;
    for (std::int32_t i = 0; i < std::ssize(labels); ++i) {
      if (only.resolve(labels[i]) == 0 || only.find(names[i]) == 0) found.push_back(i);
    }
    return found;
  }
};

/// One row of the matrix, or the gene's edges if the matrix was not stored.
std::vector<std::pair<double, std::int32_t>> similarities_of(const h5::Node& analysis,
                                                             std::int32_t gene) {
  std::vector<std::pair<double, std::int32_t>> found;
  if (analysis.has("similarity")) {
    const auto row =
        analysis.open("similarity")
            .read_rows<float>({static_cast<std::size_t>(gene), static_cast<std::size_t>(gene) + 1});
    for (std::int32_t other = 0; other < std::ssize(row); ++other) {
      if (other != gene && !std::isnan(row[other])) found.emplace_back(row[other], other);
    }
  } else {
    const auto ends = analysis.read<std::int32_t>("network/edges");
    const auto weights = analysis.read<double>("network/weights");
    for (std::size_t i = 0; i < ends.size(); ++i) {
      if (ends[i] == gene) found.emplace_back(weights.at(i / 2), ends.at(i ^ 1U));
    }
  }
  std::ranges::stable_sort(found, std::greater{},
                           [](const auto& entry) { return deviation(entry.first, 0); });
  return found;
}

/// For each module's name, its best few terms.
std::map<std::string, std::vector<std::string>> enriched_terms(const h5::Node& analysis) {
  constexpr std::size_t most = 3;
  std::map<std::string, std::vector<std::string>> terms;
  if (!analysis.has("evaluation/enrichment/q")) return terms;
  const auto modules = analysis.read<std::string>("evaluation/enrichment/module");
  const auto names = analysis.read<std::string>("evaluation/enrichment/name");
  const auto q = analysis.read<double>("evaluation/enrichment/q");
  for (std::size_t i = 0; i < modules.size(); ++i) {
    if (terms[modules[i]].size() < most)
      terms[modules[i]].push_back(fmt::format("{} (q {:.1e})", names.at(i), q.at(i)));
  }
  return terms;
}

std::string describe(const h5::Node& analysis, const Clustering& clustering, const Genes& genes,
                     std::int32_t gene, std::size_t top) {
  DataTable nearest({"partner", "name", "similarity"});
  for (const auto& [similarity, other] : similarities_of(analysis, gene)) {
    if (nearest.rows.size() < top)
      nearest.add(genes.labels.at(other), genes.names.at(other), similarity);
  }
  std::string text = nearest.rows.empty()
                         ? ""
                         : nearest
                               .select(genes.names == genes.labels
                                           ? std::vector<std::string>{"partner", "similarity"}
                                           : nearest.header)
                               .aligned();
  auto terms = enriched_terms(analysis);
  for (std::size_t m = 0; m < clustering.modules.size(); ++m) {
    if (std::ranges::count(clustering.modules[m], gene) == 0) continue;
    std::vector<std::string_view> members;
    for (const std::int32_t member : clustering.modules[m])
      members.push_back(genes.names.at(member));
    text += fmt::format("module {}, {} genes: {}\n", tables::module_name(m), members.size(),
                        fmt::join(members, ", "));
    for (const std::string& term : terms[tables::module_name(m)])
      text += fmt::format("  {}\n", term);
  }
  return text;
}

}  // namespace

void partners(const Arguments& arguments, Console& /*console*/) {
  const h5::Node root = open_results(InputFile(arguments.file));
  if (!root.has("analyses"))
    throw InputError(arguments.file.string() + ": it holds no similarities or modules");
  std::vector<std::string> sections;
  for (const std::string& name : root.open("analyses").children()) {
    const h5::Node analysis = root.open("analyses").open(name);
    const Clustering clustering = result_file::load_clustering(analysis);
    const Genes genes{clustering.genes, analysis.has("names") ? analysis.read<std::string>("names")
                                                              : clustering.genes};
    for (const std::int32_t gene : genes.find(arguments.gene)) {
      sections.push_back(fmt::format("{} in {}\n{}", genes.labels[gene], name,
                                     describe(analysis, clustering, genes, gene, arguments.top)));
    }
  }
  if (sections.empty())
    throw InputError(fmt::format("{}: no gene is labelled or named {}", arguments.file.string(),
                                 arguments.gene));
  print(fmt::format("{}", fmt::join(sections, "\n")));
}

}  // namespace epiweave::commands
