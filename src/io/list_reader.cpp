// Lists of pairs, as a matrix of scores or as a network.
#include <map>
#include <numeric>
#include <unordered_map>

#include "common/parallel.hpp"
#include "common/text.hpp"
#include "io/limits.hpp"
#include "io/score_parser.hpp"

namespace epiweave {
namespace {

/// Numbers labels in the order in which they first appear.
class LabelIndex {
 public:
  std::int32_t operator()(std::string_view label, std::string_view file, std::size_t line) {
    // Lists are mostly sorted, so a label is mostly the last one again or the one that followed it.
    if (last_ < raw_.size() && raw_[last_] == label) return static_cast<std::int32_t>(last_);
    if (++last_ < raw_.size() && raw_[last_] == label) return static_cast<std::int32_t>(last_);
    if (const auto found = index_.find(label); found != index_.end()) {
      last_ = found->second;
    } else {
      if (raw_.size() == limits::labels)
        throw error_at(file, line, fmt::format("there are more than {} genes", limits::labels));
      last_ = raw_.size();
      labels.push_back(checked_label(label, file, line));
      index_.emplace(raw_.emplace_back(label), last_);
    }
    return static_cast<std::int32_t>(last_);
  }

  std::vector<std::string> labels;

 private:
  std::deque<std::string> raw_;
  std::unordered_map<std::string_view, std::size_t> index_;
  std::size_t last_ = 0;
};

struct Entry {
  Pair genes;
  double score;
};

struct PairList {
  LabelIndex rows;
  LabelIndex columns;
  std::deque<Entry> entries;
};

/// A block's rows, with their labels laid end to end.
struct ListRows {
  struct Item {
    std::uint32_t first_length;
    std::uint32_t second_length;
    std::size_t line;
    double score;
  };
  std::string labels;
  std::vector<Item> items;
  DecimalMarks marks;
};

ListRows parse_rows(const Table& table, const Layout& layout, const ReadOptions& options,
                    bool needs_weights, const TextBlock& block) {
  ListRows rows;
  ScoreParser parser(table, layout);
  // Editors strip the separator before an empty score.
  const bool may_end_early =
      layout.format == Format::pairs && layout.width == layout.first_score + 1;
  table.for_each_row(block, layout.first_line, [&](Cells cells, std::size_t line) {
    parser.check_width(cells, may_end_early ? layout.first_score : layout.width, line);
    double score = layout.first_score == layout.width ? 1 : missing;
    if (layout.first_score < std::min(layout.width, cells.size()))
      score = parser.score(cells, layout.first_score, line);
    if (options.max_p && layout.p_value && !std::isnan(score) &&
        !(parser.score(cells, *layout.p_value, line) < *options.max_p)) {
      score = unlisted;
    }
    if (needs_weights && !(score > 0 && layout.first_score < layout.width)) {
      throw error_at(table.name(), line,
                     fmt::format("weighted modules need a weight above 0 in column {}",
                                 layout.first_score + 1));
    }
    const std::string_view first = cells[layout.row_label];
    const std::string_view second = cells[layout.column_label];
    rows.labels.append(first).append(second);
    rows.items.push_back({static_cast<std::uint32_t>(first.size()),
                          static_cast<std::uint32_t>(second.size()), line, score});
  });
  rows.marks = parser.marks;
  return rows;
}

PairList read_list(Table& table, const Layout& layout, const ReadOptions& options,
                   bool needs_weights) {
  PairList list;
  DecimalMarks marks;
  table.parse_in_parallel(
      [&](const TextBlock& block) {
        return parse_rows(table, layout, options, needs_weights, block);
      },
      [&](const ListRows& rows) {
        marks.absorb(rows.marks, table.name());
        std::string_view labels = rows.labels;
        for (const auto& [first, second, line, score] : rows.items) {
          list.entries.push_back({{list.rows(labels.substr(0, first), table.name(), line),
                                   list.columns(labels.substr(first, second), table.name(), line)},
                                  score});
          labels.remove_prefix(first + second);
        }
        check_memory(table, list.entries.size() * sizeof(Entry), options);
      });
  return list;
}

/// Numbers rows and columns as one set of genes, and puts the lower number first in each pair.
void merge_gene_sets(PairList& list, std::vector<std::string> genes) {
  std::unordered_map<std::string_view, std::int32_t> number;
  for (const std::string& gene : genes) number.emplace(gene, number.size());
  const auto renumber = [&](const LabelIndex& index) {
    std::vector<std::int32_t> numbers;
    for (const std::string& label : index.labels) numbers.push_back(number.at(label));
    return numbers;
  };
  const std::vector<std::int32_t> rows = renumber(list.rows);
  const std::vector<std::int32_t> columns = renumber(list.columns);
  for (Entry& entry : list.entries) {
    const auto [low, high] = std::minmax(rows[entry.genes.a], columns[entry.genes.b]);
    entry.genes = {low, high};
  }
  list.rows.labels = genes;
  list.columns.labels = std::move(genes);
}

std::vector<std::string> all_genes_sorted(const PairList& list) {
  std::vector<std::string> genes = list.rows.labels;
  genes.insert(genes.end(), list.columns.labels.begin(), list.columns.labels.end());
  std::ranges::sort(genes);
  genes.erase(std::ranges::unique(genes).begin(), genes.end());
  return genes;
}

/// Whether the list is over one set of genes, and gives no pair both ways.
bool is_half_of_symmetric(const PairList& list, std::size_t all_genes) {
  const std::size_t shared = list.rows.labels.size() + list.columns.labels.size() - all_genes;
  // Queries against arrays fill a rectangle, or share few genes.
  constexpr std::size_t of_all_genes = 4;
  if (shared == 0 || of_all_genes * shared < all_genes) return false;
  std::unordered_map<std::string_view, std::int32_t> row_of;
  for (const std::string& label : list.rows.labels) row_of.emplace(label, row_of.size());
  std::vector<std::int32_t> as_row;
  for (const std::string& label : list.columns.labels)
    as_row.push_back(row_of.contains(label) ? row_of[label] : -1);
  const std::size_t n = list.rows.labels.size();
  std::vector<bool> is_given(n * n);
  for (const Entry& entry : list.entries) {
    const auto [a, b] = Pair{entry.genes.a, as_row[entry.genes.b]};
    if (b < 0 || a == b) continue;
    if (is_given[b * n + a]) return false;
    is_given[a * n + b] = true;
  }
  return true;
}

void report_repeats(const Table& table, const PairList& list, Pair first, std::size_t count,
                    const ReadOptions& options, Reading& reading) {
  const std::string example =
      fmt::format("{} and {}", list.rows.labels[first.a], list.columns.labels[first.b]);
  if (options.duplicates == Duplicates::error) {
    throw InputError(
        fmt::format("{}: the pair {} is listed more than once", table.name(), example));
  }
  reading.notes.push_back(
      fmt::format("{} pairs, such as {}, are listed more than once; each counts once, with the "
                  "mean of its scores",
                  count, example));
}

}  // namespace

Screen read_pairs(Table& table, const Layout& layout, const ReadOptions& options,
                  Reading& reading) {
  PairList list = read_list(table, layout, options, false);
  const auto check_size = [&] {
    const std::size_t cells = list.rows.labels.size() * list.columns.labels.size();
    check_memory(table, cells * sizeof(double) + list.entries.size() * sizeof(Entry), options);
  };
  check_size();
  std::vector<std::string> genes = all_genes_sorted(list);
  const bool is_half = layout.format == Format::pairs && is_half_of_symmetric(list, genes.size());
  if (is_half) {
    merge_gene_sets(list, std::move(genes));
    check_size();
    reading.format += ", each given once";
  }

  const bool absent_is_zero = options.absent == Absent::automatic
                                  ? layout.absent_is_zero
                                  : options.absent == Absent::as_zero;
  Screen screen{list.rows.labels, list.columns.labels,
                Matrix<double>(list.rows.labels.size(), list.columns.labels.size()),
                absent_is_zero || options.max_p.has_value()};
  for_each_index(screen.rows.size(), [&](std::size_t i) {
    std::ranges::fill(screen.scores.row(i), absent_is_zero ? unlisted : missing);
  });
  std::vector<bool> is_set(screen.scores.size());
  std::vector<Entry> repeats;
  for (const Entry& entry : list.entries) {
    const std::size_t cell = entry.genes.a * screen.columns.size() + entry.genes.b;
    if (is_set[cell]) {
      repeats.push_back(entry);
    } else {
      screen.scores.cells()[cell] = entry.score;
      is_set[cell] = true;
    }
  }
  std::ranges::sort(repeats, {}, &Entry::genes);
  std::size_t repeated = 0;
  for (auto entry = repeats.begin(); entry != repeats.end(); ++repeated) {
    const Pair pair = entry->genes;
    std::vector<double> scores{screen.scores(pair.a, pair.b)};
    for (; entry != repeats.end() && entry->genes == pair; ++entry) scores.push_back(entry->score);
    const bool had_unlisted = std::erase_if(scores, is_unlisted) > 0;
    const double mean = mean_of_repeats(scores);
    screen.scores(pair.a, pair.b) = std::isnan(mean) && had_unlisted ? unlisted : mean;
  }
  if (repeated > 0) report_repeats(table, list, repeats.front().genes, repeated, options, reading);
  if (is_half) {
    for (const Entry& entry : list.entries) {
      screen.scores(entry.genes.b, entry.genes.a) = screen.scores(entry.genes.a, entry.genes.b);
    }
  }
  return screen;
}

Network read_network(const InputFile& file, const ReadOptions& options, bool needs_weights,
                     Reading& reading) {
  Table table(file, options, limits::text_bytes);
  // Numeric ids can make a narrow list look like a matrix, which it cannot be here.
  const bool is_narrow =
      options.format == Format::automatic && table.head().back().cells.size() <= 3;
  const Layout layout =
      detect_layout(table, is_narrow ? Format::pairs : options.format, reading.notes);
  if (layout.format == Format::matrix) {
    throw InputError(
        table.name() +
        ": this looks like a matrix, and an edge list is needed: gene, gene, and perhaps a weight. "
        "If it is one, set --format pairs");
  }
  reading.format = "edge list, " + table.dialect();
  PairList list = read_list(table, layout, options, needs_weights);
  merge_gene_sets(list, all_genes_sorted(list));
  std::map<Pair, std::vector<double>> weights;
  for (const Entry& entry : list.entries) weights[entry.genes].push_back(entry.score);
  if (const auto loops =
          std::erase_if(weights, [](const auto& edge) { return edge.first.a == edge.first.b; });
      loops > 0) {
    reading.notes.push_back(fmt::format("{} edges from a gene to itself are left out", loops));
  }
  Network network{list.rows.labels, {.vertex_count = static_cast<int>(list.rows.labels.size())}};
  std::vector<Pair> repeated;
  for (auto& [edge, given] : weights) {
    if (given.size() > 1) repeated.push_back(edge);
    network.graph.edges.push_back(edge);
    network.graph.weights.push_back(mean_of_repeats(given));
  }
  if (!repeated.empty())
    report_repeats(table, list, repeated.front(), repeated.size(), options, reading);
  return network;
}

}  // namespace epiweave
