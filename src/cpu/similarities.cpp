#include "cpu/similarities.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>

#include "common/parallel.hpp"
#include "cpu/row_kernels.hpp"
#include "cpu/tile_scorer.hpp"

namespace epiweave::cpu {
namespace {

/// Writes the transpose of `from` into `to`; if they are one block, only below the diagonal.
void mirror(Block<float> from, Block<float> to) {
  constexpr std::size_t side = 16;  // One cache line each way.
  for (std::size_t first_j = 0; first_j < from.columns; first_j += side) {
    const std::size_t last_j = std::min(first_j + side, from.columns);
    for (std::size_t first_i = 0; first_i < from.rows; first_i += side) {
      for (std::size_t j = first_j; j < last_j; ++j) {
        const std::size_t last_i = std::min(first_i + side, from.cells == to.cells ? j : from.rows);
        for (std::size_t i = first_i; i < last_i; ++i) to.row(j)[i] = from.row(i)[j];
      }
    }
  }
}

void fill_band(const TileScorer& scorer, const Tile& band, BulkVector<float>& cells) {
  cells.clear();
  cells.resize(band.size());
  const auto block = [&](Range rows, Range columns) {
    return Block<float>{&cells[(rows.first - band.rows.first) * band.columns.size() +
                               columns.first - band.columns.first],
                        rows.size(), columns.size(), band.columns.size()};
  };
  const std::vector<Tile> tiles = tiles_of(band, scorer.side());
  for_each_index(tiles.size(), [&](std::size_t t) {
    const auto [rows, columns] = tiles[t];
    scorer.score(tiles[t], block(rows, columns));
    if (is_mirrored(tiles[t], band)) mirror(block(rows, columns), block(columns, rows));
  });
}

/// A strength that more than `count` of `values` reach, or else 0. Seldom do many more: nearly all
/// of the strongest are the maxima of their groups.
float floor_of_best(std::span<const float> values, std::size_t count, bool by_magnitude) {
  std::vector<float> maxima(4 * count + 1, 0);
  for (std::size_t first = 0; first < values.size(); first += maxima.size()) {
    for (std::size_t j = 0; j < std::min(maxima.size(), values.size() - first); ++j) {
      maxima[j] = std::max(maxima[j], strength_of(values[first + j], by_magnitude));
    }
  }
  const auto place = maxima.begin() + static_cast<std::ptrdiff_t>(count);
  std::ranges::nth_element(maxima, place, std::greater{});
  return *place;
}

class CpuSimilarities final : public Similarities {
 public:
  CpuSimilarities(std::span<const ProfileSet> sets, std::size_t gene_count, Measure measure,
                  BinaryRule rule)
      : sets_(sets.begin(), sets.end()), gene_count_(gene_count) {
    for (const ProfileSet& set : sets) {
      scorers_.push_back(measure.scale == Scale::binary
                             ? make_binary_scorer(set, measure.formula, rule)
                         : measure.scale == Scale::real ? make_real_scorer(set, measure.formula)
                                                        : make_rank_scorer(set));
    }
  }

  void compute(Range rows, std::size_t first_column) override {
    band_ = {rows, {first_column, gene_count_}};
    if (sets_.size() == 1 && sets_[0].genes.size() == gene_count_) {
      return fill_band(*scorers_[0], band_, cells_);
    }
    cells_.assign(band_.size(), undefined<float>);
    BulkVector<float> part_cells;
    for (std::size_t s = 0; s < sets_.size(); ++s) {
      const std::vector<std::int32_t>& genes = sets_[s].genes;
      const Tile part = part_of_band(band_, genes);
      fill_band(*scorers_[s], part, part_cells);
      for_each_index(part.rows.size(), [&](std::size_t i) {
        const std::span<float> out = row(genes[part.rows.first + i] - rows.first);
        for (std::size_t j = 0; j < part.columns.size(); ++j) {
          float& cell = out[genes[part.columns.first + j] - first_column];
          cell = mean_of_defined(cell, part_cells[i * part.columns.size() + j]);
        }
      });
    }
  }

  std::span<const float> cells() override { return cells_; }

  Survey survey(const SurveyPlan& plan) override {
    tbb::enumerable_thread_specific<std::vector<std::uint64_t>> histograms(
        std::size_t{SurveyPlan::bin_count + spare_bins});
    std::vector<PowerSums> by_row(band_.rows.size());
    for_each_index(by_row.size(), [&](std::size_t i) {
      by_row[i] = survey_row(above_diagonal(i), plan, histograms.local());
    });
    Survey survey{.sums = std::accumulate(by_row.begin(), by_row.end(), PowerSums{})};
    for (const auto& histogram : histograms) {
      std::ranges::transform(survey.histogram, histogram, survey.histogram.begin(), std::plus{});
    }
    return survey;
  }

  std::vector<Pair> candidates(float floor) override {
    std::vector<std::vector<Pair>> by_row(band_.rows.size());
    for_each_index(by_row.size(), [&](std::size_t i) {
      const auto gene = static_cast<std::int32_t>(band_.rows.first + i);
      const std::span<const float> cells = above_diagonal(i);
      const auto passes = [floor](float value) { return is_candidate(value, floor); };
      // Few cells pass, and a stretch with none is counted in vectors.
      constexpr std::size_t stretch = 64;
      for (std::size_t first = 0; first < cells.size(); first += stretch) {
        const auto some = cells.subspan(first, std::min(stretch, cells.size() - first));
        int passing = 0;
        for (const float value : some) passing += passes(value) ? 1 : 0;
        for (std::size_t j = 0; passing > 0; ++j) {
          if (!passes(some[j])) continue;
          by_row[i].push_back({gene, gene + 1 + static_cast<std::int32_t>(first + j)});
          --passing;
        }
      }
    });
    std::vector<Pair> pairs;
    for (const auto& found : by_row) pairs.insert(pairs.end(), found.begin(), found.end());
    return pairs;
  }

  Matrix<Neighbor> nearest(std::size_t count, bool by_magnitude) override {
    Matrix<Neighbor> neighbors(band_.rows.size(), count, {});
    for_each_index(neighbors.rows(), [&](std::size_t i) {
      const std::span<const float> similarity = row(i);
      // One of those that reach the floor may be the gene itself.
      const float floor = floor_of_best(similarity, count, by_magnitude);
      std::vector<std::uint64_t> keys;
      keys.reserve(2 * count);
      for (std::size_t j = 0; j < similarity.size(); ++j) {
        if (strength_of(similarity[j], by_magnitude) >= floor) [[unlikely]]
          keys.push_back(nearness(band_.rows.first + i, j, similarity[j], by_magnitude));
      }
      boost::sort::pdqsort_branchless(keys.begin(), keys.end(), std::greater{});
      for (std::size_t n = 0; n < std::min(count, keys.size()) && keys[n] != 0; ++n) {
        const std::int32_t gene = gene_of_nearness(keys[n]);
        neighbors(i, n) = {gene, similarity[gene]};
      }
    });
    return neighbors;
  }

  std::vector<double> rescore(std::size_t set, std::span<const Pair> pairs) override {
    std::vector<double> values(pairs.size());
    for_each_index(pairs.size(),
                   [&](std::size_t i) { values[i] = scorers_[set]->exact(pairs[i]); });
    return values;
  }

 private:
  std::span<float> row(std::size_t i) {
    return std::span(cells_).subspan(i * band_.columns.size(), band_.columns.size());
  }

  std::span<const float> above_diagonal(std::size_t i) {
    return row(i).subspan(band_.rows.first + i + 1 - band_.columns.first);
  }

  std::vector<ProfileSet> sets_;
  std::size_t gene_count_;
  std::vector<std::unique_ptr<TileScorer>> scorers_;
  Tile band_;
  BulkVector<float> cells_;
};

}  // namespace

std::unique_ptr<Similarities> make_similarities(std::span<const ProfileSet> sets,
                                                std::size_t gene_count, Measure measure,
                                                BinaryRule rule) {
  return std::make_unique<CpuSimilarities>(sets, gene_count, measure, rule);
}

}  // namespace epiweave::cpu
