// Y = X W' + noise, where a prior on each column of W prunes the components that the data do not
// support. Products with Y run on the device, and the small square matrices stay on the host.
#include <Eigen/Dense>

#include "analysis/imputation/methods.hpp"
#include "analysis/imputation/neighbors.hpp"

namespace epiweave::imputation {
namespace {

using Small = Eigen::MatrixXd;
using SmallCells = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Small inverse(const Small& positive) {
  return positive.llt().solve(Small::Identity(positive.rows(), positive.cols()));
}

class Factorization {
 public:
  /// `start` is `scores` with a first guess in its missing cells.
  Factorization(Algebra& algebra, const Problem& problem, const Cells& scores, Cells start,
                std::size_t rank)
      : algebra_(algebra),
        rank_(rank),
        rows_(static_cast<double>(scores.rows())),
        columns_(static_cast<double>(scores.columns())),
        measured_(algebra.upload(zero_filled(scores))),
        mask_(algebra.upload(mask_of(scores))),
        data_(algebra.upload(std::move(start))),
        fit_(algebra.upload(Cells(scores.rows(), scores.columns(), 0))),
        x_{algebra.upload(Cells(scores.rows(), rank, 0)),
           algebra.upload(Cells(scores.rows(), rank, 0))},
        w_{algebra.upload(Cells(scores.columns(), rank, 0)),
           algebra.upload(tabulate(
               scores.columns(), rank,
               [&](std::size_t j, std::size_t c) {
                 return static_cast<double>(scramble(problem.columns.keys[j] + c) % 2001) / 1000 -
                        1;
               }))},
        count_(algebra.dot(*mask_, *mask_)),
        share_(count_ / (rows_ * columns_)) {}

  Cells run() {
    start_at_principal_axes();
    const auto rank = static_cast<Eigen::Index>(rank_);
    const Small identity = Small::Identity(rank, rank);
    Small ww = gram(w_);
    Small w_spread =
        Small::Zero(rank, rank);  // Posterior covariances, summed over measured cells of a row.
    double precision = count_ / (refit() + least_noise * count_);
    constexpr int most_steps = 40;
    for (int step = 0; step < most_steps; ++step) {
      const Eigen::VectorXd relevance =
          columns_ / (ww.diagonal() + w_spread.diagonal() / share_).array().max(1e-12);
      const Small x_spread =
          rows_ * share_ * inverse(identity + precision * (share_ * ww + w_spread));
      algebra_.multiply(*data_, *w_.value, Product::plain, *x_.raw);
      turn(x_, inverse(identity / precision + ww + w_spread));
      const Small xx = gram(x_);

      const Small prior = relevance.asDiagonal();
      w_spread = columns_ * share_ * inverse(prior + precision * (share_ * xx + x_spread));
      algebra_.multiply(*data_, *x_.value, Product::first_transposed, *w_.raw);
      turn(w_, inverse(prior / precision + xx + x_spread));
      ww = gram(w_);

      const double doubt =
          x_spread.cwiseProduct(ww + w_spread / share_).sum() + w_spread.cwiseProduct(xx).sum();
      precision = count_ / (refit() + doubt + least_noise * count_);
    }
    return fit_->download();
  }

 private:
  static constexpr double least_noise = 1e-4;

  /// A tall factor, and the product that it is made from.
  struct Factor {
    OnDevice raw;
    OnDevice value;
  };

  Small gram(const DeviceMatrix& tall) {
    const OnDevice product = algebra_.upload(Cells(rank_, rank_, 0));
    algebra_.multiply(tall, tall, Product::first_transposed, *product);
    const auto size = static_cast<Eigen::Index>(rank_);
    return Eigen::Map<const SmallCells>(product->download().cells().data(), size, size)
        .cast<double>();
  }
  Small gram(const Factor& factor) { return gram(*factor.value); }

  void turn(Factor& factor, const Small& by) {
    Cells cells(rank_, rank_);
    Eigen::Map<SmallCells>(cells.cells().data(), by.rows(), by.cols()) = by.cast<float>();
    algebra_.multiply(*factor.raw, *algebra_.upload(std::move(cells)), Product::plain,
                      *factor.value);
  }

  /// Subspace iteration. The variational steps would take hundreds of rounds to find these axes.
  void start_at_principal_axes() {
    constexpr int rounds = 6;
    for (int round = 0; round < rounds; ++round) {
      algebra_.multiply(*data_, *w_.value, Product::plain, *x_.raw);
      orthogonalize(x_, rows_);
      algebra_.multiply(*data_, *x_.value, Product::first_transposed, *w_.raw);
      if (round + 1 < rounds) orthogonalize(w_, 1);
    }
    const auto rank = static_cast<Eigen::Index>(rank_);
    turn(w_, Small::Identity(rank, rank) / rows_);
  }

  /// Turns a factor to its principal axes, and gives each the squared length `length`.
  void orthogonalize(Factor& factor, double length) {
    const Eigen::SelfAdjointEigenSolver<Small> axes(gram(*factor.raw) / length);
    const double least = 1e-6 * axes.eigenvalues().maxCoeff() + 1e-20;
    turn(factor,
         axes.eigenvectors() * axes.eigenvalues().array().max(least).rsqrt().matrix().asDiagonal());
  }

  /// Puts the fit into the missing cells of the data. Returns the squared error on the others.
  double refit() {
    algebra_.multiply(*x_.value, *w_.value, Product::second_transposed, *fit_);
    algebra_.combine(-1, *fit_, mask_.get(), 1, *measured_, *data_);
    const double error = algebra_.dot(*data_, *data_);
    algebra_.combine(1, *fit_, nullptr, 1, *data_, *data_);
    return error;
  }

  Algebra& algebra_;
  std::size_t rank_;
  double rows_;
  double columns_;
  OnDevice measured_;
  OnDevice mask_;
  OnDevice data_;
  OnDevice fit_;
  Factor x_;
  Factor w_;
  double count_;
  double share_;  ///< Of the cells that are measured.
};

}  // namespace

Estimate estimate_by_bpca(Backend& backend, const Problem& problem, std::size_t components) {
  Estimate estimate = estimate_from_neighbors(backend, problem, {default_k(Method::wnn)}).estimate;
  const Standardizer unit(*problem.scores);
  const Cells scores = unit.apply(*problem.scores);
  const Cells start = filled(scores, unit.apply(estimate.value));

  // One noise level serves all cells only once the strong genes are scaled down.
  const auto spreads = [](const Cells& cells) {
    std::vector<float> spread =
        row_means(map_cells([](float value) { return value * value; }, cells));
    for (float& value : spread) value = std::pow(value + 0.01F, 0.25F);
    return spread;
  };
  const std::vector<float> by_row = spreads(start);
  const std::vector<float> by_column = spreads(transposed(start));
  const Cells scale = tabulate(start.rows(), start.columns(), [&](std::size_t i, std::size_t j) {
    return by_row[i] * by_column[j];
  });

  const std::size_t rank =
      std::clamp<std::size_t>(std::min(start.rows(), start.columns()) / 2, 1, components);
  Cells fit = Factorization(backend.algebra(), problem, map_cells(std::divides{}, scores, scale),
                            map_cells(std::divides{}, start, scale), rank)
                  .run();
  fit = map_cells(std::multiplies{}, fit, scale);
  estimate.value = unit.undo(problem.is_symmetric ? mean_of(fit, transposed(fit)) : fit);
  return estimate;
}

}  // namespace epiweave::imputation
