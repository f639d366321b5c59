#pragma once

#include "analysis/imputation/problem.hpp"

namespace epiweave::imputation {

enum class Weighting : std::uint8_t {
  by_correlation,  ///< By `neighbor_weight`.
  equal,
  by_shared_variance,  ///< By r^2; negative correlations count too.
};

struct NeighborOptions {
  std::size_t k;
  Weighting weighting = Weighting::by_correlation;
  std::size_t predictors = 0;  ///< How many to find for `fit_rows_locally` on the way.
};

/// The nearest-neighbour estimate, with the parts that other methods build on.
struct Neighborhood {
  struct Side {
    Matrix<Neighbor> neighbors;
    Matrix<Neighbor> predictors;
    WeightedSums sums;
    std::vector<float> means;
  };

  [[nodiscard]] const Side& side(bool is_transposed) const {
    return is_transposed ? *columns : *rows;
  }

  std::shared_ptr<const Side> rows;
  std::shared_ptr<const Side> columns;  ///< Of the transposed matrix.
  Estimate estimate;                    ///< Of every cell, and never NaN.
};

/// `wnn` and `knn`.
Neighborhood estimate_from_neighbors(Backend& backend, const Problem& problem,
                                     const NeighborOptions& options);

/// Regresses each row on its `near.predictors`, whose missing cells `guess` fills. The guess
/// and the result are in standard units.
Cells fit_rows_locally(Backend& backend, const Problem& side, const Standardizer& unit,
                       const Cells& guess, const Neighborhood::Side& near);

/// `lls`: local least squares (Kim et al. 2005) with a ridge, from both sides.
Estimate estimate_by_local_fits(Backend& backend, const Problem& problem, std::size_t k);

}  // namespace epiweave::imputation
