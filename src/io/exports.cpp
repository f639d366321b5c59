#include "io/exports.hpp"

#include <fmt/compile.h>
#include <fmt/ranges.h>
#include <tbb/parallel_pipeline.h>

#include "common/parallel.hpp"
#include "io/study_tables.hpp"

namespace epiweave {
namespace {

/// An imputed score keeps six decimals, or five digits if that is more. A measured one stays exact.
char* put_score(char* out, double score, bool is_imputed) {
  constexpr std::uint32_t million = 1'000'000;
  const double millionths = std::nearbyint(std::abs(score) * million);
  // Nearly every score has six decimals or fewer, and integers print three times as fast.
  if (millionths < 1e9 &&
      (is_imputed ? millionths >= 1e4 : millionths / million == std::abs(score))) {
    const auto whole = static_cast<std::uint32_t>(millionths);
    *out = '-';
    char* const point =
        fmt::format_to(out + (score < 0 ? 1 : 0), FMT_COMPILE("{}"), whole / million);
    out = fmt::format_to(point, FMT_COMPILE("{}"), million + whole % million);
    *point = '.';
    while (out > point && (out[-1] == '0' || out[-1] == '.')) --out;
    return out;
  }
  if (is_imputed) return fmt::format_to(out, FMT_COMPILE("{}"), static_cast<float>(score));
  return std::isnan(score) ? out : fmt::format_to(out, FMT_COMPILE("{}"), score);
}

/// Appends a tab and a score for each cell. `imputed` is empty if none is.
void append_scores(std::string& text, std::span<const double> scores,
                   std::span<const std::int8_t> imputed) {
  constexpr std::size_t longest = sizeof("\t-1.2345678901234567e-308");
  BulkVector<char> buffer(scores.size() * longest);
  char* out = buffer.data();
  for (std::size_t j = 0; j < scores.size(); ++j) {
    *out++ = '\t';
    out = put_score(out, scores[j], !imputed.empty() && imputed[j] != 0);
  }
  text.append(buffer.data(), out);
}

/// Formats rows on all threads, and writes them in order.
template <class FormatRow>
void write_rows(OutputFile& file, std::size_t rows, std::size_t columns,
                const FormatRow& format_row) {
  constexpr std::size_t cells_at_once = 1U << 13U;
  const std::vector<Range> parts = split({0, rows}, divide_up(cells_at_once, columns));
  auto next = parts.begin();
  const auto deal = [&](tbb::flow_control& flow) {
    if (next != parts.end()) return *next++;
    flow.stop();
    return Range{};
  };
  const auto format = [&](Range part) {
    std::string text;
    text.reserve(part.size() * columns * 12);
    for (std::size_t i = part.first; i < part.last; ++i) {
      format_row(text, i);
      text += '\n';
    }
    return text;
  };
  const auto write = [&](const std::string& text) { file.append(text); };
  tbb::parallel_pipeline(
      4 * thread_count(),
      tbb::make_filter<void, Range>(tbb::filter_mode::serial_in_order, deal) &
          tbb::make_filter<Range, std::string>(tbb::filter_mode::parallel, format) &
          tbb::make_filter<std::string, void>(tbb::filter_mode::serial_in_order, write));
}

}  // namespace

void write_matrix(OutputFile& file, const Screen& screen, const Matrix<std::int8_t>* imputed) {
  std::string header = "Gene";
  for (const std::string& label : screen.columns) header += '\t' + spreadsheet_text(label);
  file.append(header + '\n');
  write_rows(file, screen.rows.size(), screen.columns.size(),
             [&](std::string& text, std::size_t i) {
               text += spreadsheet_text(screen.rows[i]);
               append_scores(text, screen.scores.row(i),
                             imputed != nullptr ? imputed->row(i) : std::span<const std::int8_t>());
             });
}

std::string ranked_list(const Imputation& imputation, BinaryRule strong) {
  const std::vector<std::string> rows = distinct_labels(imputation.screen.rows);
  const std::vector<std::string> columns = distinct_labels(imputation.screen.columns);
  std::string text = "Gene A\tGene B\tScore\tWeight\n";
  for (const auto [i, j] : strong_predictions(imputation, strong)) {
    text +=
        fmt::format("{}\t{}\t{}\t{}\n", spreadsheet_text(rows[i]), spreadsheet_text(columns[j]),
                    static_cast<float>(imputation.screen.scores(i, j)), imputation.weight(i, j));
  }
  return text;
}

std::string tree_file(std::span<const Merge> tree, std::string_view leaf) {
  const auto leaves = static_cast<std::int32_t>(tree.size() + 1);
  const auto name = [&](std::int32_t node) {
    return node < leaves ? fmt::format("{}{}X", leaf, node)
                         : fmt::format("NODE{}X", node - leaves + 1);
  };
  std::string text;
  for (std::int32_t node = leaves; const Merge& merge : tree) {
    text += fmt::format("{}\t{}\t{}\t{:.6f}\n", name(node++), name(merge.left), name(merge.right),
                        merge.similarity);
  }
  return text;
}

void write_cdt(OutputFile& file, const Screen& screen, std::span<const Merge> row_tree,
               std::span<const Merge> column_tree) {
  const std::vector<std::size_t> rows = leaf_order(row_tree);
  const std::vector<std::size_t> columns = leaf_order(column_tree);
  std::array<std::string, 3> header{"GID\tGene\tNAME\tGWEIGHT", "AID\t\t\t", "EWEIGHT\t\t\t"};
  for (const std::size_t j : columns) {
    header[0] += '\t' + spreadsheet_text(screen.columns[j]);
    header[1] += fmt::format("\tARRY{}X", j);
    header[2] += "\t1.000000";
  }
  file.append(fmt::format("{}\n", fmt::join(header, "\n")));
  write_rows(file, rows.size(), columns.size(), [&](std::string& text, std::size_t n) {
    text += fmt::format("GENE{0}X\t{1}\t{1}\t1.000000", rows[n],
                        spreadsheet_text(screen.rows[rows[n]]));
    std::vector<double> scores;
    for (const std::size_t j : columns) scores.push_back(screen.scores(rows[n], j));
    append_scores(text, scores, {});
  });
}

std::string gmt(std::string_view name, std::span<const std::string> genes,
                std::span<const Module> modules) {
  std::string text;
  for (std::size_t m = 0; m < modules.size(); ++m) {
    text += fmt::format("{}\t{} {}", tables::module_name(m), spreadsheet_text(name), m + 1);
    for (const std::int32_t gene : modules[m]) text += '\t' + spreadsheet_text(genes[gene]);
    text += '\n';
  }
  return text;
}

std::string graphml(const Analysis& analysis, const Annotations& annotations) {
  const auto& [genes, graph] = analysis.network;
  std::vector<std::string> module_of(genes.size());
  for (std::size_t m = 0; m < analysis.clustering.modules.size(); ++m) {
    if (!analysis.is_non_redundant[m]) continue;
    for (const std::int32_t gene : analysis.clustering.modules[m])
      module_of[gene] = tables::module_name(m);
  }
  std::string text = R"(<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="name" for="node" attr.name="name" attr.type="string"/>
<key id="gene" for="node" attr.name="gene" attr.type="string"/>
<key id="module" for="node" attr.name="module" attr.type="string"/>
<key id="community" for="node" attr.name="community" attr.type="int"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
)";
  text += fmt::format("<graph id=\"{}\" edgedefault=\"undirected\">\n", xml_text(analysis.name));
  const std::vector<std::int32_t> degree = degrees(graph);
  for (std::size_t i = 0; i < genes.size(); ++i) {
    if (degree[i] == 0) continue;
    text += fmt::format(
        R"(<node id="n{}"><data key="name">{}</data><data key="gene">{}</data><data key="module">{}</data><data key="community">{}</data></node>)"
        "\n",
        i, xml_text(genes[i]), xml_text(annotations.names.name_for(genes[i])), module_of[i],
        analysis.cut.community[i]);
  }
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    text += fmt::format(R"(<edge source="n{}" target="n{}"><data key="weight">{:.9g}</data></edge>)"
                        "\n",
                        graph.edges[e].a, graph.edges[e].b, graph.weights[e]);
  }
  return text + "</graph>\n</graphml>\n";
}

}  // namespace epiweave
