#include "epiweave/screen.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "common/parallel.hpp"

namespace epiweave {
namespace {

template <class T>
Matrix<T> transpose(const Matrix<T>& matrix) {
  Matrix<T> result(matrix.columns(), matrix.rows());
  const std::vector<Range> blocks = split({0, matrix.columns()}, 16);
  for_each_index(blocks.size(), [&](std::size_t b) {
    for (std::size_t i = 0; i < matrix.rows(); ++i) {
      for (std::size_t j = blocks[b].first; j < blocks[b].last; ++j) result(j, i) = matrix(i, j);
    }
  });
  return result;
}

}  // namespace

std::vector<std::string> distinct_labels(std::span<const std::string> labels) {
  if (std::unordered_set<std::string_view>(labels.begin(), labels.end(), labels.size()).size() ==
      labels.size())
    return {labels.begin(), labels.end()};
  std::unordered_set<std::string> taken(labels.begin(), labels.end());
  std::unordered_map<std::string, int> last_number;
  std::vector<std::string> distinct;
  for (const std::string& label : labels) {
    int& number = ++last_number[label];
    if (number == 1) {
      distinct.push_back(label);
      continue;
    }
    while (!taken.insert(label + '#' + std::to_string(number)).second) ++number;
    distinct.push_back(label + '#' + std::to_string(number));
  }
  return distinct;
}

std::optional<std::vector<std::size_t>> matching_columns(const Screen& screen) {
  if (screen.rows.size() != screen.columns.size()) return {};
  std::unordered_map<std::string, std::size_t> column_of;
  for (std::string& label : distinct_labels(screen.columns)) {
    column_of.emplace(std::move(label), column_of.size());
  }
  std::vector<std::size_t> columns;
  for (const std::string& label : distinct_labels(screen.rows)) {
    const auto found = column_of.find(label);
    if (found == column_of.end()) return {};
    columns.push_back(found->second);
  }
  return columns;
}

bool is_symmetric(const Screen& screen) {
  const auto columns = matching_columns(screen);
  if (!columns) return false;
  double largest = 0;
  double worst_gap = 0;
  constexpr std::size_t side = 64;
  for (const Range block : split({0, columns->size()}, side)) {
    for (std::size_t i = block.first; i < columns->size(); ++i) {
      for (std::size_t j = block.first; j < std::min(block.last, i); ++j) {
        const double a = screen.scores(i, (*columns)[j]);
        const double b = screen.scores(j, (*columns)[i]);
        if (std::isnan(a) != std::isnan(b)) return false;
        largest = std::max(largest, std::abs(a));
        worst_gap = std::max(worst_gap, std::abs(a - b));
      }
    }
  }
  constexpr double last_of_four_digits = 1e-3;
  return worst_gap <= last_of_four_digits * largest;
}

Matrix<double> transposed(const Matrix<double>& matrix) {
  return transpose(matrix);
}

Matrix<float> transposed(const Matrix<float>& matrix) {
  return transpose(matrix);
}

Screen transposed(const Screen& screen) {
  return {screen.columns, screen.rows, transposed(screen.scores), screen.absent_is_zero};
}

Screen subset(const Screen& screen, std::span<const std::size_t> rows,
              std::span<const std::size_t> columns) {
  Screen part{{}, {}, Matrix<double>(rows.size(), columns.size()), screen.absent_is_zero};
  for (const std::size_t i : rows) part.rows.push_back(screen.rows[i]);
  for (const std::size_t j : columns) part.columns.push_back(screen.columns[j]);
  for_each_index(rows.size(), [&](std::size_t i) {
    std::ranges::transform(columns, part.scores.row(i).begin(),
                           [&](std::size_t j) { return screen.scores(rows[i], j); });
  });
  return part;
}

Coverage coverage(const Matrix<double>& scores) {
  Coverage counts{std::vector<std::size_t>(scores.rows()),
                  std::vector<std::size_t>(scores.columns())};
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    const std::span<const double> row = scores.row(i);
    std::size_t in_row = 0;
    for (std::size_t j = 0; j < row.size(); ++j) {
      const std::size_t measured = std::isnan(row[j]) ? 0 : 1;
      in_row += measured;
      counts.columns[j] += measured;
    }
    counts.rows[i] = in_row;
  }
  return counts;
}

SparseGenes sparse_genes(const Screen& screen, std::size_t least, double least_share) {
  const Coverage measured = coverage(screen.scores);
  std::vector<std::string> dropped;
  const auto keep = [&](const std::vector<std::string>& labels,
                        const std::vector<std::size_t>& counts, std::size_t cells) {
    const double needed =
        std::max(static_cast<double>(least), least_share * static_cast<double>(cells));
    const std::vector<std::string> names = distinct_labels(labels);
    std::vector<std::size_t> kept;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (static_cast<double>(counts[i]) >= needed) {
        kept.push_back(i);
      } else {
        dropped.push_back(names[i]);
      }
    }
    return kept;
  };
  auto rows = keep(screen.rows, measured.rows, screen.columns.size());
  auto columns = keep(screen.columns, measured.columns, screen.rows.size());
  std::ranges::sort(dropped);
  dropped.erase(std::ranges::unique(dropped).begin(), dropped.end());
  return {std::move(dropped), std::move(rows), std::move(columns)};
}

double decimal_mean(double a, double b) {
  const double mean = std::midpoint(a, b);
  // Powers of ten up to 1e22 are exact, so dividing by one rounds as a parser does.
  constexpr double exact_integers = 1e14;
  const double size = std::max(std::abs(a), std::abs(b));
  double scale = 1;
  for (const double step : {1e8, 1e8, 1e4, 1e2, 1e1}) {
    if (size * scale * step <= exact_integers && scale * step <= 1e22) scale *= step;
  }
  const double rounded = std::nearbyint(mean * scale) / scale;
  const bool was_decimal =
      std::abs(rounded - mean) <= 4 * std::numeric_limits<double>::epsilon() * size;
  return a != b && was_decimal ? rounded : mean;
}

double mean_of_repeats(std::vector<double>& scores) {
  std::erase_if(scores, [](double score) { return std::isnan(score); });
  if (scores.empty()) return missing;
  std::ranges::sort(scores);
  if (scores.size() <= 2 || scores.front() == scores.back())
    return decimal_mean(scores.front(), scores.back());
  return std::accumulate(scores.begin(), scores.end(), 0.0) / static_cast<double>(scores.size());
}

std::vector<std::string> repeated_labels(const Screen& screen) {
  std::set<std::string> repeated;
  for (const auto* labels : {&screen.rows, &screen.columns}) {
    std::unordered_set<std::string_view> seen;
    for (const std::string& label : *labels) {
      if (!seen.insert(label).second) repeated.insert(label);
    }
  }
  return {repeated.begin(), repeated.end()};
}

}  // namespace epiweave
