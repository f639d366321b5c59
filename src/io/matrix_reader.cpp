#include <map>

#include "common/parallel.hpp"
#include "common/text.hpp"
#include "io/limits.hpp"
#include "io/score_parser.hpp"

namespace epiweave {
namespace {

struct MatrixRows {
  std::vector<std::string> labels;
  std::vector<double> scores;
  std::vector<std::pair<std::size_t, std::size_t>> lines_and_widths;
  DecimalMarks marks;
};

MatrixRows parse_rows(const Table& table, const Layout& layout, const TextBlock& block) {
  MatrixRows rows;
  std::size_t lines = 0;
  block.for_each_line([&](std::string_view, std::size_t) { ++lines; });
  rows.scores.reserve(std::min(lines * layout.columns.size(), block.text.size()));
  ScoreParser parser(table, layout);
  table.for_each_row(block, layout.first_line, [&](Cells cells, std::size_t line) {
    parser.check_width(cells, layout.is_ragged ? layout.first_score : layout.width, line);
    const std::string_view mutation = layout.has_mutations ? cells[layout.row_label + 1] : "";
    rows.labels.push_back(
        checked_label(strain_label(cells[layout.row_label], mutation), table.name(), line));
    rows.lines_and_widths.emplace_back(line, cells.size());
    rows.scores.resize(rows.scores.size() + layout.columns.size(), missing);
    const std::span<double> scores = std::span(rows.scores).last(layout.columns.size());
    for (std::size_t column = layout.first_score; column < std::min(cells.size(), layout.width);
         ++column) {
      scores[column - layout.first_score] = parser.score(cells, column, line);
    }
  });
  rows.marks = parser.marks;
  rows.scores.shrink_to_fit();
  return rows;
}

/// Mirrors a square matrix that has scores on one side of its diagonal only.
bool complete_triangle(Screen& screen) {
  const auto matching = matching_columns(screen);
  if (!matching) return false;
  const std::vector<std::size_t>& column = *matching;
  bool has_lower = false;
  bool has_upper = false;
  for (std::size_t i = 0; i < column.size() && !(has_lower && has_upper); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      has_lower |= !std::isnan(screen.scores(i, column[j]));
      has_upper |= !std::isnan(screen.scores(j, column[i]));
    }
  }
  if (has_lower == has_upper) return false;
  for (std::size_t i = 0; i < column.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      double& lower = screen.scores(i, column[j]);
      double& upper = screen.scores(j, column[i]);
      lower = upper = has_lower ? lower : upper;
    }
  }
  return true;
}

Screen average_repeated_rows(const Screen& screen) {
  Screen merged{.columns = screen.columns};
  std::map<std::string_view, std::vector<std::size_t>> rows_of;
  for (std::size_t i = 0; i < screen.rows.size(); ++i) {
    rows_of[screen.rows[i]].push_back(i);
    if (rows_of[screen.rows[i]].size() == 1) merged.rows.push_back(screen.rows[i]);
  }
  merged.scores = Matrix<double>(merged.rows.size(), merged.columns.size());
  for_each_index(merged.rows.size(), [&](std::size_t i) {
    const std::vector<std::size_t>& repeats = rows_of.at(merged.rows[i]);
    std::vector<double> scores;
    for (std::size_t j = 0; j < merged.columns.size(); ++j) {
      scores.clear();
      for (const std::size_t row : repeats) scores.push_back(screen.scores(row, j));
      merged.scores(i, j) = mean_of_repeats(scores);
    }
  });
  return merged;
}

}  // namespace

Screen read_matrix(Table& table, const Layout& layout, const ReadOptions& options,
                   Reading& reading) {
  Screen screen{.columns = layout.columns};
  std::vector<std::vector<double>> blocks;
  DecimalMarks marks;
  std::size_t last_width = 0;
  table.parse_in_parallel(
      [&](const TextBlock& block) { return parse_rows(table, layout, block); },
      [&](MatrixRows& rows) {
        marks.absorb(rows.marks, table.name());
        for (const auto& [line, width] : rows.lines_and_widths) {
          if (layout.is_ragged && last_width != 0 && width != last_width + 1) {
            throw error_at(
                table.name(), line,
                fmt::format("the row ends at column {}, but this row of a triangle has {} columns",
                            width, last_width + 1));
          }
          last_width = width;
        }
        std::ranges::move(rows.labels, std::back_inserter(screen.rows));
        if (screen.rows.size() > limits::labels) {
          throw InputError(
              fmt::format("{}: there are more than {} rows", table.name(), limits::labels));
        }
        check_memory(table, 2 * screen.rows.size() * screen.columns.size() * sizeof(double),
                     options);
        blocks.push_back(std::move(rows.scores));
      });

  screen.scores = Matrix<double>(screen.rows.size(), screen.columns.size());
  std::vector<std::size_t> starts{0};
  for (const std::vector<double>& block : blocks) starts.push_back(starts.back() + block.size());
  for_each_index(blocks.size(), [&](std::size_t b) {
    std::ranges::copy(std::exchange(blocks[b], {}),
                      screen.scores.cells().subspan(starts[b]).begin());
  });
  if (complete_triangle(screen)) reading.format += ", one triangle";
  if (options.duplicates == Duplicates::mean) {
    screen = transposed(average_repeated_rows(transposed(average_repeated_rows(screen))));
  }
  return screen;
}

}  // namespace epiweave
