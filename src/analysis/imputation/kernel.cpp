#include "analysis/imputation/blend.hpp"
#include "analysis/imputation/methods.hpp"
#include "analysis/imputation/pair_process.hpp"

namespace epiweave::imputation {
namespace {

/// What is learnt from each matrix. The search starts here, and moves by factors.
struct Shape {
  float noise = 0.4F;
  float breadth = 0.3F;  ///< How much weakly correlated genes count, against near twins.
  float signs = 1;       ///< The weight of comparing negative and positive scores separately.
  float batches = 0.2F;  ///< The weight of having been measured against the same genes.
};

/// How alike the rows of a completed matrix are, in several senses.
struct Likeness {
  Cells damped;  ///< Correlation, with the largest scores reined in.
  Cells negative;
  Cells positive;
  Cells coverage;  ///< Correlation of the patterns of missing cells, which betrays batches.
  std::vector<float> spread;
};

Cells correlations(Algebra& algebra, const Cells& cells) {
  const OnDevice unit_rows = algebra.upload(standardized_rows(cells));
  const OnDevice product = algebra.upload(Cells(cells.rows(), cells.rows(), 0));
  algebra.multiply(*unit_rows, *unit_rows, Product::second_transposed, *product);
  return product->download();
}

Likeness likeness_of(Algebra& algebra, const Cells& scores, const Cells& guess) {
  const Cells complete = filled(scores, guess);
  const auto of = [&](const auto& function) {
    return correlations(algebra, map_cells(function, complete));
  };
  return {of([](float x) { return x / std::sqrt(1 + std::abs(x) / 2); }),
          of([](float x) { return std::min(x, 0.0F); }),
          of([](float x) { return std::max(x, 0.0F); }), correlations(algebra, mask_of(scores)),
          row_spreads(complete, row_means(complete))};
}

/// Sums and products of correlation matrices, so that it is positive semidefinite for any shape.
Cells kernel_of(const Likeness& like, const Shape& shape) {
  const float b = shape.breadth;
  const auto curve = [b](float r) {
    return (b * b / 4 + r * (b / 2 + r * (0.5F + r))) / (b * b / 4 + b / 2 + 1.5F);
  };
  return tabulate(like.spread.size(), like.spread.size(), [&](std::size_t i, std::size_t j) {
    const float r = like.damped(i, j);
    const float by_sign = (2 * curve(like.negative(i, j)) + curve(like.positive(i, j))) / 3;
    const float profile = (curve(r) + shape.signs * by_sign) / (1 + shape.signs);
    const float batch = shape.batches * like.coverage(i, j) * (0.25F + r) / 2;
    return 1.7F * (profile + batch) * like.spread[i] * like.spread[j];
  });
}

/// The processes that can be fitted to one problem, given a first guess at its missing cells.
class Processes {
 public:
  Processes(Algebra& algebra, const Problem& problem, const Standardizer& unit, const Cells& guess)
      : algebra_(algebra), scores_(unit.apply(*problem.scores)) {
    std::tie(rows, columns) = on_both_sides(problem, [&](const Problem&, bool is_transposed) {
      return is_transposed ? likeness_of(algebra, transposed(scores_), transposed(guess))
                           : likeness_of(algebra, scores_, guess);
    });
    size_ = tabulate(scores_.rows(), scores_.columns(), [&](std::size_t i, std::size_t j) {
      return rows->spread[i] * columns->spread[j];
    });
  }

  [[nodiscard]] Cells pairs(const Shape& shape, OnDevice* weights) const {
    return fit(scores_, shape, weights);
  }

  /// Lets a cell vary more where its neighbours' scores are large, as real scores do.
  [[nodiscard]] Cells modulated(const Shape& shape, const Cells& neighbors,
                                OnDevice* weights) const {
    const Cells gain =
        map_cells([](float near, float size) { return std::sqrt((1 + std::abs(near) / size) / 2); },
                  neighbors, size_);
    return map_cells(std::multiplies{}, gain,
                     fit(map_cells(std::divides{}, scores_, gain), shape, weights));
  }

  /// Completes each gene's profile by itself, from the likeness of the genes it was tested against.
  [[nodiscard]] Cells profiles(Shape shape, bool is_transposed) const {
    const Likeness& like = is_transposed ? *rows : *columns;
    const Cells scores = is_transposed ? transposed(scores_) : scores_;
    shape.breadth *= 4;
    const Cells noise = tabulate(scores.rows(), scores.columns(), [&](std::size_t, std::size_t j) {
      return shape.noise * like.spread[j] * like.spread[j];
    });
    return posterior_mean(algebra_, {}, kernel_of(like, shape), scores, noise);
  }

  std::shared_ptr<const Likeness> rows;
  std::shared_ptr<const Likeness> columns;

 private:
  [[nodiscard]] Cells fit(const Cells& scores, const Shape& shape, OnDevice* weights) const {
    const Cells by_rows = kernel_of(*rows, shape);
    return posterior_mean(algebra_, by_rows, rows == columns ? by_rows : kernel_of(*columns, shape),
                          scores, map_cells([&](float size) { return shape.noise * size; }, size_),
                          weights);
  }

  Algebra& algebra_;
  Cells scores_;
  Cells size_;  ///< The product of the two genes' spreads.
};

/// One inner fold, on which shapes are tried.
class Trial {
 public:
  Trial(Backend& backend, const Problem& problem, const Problem& part, const Standardizer& unit,
        std::size_t k, std::span<const Pair> fold)
      : processes_(backend.algebra(), part, unit,
                   unit.apply(estimate_from_neighbors(backend, part, {k}).estimate.value)),
        fold_(fold),
        answers_(unit.apply(*problem.scores)) {}

  /// Between absolute and squared error, so that a few huge scores do not choose the shape.
  double error_of(const Shape& shape) {
    const Cells guess = processes_.pairs(shape, &weights_);
    double error = 0;
    for (const auto [i, j] : fold_) error += std::pow(std::abs(guess(i, j) - answers_(i, j)), 1.5);
    return error;
  }

 private:
  Processes processes_;
  std::span<const Pair> fold_;
  Cells answers_;
  OnDevice weights_;
};

/// Tries each number of the shape higher, then lower, and follows what helps.
Shape learn_shape(Backend& backend, const Problem& problem, const Standardizer& unit, std::size_t k,
                  std::span<const std::vector<Pair>> folds) {
  constexpr std::size_t enough_pairs = 16'000;
  std::vector<Trial> trials;
  for (std::size_t f = 0, pairs = 0; f < folds.size() && pairs < enough_pairs;
       pairs += folds[f++].size()) {
    trials.emplace_back(backend, problem, problem.without(folds[f]), unit, k, folds[f]);
  }
  const auto error_of = [&](const Shape& shape) {
    double error = 0;
    for (Trial& trial : trials) error += trial.error_of(shape);
    return error;
  };
  Shape best;
  double least_error = error_of(best);
  const auto follow = [&](float Shape::* number, float factor) {
    constexpr int most_moves = 3;
    constexpr double worth_a_move = 0.9995;
    int moves = 0;
    for (; moves < most_moves; ++moves) {
      Shape moved = best;
      moved.*number *= factor;
      const double error = error_of(moved);
      if (!(error < worth_a_move * least_error)) break;
      best = moved;
      least_error = error;
    }
    return moves > 0;
  };
  constexpr float factor = 2.5;
  for (const auto number : {&Shape::noise, &Shape::breadth, &Shape::batches, &Shape::signs}) {
    if (!follow(number, factor)) follow(number, 1 / factor);
  }
  return best;
}

}  // namespace

Estimate estimate_by_kernel(Backend& backend, const Problem& problem, std::size_t k,
                            std::uint64_t seed, Progress& progress) {
  const Standardizer unit(*problem.scores);
  const std::vector<std::vector<Pair>> folds = inner_folds(problem, seed);
  const Shape shape = learn_shape(backend, problem, unit, k, folds);

  const auto describe = [&](const Problem& part, Features& features) {
    const auto add = [&](const Cells& cells) {
      features.add([&](std::size_t i, std::size_t j) { return cells(i, j); });
    };
    const Neighborhood near =
        estimate_from_neighbors(backend, part, {.k = k, .predictors = default_k(Method::lls)});
    const Cells from_neighbors = unit.apply(near.estimate.value);
    // Each fold starts from nothing: another fold's solution has seen this fold's answers.
    OnDevice start;
    const Cells first =
        Processes(backend.algebra(), part, unit, from_neighbors).pairs(shape, &start);
    const Processes again(backend.algebra(), part, unit, mean_of(first, from_neighbors));
    const Cells second = again.modulated(shape, from_neighbors, &start);
    add(mean_of(first, second));
    add(map_cells(std::minus{}, second, first));

    features.add_sides(part, [&](const Problem&, bool is_transposed) {
      return again.profiles(shape, is_transposed);
    });
    features.add_sides(part, [&](const Problem& side, bool is_transposed) {
      return fit_rows_locally(backend, side, unit, is_transposed ? transposed(first) : first,
                              near.side(is_transposed));
    });
    features.add_both(*again.rows, *again.columns,
                      [](const Likeness& like, std::size_t gene, std::size_t) {
                        return std::log(like.spread[gene]);
                      });
    if (part.is_symmetric) {
      // Genes with like profiles tend to be in one complex, and then to alleviate each other.
      for (const auto sense :
           {&Likeness::damped, &Likeness::negative, &Likeness::positive, &Likeness::coverage}) {
        add((*again.rows).*sense);
      }
    }
    add_neighbor_features(backend, part, unit, near, features);
  };
  return estimate_by_blending(problem, unit, folds, Blend::gated, describe, progress);
}

}  // namespace epiweave::imputation
