#include "epiweave/imputation.hpp"

#include "contract/contract.hpp"
#include "epiweave/simulation.hpp"
#include "reference/reference.hpp"
#include "reference/samples.hpp"

namespace epiweave::contract {
namespace {

Matrix<float> random_cells(std::size_t rows, std::size_t columns, unsigned seed,
                           double missing_share = 0) {
  Matrix<float> cells(rows, columns);
  std::ranges::transform(samples::screen({rows, columns, missing_share}, seed)->scores.cells(),
                         cells.cells().begin(),
                         [](double score) { return static_cast<float>(score); });
  return cells;
}

TEST(Algebra, MultipliesInEveryForm) {
  Algebra& algebra = backend().algebra();
  for (const auto& [rows, depth, columns] :
       {std::array<std::size_t, 3>{1, 1, 1}, {7, 33, 5}, {sized(600U, 20U), 9, sized(790U, 31U)}}) {
    const Matrix<float> a = random_cells(rows, depth, 1);
    const Matrix<float> b = random_cells(depth, columns, 2);
    for (const Product form :
         {Product::plain, Product::first_transposed, Product::second_transposed}) {
      const auto out = algebra.upload(Matrix<float>(rows, columns, undefined<float>));
      algebra.multiply(*algebra.upload(form == Product::first_transposed ? transposed(a) : a),
                       *algebra.upload(form == Product::second_transposed ? transposed(b) : b),
                       form, *out);
      const Matrix<float> found = out->download();
      for (std::size_t cell = 0; cell < found.size(); ++cell) {
        double expected = 0;
        for (std::size_t p = 0; p < depth; ++p)
          expected += double{a(cell / columns, p)} * b(p, cell % columns);
        ASSERT_NEAR(found.cells()[cell], expected, 1e-3);
      }
    }
  }
}

TEST(Algebra, CombinesInPlaceAndSums) {
  Algebra& algebra = backend().algebra();
  const Matrix<float> a = random_cells(9, 37, 1);
  const Matrix<float> b = random_cells(9, 37, 2);
  const auto x = algebra.upload(a);
  const auto y = algebra.upload(b);
  algebra.combine(2, *x, y.get(), -1, *x, *x);
  algebra.combine(3, *y, nullptr, 1, *x, *x);
  const Matrix<float> found = x->download();
  double dot = 0;
  for (std::size_t cell = 0; cell < a.size(); ++cell) {
    ASSERT_NEAR(found.cells()[cell],
                2 * a.cells()[cell] * b.cells()[cell] - a.cells()[cell] + 3 * b.cells()[cell],
                1e-4);
    dot += double{found.cells()[cell]} * b.cells()[cell];
  }
  EXPECT_NEAR(algebra.dot(*x, *y), dot, 1e-8);
}

TEST(Algebra, LocalFitsSolveTheirNormalEquations) {
  constexpr std::size_t columns = 90;
  const std::array<std::size_t, 4> counts{0, 1, 9, 70};
  const Matrix<float> basis = random_cells(80, columns, 3);
  const Matrix<float> targets = random_cells(counts.size(), columns, 4, 0.3);
  Matrix<Neighbor> neighbors(counts.size(), 72, {});
  for (std::size_t i = 0; i < counts.size(); ++i) {
    for (std::size_t n = 0; n < counts.at(i); ++n)
      neighbors(i, n) = {static_cast<std::int32_t>((3 * n + i) % 80),
                         static_cast<float>(1 + n % 3)};
  }
  const Matrix<float> found = backend().algebra().local_fits(targets, basis, neighbors, 0.1);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const std::size_t k = counts.at(i);
    const auto term = [&](std::size_t n, std::size_t c) -> double {
      return neighbors(i, n).value * basis(neighbors(i, n).gene, c);
    };
    std::vector normal(k, std::vector<double>(k));
    std::vector<double> right(k);
    double trace = 0;
    for (std::size_t c = 0; c < columns; ++c) {
      for (std::size_t a = 0; a < k && !std::isnan(targets(i, c)); ++a) {
        for (std::size_t b = 0; b < k; ++b) normal[a][b] += term(a, c) * term(b, c);
        right[a] += term(a, c) * targets(i, c);
        trace += term(a, c) * term(a, c);
      }
    }
    for (std::size_t a = 0; a < k; ++a) normal[a][a] += 0.1 * trace / static_cast<double>(k);
    const std::vector<double> coefficients = reference::solve(normal, right);
    for (std::size_t c = 0; c < columns; ++c) {
      double expected = 0;
      for (std::size_t a = 0; a < k; ++a) expected += coefficients[a] * term(a, c);
      ASSERT_NEAR(found(i, c), expected, 1e-3) << i;
    }
  }
}

TEST(Imputation, WnnMatchesItsDefinition) {
  Progress quiet;
  const Screen symmetric = simulate({Preset::emap, 40, 1}).screen;
  for (const Screen& screen : {symmetric, *samples::screen({33, 45, 0.25}, 2)}) {
    const Imputation found = impute(backend(), screen, {.k = 6}, quiet);
    std::size_t checked = 0;
    for (std::size_t i = 0; i < screen.rows.size(); ++i) {
      for (std::size_t j = i % 3; j < screen.columns.size(); j += 3) {
        if (found.imputed(i, j) == 0 || found.weight(i, j) == 0) continue;
        const auto [score, weight] = reference::wnn(screen.scores, i, j, 6, 10);
        ASSERT_NEAR(found.screen.scores(i, j), score, 1e-3);
        ASSERT_NEAR(found.weight(i, j), weight, 1e-3 * weight);
        ++checked;
      }
    }
    EXPECT_GT(checked, 100);
  }
}

TEST(Imputation, EveryMethodAgreesWithTheCpu) {
  Progress quiet;
  const Screen screen = simulate({Preset::emap, sized(150U, 32U), 2}).screen;
  for (const Method method :
       {Method::knn, Method::lls, Method::bpca, Method::regression, Method::kernel}) {
    const ImputeOptions options{.method = method, .k = 4};
    const Matrix<double> found = impute(backend(), screen, options, quiet).screen.scores;
    const Matrix<double> expected =
        impute(*make_cpu_backend(), screen, options, quiet).screen.scores;
    // `kernel` feeds one iterative solution into the next.
    const double tolerance = method == Method::kernel ? 0.05 : 1e-2;
    for (std::size_t i = 0; i < found.rows(); ++i) {
      for (std::size_t j = 0; j < i; ++j)
        ASSERT_NEAR(found(i, j), expected(i, j), tolerance) << name_of(method);
    }
  }
}

}  // namespace
}  // namespace epiweave::contract
