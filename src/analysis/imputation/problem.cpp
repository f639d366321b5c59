#include "analysis/imputation/problem.hpp"

#include <algorithm>

namespace epiweave::imputation {

Problem Problem::transposed() const {
  return {std::make_shared<const Matrix<double>>(epiweave::transposed(*scores)), is_symmetric,
          columns, rows, min_overlap};
}

Problem Problem::without(std::span<const Pair> cells) const {
  Matrix<double> fewer = *scores;
  for (const auto [i, j] : cells) {
    fewer(i, j) = missing;
    if (is_symmetric) fewer(j, i) = missing;
  }
  return {std::make_shared<const Matrix<double>>(std::move(fewer)), is_symmetric, rows, columns,
          min_overlap};
}

std::vector<Pair> Problem::missing_cells() const {
  std::vector<Pair> cells;
  for (std::int32_t i = 0; i < std::ssize(rows.keys); ++i) {
    for (std::int32_t j = 0; j < std::ssize(columns.keys); ++j) {
      if (std::isnan((*scores)(i, j))) cells.push_back({i, j});
    }
  }
  return cells;
}

std::vector<std::vector<Pair>> Problem::folds(std::size_t count, std::uint64_t seed) const {
  std::vector<std::vector<Pair>> result(count);
  for (std::int32_t i = 0; i < std::ssize(rows.keys); ++i) {
    for (std::int32_t j = is_symmetric ? i + 1 : 0; j < std::ssize(columns.keys); ++j) {
      if (std::isnan((*scores)(i, j))) continue;
      // The sum is the same both ways round, so a pair that was measured twice is hidden twice.
      result[scramble((rows.keys[i] + columns.keys[j]) ^ scramble(seed)) % count].push_back({i, j});
    }
  }
  return result;
}

Axis make_axis(std::span<const std::string> labels, const ImputeOptions& options) {
  Axis axis;
  for (const std::string& label : distinct_labels(labels)) {
    std::uint64_t key = 0;
    for (const unsigned char c : label) key = scramble(key + c);
    axis.keys.push_back(key);
    if (options.annotations) axis.annotations.push_back(options.annotations(label));
  }
  return axis;
}

Standardizer::Standardizer(const Matrix<double>& scores) {
  BulkVector<double> measured(scores.size());
  std::size_t count = 0;
  for (const double score : scores.cells()) {
    measured[count] = score;
    count += std::isnan(score) ? 0 : 1;
  }
  measured.resize(count);
  if (measured.empty()) return;
  const auto middle = measured.begin() + std::ssize(measured) / 2;
  std::ranges::nth_element(measured, middle);
  centre = *middle;
  double squares = 0;
  for (const double score : measured) squares += (score - centre) * (score - centre);
  if (squares > 0) scale = std::sqrt(squares / static_cast<double>(measured.size()));
}

}  // namespace epiweave::imputation
