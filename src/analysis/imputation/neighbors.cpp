#include "analysis/imputation/neighbors.hpp"

#include <algorithm>
#include <numeric>

namespace epiweave::imputation {
namespace {

struct Candidate {
  std::int32_t gene;
  double strength;
};

/// Single precision can misorder neighbours at the cut, and the weight is steep near r = 1. There
/// the correlations are computed again in float64.
std::vector<std::vector<Candidate>> refine(Similarities& matrix, const Matrix<Neighbor>& nearest,
                                           std::size_t first_row, std::size_t k) {
  constexpr double twice_the_error = 2e-5;
  constexpr double steep = 0.99;
  std::vector<std::vector<Candidate>> rows(nearest.rows());
  std::vector<Pair> doubtful;
  std::vector<double*> places;
  for (std::size_t i = 0; i < nearest.rows(); ++i) {
    rows[i].reserve(nearest.columns());
    for (const auto [gene, r] : nearest.row(i)) {
      if (gene >= 0) rows[i].push_back({gene, std::abs(r)});
    }
    const bool is_close =
        rows[i].size() > k && rows[i][k - 1].strength - rows[i][k].strength < twice_the_error;
    const double cut = is_close ? rows[i][k].strength : 0;
    for (Candidate& candidate : rows[i]) {
      if (candidate.strength < steep && std::abs(candidate.strength - cut) > 2 * twice_the_error)
        continue;
      doubtful.push_back({static_cast<std::int32_t>(first_row + i), candidate.gene});
      places.push_back(&candidate.strength);
    }
  }
  const std::vector<double> exact = matrix.rescore(0, doubtful);
  for (std::size_t n = 0; n < exact.size(); ++n) *places[n] = std::abs(deviation(exact[n], 0));
  return rows;
}

double weight_of(double r, Weighting weighting) {
  switch (weighting) {
    case Weighting::equal: return 1;
    case Weighting::by_shared_variance: return r * r;
    default: return neighbor_weight(r);
  }
}

/// A matrix's correlations. They are computed once if they fit in one band.
class Correlations {
 public:
  Correlations(Backend& backend, const Problem& problem) : size_(problem.scores->rows()) {
    ProfileSet set{
        problem.scores, std::vector<std::int32_t>(size_),
        problem.min_overlap.value_or(std::min(10, static_cast<int>(problem.scores->columns())))};
    std::iota(set.genes.begin(), set.genes.end(), 0);
    matrix_ = backend.similarities({&set, 1}, size_, pearson, {});
  }

  /// For each row, the `k` rows that correlate best with it and any that tie with the last, nearest
  /// first, with their weights.
  Matrix<Neighbor> neighbors(std::size_t k, Weighting weighting) {
    const bool by_magnitude = weighting == Weighting::by_shared_variance;
    constexpr std::size_t room_for_ties = 8;
    constexpr double tie_window = 1e-9;
    constexpr std::size_t band_cells = std::size_t{1} << 26U;
    k = std::min(k, size_);
    Matrix<Neighbor> found(size_, k + room_for_ties, {});
    for (const Range band : split({0, size_}, round_up(divide_up(band_cells, size_), 256))) {
      if (std::exchange(held_, band) != band) matrix_->compute(band, 0);
      auto rows = refine(*matrix_, matrix_->nearest(found.columns(), by_magnitude), band.first, k);
      for_each_index(band.size(), [&](std::size_t i) {
        std::vector<Candidate>& row = rows[i];
        std::ranges::stable_sort(row, std::greater{}, &Candidate::strength);
        for (std::size_t m = 0; m < row.size() && row[m].strength > tie_window; ++m) {
          if (m >= k && row[m].strength < row[k - 1].strength - tie_window) break;
          found(band.first + i, m) = {row[m].gene,
                                      static_cast<float>(weight_of(row[m].strength, weighting))};
        }
      });
    }
    return found;
  }

 private:
  std::size_t size_;
  std::unique_ptr<Similarities> matrix_;
  Range held_;
};

Neighborhood::Side describe_side(Backend& backend, const Problem& side,
                                 const NeighborOptions& options) {
  Neighborhood::Side result;
  {
    Correlations correlations(backend, side);
    result.neighbors = correlations.neighbors(options.k, options.weighting);
    if (options.predictors > 0)
      result.predictors = correlations.neighbors(options.predictors, Weighting::by_shared_variance);
  }
  const Cells scores = map_cells(std::identity{}, *side.scores);
  result.sums = backend.algebra().weighted_sums(scores, result.neighbors);
  result.means = row_means(scores);
  return result;
}

}  // namespace

Neighborhood estimate_from_neighbors(Backend& backend, const Problem& problem,
                                     const NeighborOptions& options) {
  const auto [rows, columns] = on_both_sides(
      problem, [&](const Problem& side, bool) { return describe_side(backend, side, options); });
  Neighborhood result{rows, columns};
  const Cells& weight = result.estimate.weight =
      map_cells(std::plus{}, rows->sums.weight, transposed(columns->sums.weight));
  const Cells total = map_cells(std::plus{}, rows->sums.total, transposed(columns->sums.total));
  result.estimate.value =
      tabulate(total.rows(), total.columns(), [&](std::size_t i, std::size_t j) -> double {
        if (weight(i, j) > 0) return total(i, j) / weight(i, j);
        return deviation(mean_of_defined(result.rows->means[i], result.columns->means[j]), 0);
      });
  return result;
}

Cells fit_rows_locally(Backend& backend, const Problem& side, const Standardizer& unit,
                       const Cells& guess, const Neighborhood::Side& near) {
  const Cells scores = unit.apply(*side.scores);
  const Cells basis = filled(scores, guess);
  const std::vector<float> means = row_means(basis);
  const Cells centred =
      tabulate(scores.rows(), scores.columns(),
               [&](std::size_t i, std::size_t j) { return scores(i, j) - means[i]; });
  // The neighbours were chosen for how well they fit, so plain least squares trusts them too much.
  constexpr double ridge_share = 1;
  const Cells fitted =
      backend.algebra().local_fits(centred, standardized_rows(basis), near.predictors, ridge_share);
  return tabulate(fitted.rows(), fitted.columns(),
                  [&](std::size_t i, std::size_t j) { return fitted(i, j) + means[i]; });
}

Estimate estimate_by_local_fits(Backend& backend, const Problem& problem, std::size_t k) {
  Neighborhood near =
      estimate_from_neighbors(backend, problem, {.k = default_k(Method::wnn), .predictors = k});
  Estimate estimate = std::move(near.estimate);
  const Standardizer unit(*problem.scores);
  const Cells guess = unit.apply(estimate.value);
  const auto [rows, columns] = on_both_sides(problem, [&](const Problem& side, bool is_transposed) {
    return fit_rows_locally(backend, side, unit, is_transposed ? transposed(guess) : guess,
                            near.side(is_transposed));
  });
  estimate.value = unit.undo(mean_of(*rows, transposed(*columns)));
  return estimate;
}

}  // namespace epiweave::imputation
