#include "analysis/imputation/pair_process.hpp"

namespace epiweave::imputation {

Cells posterior_mean(Algebra& algebra, const Cells& rows, const Cells& columns, const Cells& scores,
                     const Cells& noise, OnDevice* weights) {
  // Predictions stop improving long before the system is solved. But rounding can move an early
  // stop by a step, and a small matrix has too few cells to average that out.
  const bool is_small = scores.size() <= std::size_t{200} * 200;
  const double tolerance = is_small ? 1e-4 : 0.02;
  const int most_steps = is_small ? 300 : 60;
  const auto zeros = [&] { return algebra.upload(Cells(scores.rows(), scores.columns(), 0)); };
  const OnDevice left = rows.size() > 0 ? algebra.upload(rows) : nullptr;
  const OnDevice right = algebra.upload(columns);
  const OnDevice variance = algebra.upload(noise);
  const OnDevice mask = algebra.upload(mask_of(scores));
  const OnDevice preconditioner =
      algebra.upload(tabulate(scores.rows(), scores.columns(), [&](std::size_t i, std::size_t j) {
        return 1 / ((left ? rows(i, i) : 1) * columns(j, j) + noise(i, j));
      }));
  const OnDevice residual = algebra.upload(zero_filled(scores));
  const OnDevice mean = zeros();
  const OnDevice scaled = zeros();
  const OnDevice spread = zeros();  // The covariance applied to a direction.
  const OnDevice change = zeros();  // The same on measured cells, with the noise.
  OnDevice direction = zeros();
  OnDevice solution = zeros();

  const auto apply = [&] {
    if (left) algebra.multiply(*left, *direction, Product::plain, *change);
    algebra.multiply(left ? *change : *direction, *right, Product::plain, *spread);
    algebra.combine(1, *spread, mask.get(), 0, *spread, *change);
    algebra.combine(1, *direction, variance.get(), 1, *change, *change);
  };
  /// Goes as far along the direction as helps.
  const auto advance = [&] {
    apply();
    const double curvature = algebra.dot(*direction, *change);
    const auto step =
        static_cast<float>(curvature > 0 ? algebra.dot(*direction, *residual) / curvature : 0);
    algebra.combine(step, *direction, nullptr, 1, *solution, *solution);
    algebra.combine(step, *spread, nullptr, 1, *mean, *mean);
    algebra.combine(-step, *change, nullptr, 1, *residual, *residual);
  };
  const auto precondition = [&] {
    algebra.combine(1, *residual, preconditioner.get(), 0, *residual, *scaled);
    return algebra.dot(*residual, *scaled);
  };

  const double goal = tolerance * tolerance * precondition();
  if (weights != nullptr && *weights) {
    algebra.combine(1, **weights, mask.get(), 0, *mask, *direction);
    advance();
  }
  double previous = 0;
  for (int step = 0; step < most_steps; ++step) {
    const double left_over = precondition();
    if (left_over <= goal) break;
    algebra.combine(1, *scaled, nullptr, static_cast<float>(step == 0 ? 0 : left_over / previous),
                    *direction, *direction);
    advance();
    previous = left_over;
  }
  if (weights != nullptr) *weights = std::move(solution);
  return mean->download();
}

}  // namespace epiweave::imputation
