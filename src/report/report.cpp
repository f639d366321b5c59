#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "common/parallel.hpp"
#include "io/study_tables.hpp"
#include "report/page_text.hpp"

namespace epiweave::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t heat_columns = 36;
constexpr std::size_t terms_shown = 5;
constexpr std::size_t rows_shown = 500;

double rounded(double value) {
  return std::isnan(value) ? value : std::strtod(fmt::format("{:.3g}", value).c_str(), nullptr);
}

/// The columns in which a module's genes interact most, from aggravating to alleviating, and a
/// letter for each cell: 'a' to 'u' for -1 to 1 times the scale, and '.' for a missing score.
Json heat_map(const Matrix<double>& scores, const Module& module) {
  std::vector<double> sums(scores.columns());
  for (const std::int32_t gene : module) {
    std::ranges::transform(sums, scores.row(gene), sums.begin(),
                           [](double sum, double score) { return sum + deviation(score, 0); });
  }
  std::vector<std::size_t> columns(sums.size());
  std::iota(columns.begin(), columns.end(), 0);
  const auto kept = static_cast<std::ptrdiff_t>(std::min(heat_columns, columns.size()));
  std::ranges::partial_sort(columns, columns.begin() + kept, std::greater{},
                            [&](std::size_t c) { return std::abs(sums[c]); });
  columns.resize(kept);
  const double scale =
      columns.empty() ? 0 : std::abs(sums[columns.front()]) / static_cast<double>(module.size());
  std::erase_if(columns, [&](std::size_t c) { return sums[c] == 0; });
  std::ranges::sort(columns, {}, [&](std::size_t c) { return sums[c]; });
  std::string cells;
  for (const std::int32_t gene : module) {
    for (const std::size_t c : columns) {
      const double share = std::clamp(scores(gene, c) / scale, -1.0, 1.0);
      cells += std::isnan(share) ? '.' : static_cast<char>('k' + std::lround(10 * share));
    }
  }
  return {{"columns", columns}, {"scale", rounded(scale)}, {"cells", cells}};
}

Json gene_list(std::span<const std::string> labels, const Annotations& annotations) {
  Json genes = Json::array();
  for (const std::string& label : labels) {
    genes.push_back({label, annotations.names.name_for(label),
                     annotations.is_uncharacterized(annotations.names.resolve(label)) ? 1 : 0});
  }
  return genes;
}

Json module_list(const Study& study, const Analysis& analysis, const Annotations& annotations,
                 const Matrix<double>& scores) {
  const std::vector<Module>& modules = analysis.clustering.modules;
  std::vector<Json> list(modules.size());
  for_each_index(modules.size(), [&](std::size_t m) {
    Json terms = Json::array();
    for (const Enrichment& e : tables::enrichment_of(analysis, m)) {
      if (terms.size() < terms_shown)
        terms.push_back({tables::set_of(e, annotations).name, e.hits, e.set_size, rounded(e.q)});
    }
    list[m] = {{"genes", modules[m]},
               {"bhi", rounded(analysis.evaluation.modules[m].bhi)},
               {"cohesion", rounded(analysis.cohesion[m])},
               {"main", static_cast<bool>(analysis.is_non_redundant[m])},
               {"terms", terms},
               {"also", tables::also_found_by(study, analysis, m)},
               {"heat", heat_map(scores, modules[m])}};
  });
  return list;
}

Json page_data(const Page& page) {
  Json data{{"title", page.title},
            {"version", EPIWEAVE_VERSION},
            {"config", page.config},
            {"tables", Json::object()},
            {"figures", Json::object()}};
  for (auto [name, table] : page.tables) {
    const std::size_t rows = table.rows.size();
    table.rows.resize(std::min(rows, rows_shown));
    data["tables"][name] = {{"rows", table.select(table.header).json()}, {"total", rows}};
  }
  for (const Figure& figure : page.figures) data["figures"][figure.name] = figure.svg;
  return data;
}

std::string embed(const Json& data) {
  std::string escaped;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    // With no '<' in it, the data cannot close its script element.
    if (c == '<') {
      escaped += "\\u003c";
    } else {
      escaped += c;
    }
  }
  constexpr std::string_view slot = "{{data}}";
  std::string page(page_text);
  return page.replace(page.find(slot), slot.size(), escaped);
}

}  // namespace

std::string html(const Page& page) {
  return embed(page_data(page));
}

std::string html(const Page& page, const Study& study, const Annotations& annotations,
                 const std::function<HeatSource(Transform)>& heat_source) {
  Json data = page_data(page);
  data["input"] = study.input_check;
  std::optional<Transform> transform;
  HeatSource source;
  for (const Analysis& analysis : study.analyses) {
    // Other tools' clusterings come last, and are over the genes of the last transform.
    if (analysis.transform && analysis.transform != transform) {
      transform = analysis.transform;
      source = {};
      source = heat_source(*analysis.transform);
      data["axes"].push_back({{"genes", gene_list(analysis.clustering.genes, annotations)},
                              {"columns", gene_list(source.columns, annotations)}});
    }
    std::vector<std::int32_t> edges;
    for (const auto [a, b] : analysis.network.graph.edges) edges.insert(edges.end(), {a, b});
    data["analyses"].push_back(
        {{"name", analysis.name},
         {"axes", data["axes"].size() - 1},
         {"edges", edges},
         {"modules", module_list(study, analysis, annotations, *source.scores)}});
  }
  return embed(data);
}

}  // namespace epiweave::report
