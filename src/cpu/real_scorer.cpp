// Real-valued measures from sums over pairs of profiles. The sums come from one GEMM if no cell is
// missing, from a sparse product if few are not zero, and else from GEMMs with the mask.
#include <algorithm>
#include <array>
#include <functional>

#include "common/parallel.hpp"
#include "cpu/bit_profiles.hpp"
#include "cpu/row_kernels.hpp"
#include "cpu/tile_scorer.hpp"

namespace epiweave::cpu {
namespace {

/// A profile is multiplied as (score - shift) * scale.
struct RowSummary {
  double shift = 0;
  double scale = 1;
  PairSums<double> sums;    ///< Of the profile so changed.
  std::size_t nonzero = 0;  ///< Scores that are not 0, missing ones included.
  std::size_t extent = 0;   ///< From here on, the changed profile is 0.
};

RowSummary summarize(std::span<const double> row, Formula formula) {
  RowSummary summary{.sums = sum_row(row, 0)};
  PairSums<double>& sums = summary.sums;
  summary.nonzero = row.size() - std::ranges::count(row, 0.0);
  if (formula == Formula::pearson && sums.xx > 0) {
    // Shifting by 0, or else by one of the scores, keeps repeated values at exactly 0. The mean
    // would turn them into thousands of equal crumbs, whose rounding errors all point one way.
    const double mean = sums.x / sums.count;
    if (5 * mean * sums.x > sums.xx) {
      double nearest = std::numeric_limits<double>::infinity();
      for (const double score : row) {
        if (std::abs(score - mean) < std::abs(nearest - mean)) nearest = score;
      }
      summary.shift = nearest;
      sums = sum_row(row, nearest);
    }
    if (sums.xx > 0) summary.scale = 1 / std::sqrt(sums.xx);
    sums.x *= summary.scale;
    sums.xx *= summary.scale * summary.scale;
  }
  summary.extent = row.size();
  while (summary.extent > 0 && row[summary.extent - 1] == summary.shift) --summary.extent;
  return summary;
}

/// What the three ways of summing share.
template <class Real>
class RealScorer : public TileScorer {
 public:
  RealScorer(const ProfileSet& set, Formula formula, std::vector<RowSummary> rows)
      : scores_(set.scores),
        min_overlap_(set.min_overlap),
        formula_(formula),
        rows_(std::move(rows)) {
    for (const RowSummary& row : rows_) {
      sums_.push_back(static_cast<Real>(row.sums.x));
      squares_.push_back(static_cast<Real>(row.sums.xx));
    }
  }

  [[nodiscard]] std::size_t side() const override { return rows_.size() < 2048 ? 256 : 512; }

  [[nodiscard]] double exact(Pair rows) const override {
    return exact_similarity(formula_, scores_->row(rows.a).data(), scores_->row(rows.b).data(),
                            scores_->columns(), min_overlap_);
  }

 protected:
  /// A matrix of `function(changed score)`, with 0 in the missing cells.
  template <class Function>
  Matrix<Real> tabulate(Function function) const {
    Matrix<Real> table(scores_->rows(), scores_->columns());
    for_each_index(table.rows(), [&](std::size_t i) {
      const RowSummary row = rows_[i];
      std::ranges::transform(scores_->row(i), table.row(i).begin(), [&](double score) {
        return static_cast<Real>(std::isnan(score) ? 0 : function((score - row.shift) * row.scale));
      });
    });
    return table;
  }

  /// One of this thread's few tiles of sums.
  static Block<Real> scratch(const Tile& tile, std::size_t slot) {
    thread_local std::array<BulkVector<Real>, 5> tiles;
    tiles.at(slot).resize(tile.size());
    return {tiles.at(slot).data(), tile.rows.size(), tile.columns.size(), tile.columns.size()};
  }

  /// The products of the tile's rows of `left` with its columns' rows of `right`.
  Block<Real> multiply(const Matrix<Real>& left, const Matrix<Real>& right, const Tile& tile,
                       std::size_t depth, std::size_t slot) const {
    const Block<Real> product = scratch(tile, slot);
    if (&left == &right && tile.is_diagonal()) {
      syrk(whole(left).part(tile.rows, {0, depth}), product);
    } else {
      gemm(whole(left).part(tile.rows, {0, depth}), false,
           whole(right).part(tile.columns, {0, depth}), true, product);
    }
    return product;
  }

  /// The columns of a tile, counted within it, that row i needs.
  static Range needed(const Tile& tile, std::size_t i) {
    return {tile.is_diagonal() ? i : 0, tile.columns.size()};
  }

  /// Scores row i of a tile from sums that begin at its first needed column.
  void finish(const Tile& tile, std::size_t i, RowSums<Real> sums, Block<float> out) const {
    const Range columns = needed(tile, i);
    if (!score_row(formula_, sums, min_overlap_, {out.row(i) + columns.first, columns.size()}))
      return;
    for (std::size_t j = columns.first; j < columns.last; ++j) {
      if (out.row(i)[j] != needs_second_look<float>) continue;
      out.row(i)[j] = static_cast<float>(
          RealScorer::exact({static_cast<std::int32_t>(tile.rows.first + i),
                             static_cast<std::int32_t>(tile.columns.first + j)}));
    }
  }

  /// As `finish`, where no cell is missing and only the products differ from pair to pair.
  void finish_complete(const Tile& tile, std::size_t i, const Real* products,
                       Block<float> out) const {
    thread_local std::array<std::vector<Real>, 3> same;
    const Range columns = needed(tile, i);
    same[0].assign(columns.size(), static_cast<Real>(scores_->columns()));
    same[1].assign(columns.size(), sums_[tile.rows.first + i]);
    same[2].assign(columns.size(), squares_[tile.rows.first + i]);
    const std::size_t j = tile.columns.first + columns.first;
    finish(tile, i,
           {same[0].data(), same[1].data(), &sums_[j], same[2].data(), &squares_[j],
            products + columns.first},
           out);
  }

  /// As `exact`, where no cell is missing, from the product of the two changed profiles.
  [[nodiscard]] double exact_complete(Pair rows, double product) const {
    const PairSums<double>& a = rows_[rows.a].sums;
    const PairSums<double>& b = rows_[rows.b].sums;
    const auto value = similarity_of<double>(
        formula_, PairSums<double>{a.count, a.x, b.x, a.xx, b.xx, product}, min_overlap_);
    return value == needs_second_look<double> ? RealScorer::exact(rows) : value;
  }

  std::shared_ptr<const Matrix<double>> scores_;
  int min_overlap_;
  Formula formula_;
  std::vector<RowSummary> rows_;
  std::vector<Real> sums_;
  std::vector<Real> squares_;
};

template <class Real>
class DenseScorer final : public RealScorer<Real> {
 public:
  using RealScorer<Real>::RealScorer;

  void score(const Tile& tile, Block<float> out) const override {
    // In a one-square matrix, the profiles of array-only genes end in zeros.
    const std::size_t depth = std::min(extent(tile.rows), extent(tile.columns));
    const Block<Real> products = this->multiply(values_, values_, tile, depth, 0);
    for (std::size_t i = 0; i < out.rows; ++i) this->finish_complete(tile, i, products.row(i), out);
  }

  [[nodiscard]] double exact(Pair rows) const override {
    const RowSummary& a = this->rows_[rows.a];
    const RowSummary& b = this->rows_[rows.b];
    const std::span<const double> x = this->scores_->row(rows.a);
    const std::span<const double> y = this->scores_->row(rows.b);
    const std::size_t depth = std::min(a.extent, b.extent);
    double product = 0;
#pragma omp simd reduction(+ : product)
    for (std::size_t c = 0; c < depth; ++c) product += (x[c] - a.shift) * (y[c] - b.shift);
    return this->exact_complete(rows, product * a.scale * b.scale);
  }

 private:
  [[nodiscard]] std::size_t extent(Range rows) const {
    std::size_t most = 1;
    for (std::size_t i = rows.first; i < rows.last; ++i)
      most = std::max(most, this->rows_[i].extent);
    return most;
  }

  Matrix<Real> values_ = this->tabulate(std::identity{});
};

template <class Real>
class MaskedScorer final : public RealScorer<Real> {
 public:
  using RealScorer<Real>::RealScorer;

  void score(const Tile& tile, Block<float> out) const override {
    const std::size_t depth = values_.columns();
    const Block<Real> xy = this->multiply(values_, values_, tile, depth, 0);
    const auto [xx, yy] = both_ways(squared_, tile, 1);
    const auto [x, y] =
        this->formula_ == Formula::pearson ? both_ways(values_, tile, 3) : std::pair{xx, yy};
    std::vector<Real> shared(out.columns);
    for (std::size_t i = 0; i < out.rows; ++i) {
      count_shared_columns(tile.rows.first + i, tile.columns, shared);
      const std::size_t j = this->needed(tile, i).first;
      this->finish(
          tile, i,
          {&shared[j], x.row(i) + j, y.row(i) + j, xx.row(i) + j, yy.row(i) + j, xy.row(i) + j},
          out);
    }
  }

 private:
  /// Sums of `table` over shared columns, for the row's profile and for the column's.
  std::pair<Block<Real>, Block<Real>> both_ways(const Matrix<Real>& table, const Tile& tile,
                                                std::size_t slot) const {
    const Block<Real> by_row = this->multiply(table, mask_, tile, table.columns(), slot);
    if (!tile.is_diagonal())
      return {by_row, this->multiply(mask_, table, tile, table.columns(), slot + 1)};
    const Block<Real> by_column = this->scratch(tile, slot + 1);
    for (std::size_t i = 0; i < by_row.rows; ++i) {
      for (std::size_t j = i; j < by_row.columns; ++j) by_column.row(i)[j] = by_row.row(j)[i];
    }
    return {by_row, by_column};
  }

  void count_shared_columns(std::size_t gene, Range others, std::span<Real> shared) const {
    const int measured = static_cast<int>(values_.columns()) - gaps_.ones(gene);
    BitProfiles::Counts both_missing;
    for (std::size_t j = others.first; j < others.last;) {
      gaps_.count_shared(gene, j, both_missing);
      for (const std::size_t last = std::min(round_up(j + 1, BitProfiles::strip), others.last);
           j < last; ++j) {
        shared[j - others.first] =
            static_cast<Real>(measured - gaps_.ones(j) + both_missing[j % BitProfiles::strip]);
      }
    }
  }

  Matrix<Real> values_ = this->tabulate(std::identity{});
  Matrix<Real> squared_ = this->tabulate([](double value) { return value * value; });
  Matrix<Real> mask_ = this->tabulate([](double) { return 1.0; });
  BitProfiles gaps_{*this->scores_, BinaryRule::any_score(), true};
};

class SparseScorer final : public RealScorer<double> {
 public:
  /// No row may be shifted.
  SparseScorer(const ProfileSet& set, Formula formula, std::vector<RowSummary> rows)
      : RealScorer(set, formula, std::move(rows)),
        by_row_(rows_.size()),
        by_column_(divide_up(rows_.size(), strip)) {
    const std::vector<Range> strips = split({0, rows_.size()}, strip);
    for_each_index(strips.size(), [&](std::size_t s) {
      by_column_[s].resize(scores_->columns());
      for (std::size_t i = strips[s].first; i < strips[s].last; ++i) {
        for (std::size_t c = 0; c < rows_[i].extent; ++c) {
          const double value = (*scores_)(i, c) * rows_[i].scale;
          if (value == 0) continue;
          by_row_[i].push_back({c, value});
          by_column_[s][c].push_back({i % strip, value});
        }
      }
    });
  }

  [[nodiscard]] std::size_t side() const override { return strip; }

  void score(const Tile& tile, Block<float> out) const override {
    const auto& columns = by_column_[tile.columns.first / strip];
    std::array<double, strip> products{};
    for (std::size_t i = 0; i < out.rows; ++i) {
      products.fill(0);
      for (const Entry own : by_row_[tile.rows.first + i]) {
        for (const Entry other : columns[own.index])
          products[other.index] += own.value * other.value;
      }
      finish_complete(tile, i, &products[tile.columns.first % strip], out);
    }
  }

  [[nodiscard]] double exact(Pair rows) const override {
    double product = 0;
    for (const Entry own : by_row_[rows.a]) product += own.value * (*scores_)(rows.b, own.index);
    return exact_complete(rows, product * rows_[rows.b].scale);
  }

 private:
  static constexpr std::size_t strip = 1024;

  struct Entry {
    std::size_t index;
    double value;
  };

  std::vector<std::vector<Entry>> by_row_;
  std::vector<std::vector<std::vector<Entry>>> by_column_;  ///< For each strip of rows.
};

template <class Real>
std::unique_ptr<TileScorer> make_gemm_scorer(const ProfileSet& set, Formula formula,
                                             std::vector<RowSummary> rows, bool is_complete) {
  std::unique_ptr<TileScorer> scorer;
  load_cpu_libraries_during([&] {
    if (is_complete) {
      scorer = std::make_unique<DenseScorer<Real>>(set, formula, std::move(rows));
    } else {
      scorer = std::make_unique<MaskedScorer<Real>>(set, formula, std::move(rows));
    }
  });
  return scorer;
}

}  // namespace

std::unique_ptr<TileScorer> make_real_scorer(const ProfileSet& set, Formula formula) {
  const Matrix<double>& scores = *set.scores;
  std::vector<RowSummary> rows(scores.rows());
  for_each_index(rows.size(), [&](std::size_t i) { rows[i] = summarize(scores.row(i), formula); });
  const bool is_complete = std::ranges::all_of(rows, [&](const RowSummary& row) {
    return row.sums.count == static_cast<double>(scores.columns());
  });
  std::size_t nonzero = 0;
  for (const RowSummary& row : rows) nonzero += row.nonzero;
  constexpr std::size_t cells_for_each_entry = 20;  // Where the sparse product overtakes GEMM.
  if (is_complete && nonzero * cells_for_each_entry < scores.size()) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].shift != 0) rows[i] = summarize(scores.row(i), Formula::dot);
    }
    return std::make_unique<SparseScorer>(set, formula, std::move(rows));
  }
  // Single precision holds 1e-5 only for Pearson, whose profiles can be scaled to unit length.
  return formula == Formula::pearson
             ? make_gemm_scorer<float>(set, formula, std::move(rows), is_complete)
             : make_gemm_scorer<double>(set, formula, std::move(rows), is_complete);
}

}  // namespace epiweave::cpu
