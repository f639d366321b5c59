#include "cpu/algebra.hpp"

#include <Eigen/IterativeLinearSolvers>
#include <numeric>

#include "common/parallel.hpp"
#include "cpu/blas.hpp"
#include "cpu/row_kernels.hpp"

namespace epiweave::cpu {
namespace {

struct HostMatrix final : DeviceMatrix {
  explicit HostMatrix(Matrix<float> given) : values(std::move(given)) {}
  [[nodiscard]] Matrix<float> download() const override { return values; }

  Matrix<float> values;
};

const Matrix<float>& values_of(const DeviceMatrix& matrix) {
  return dynamic_cast<const HostMatrix&>(matrix).values;
}

Matrix<float>& values_of(DeviceMatrix& matrix) {
  return dynamic_cast<HostMatrix&>(matrix).values;
}

/// Cuts `count` into nearly equal parts. They do not depend on the threads, so neither does
/// rounding.
std::vector<Range> even_parts(std::size_t count, std::size_t longest) {
  return split({0, count}, round_up(divide_up(count, divide_up(count, longest)), 16));
}

void fit_row(std::span<const float> target, const Matrix<float>& basis,
             std::span<const Neighbor> neighbors, double ridge_share, std::span<float> fitted) {
  std::ranges::fill(fitted, 0);
  const std::size_t k = std::ranges::find(neighbors, -1, &Neighbor::gene) - neighbors.begin();
  std::vector<std::uint32_t> measured(target.size());
  std::iota(measured.begin(), measured.end(), 0);
  std::erase_if(measured, [target](std::uint32_t c) { return std::isnan(target[c]); });
  if (k == 0 || measured.empty()) return;
  // With the target as a last row, one product gives both sides of the normal equations.
  Matrix<float> design(k + 1, measured.size());
  for (std::size_t a = 0; a <= k; ++a) {
    const float scale = a < k ? neighbors[a].value : 1;
    const std::span<const float> row = a < k ? basis.row(neighbors[a].gene) : target;
    std::ranges::transform(measured, design.row(a).begin(),
                           [row, scale](std::uint32_t c) { return scale * row[c]; });
  }
  Matrix<float> gram(k + 1, k + 1, 0);
  syrk(whole(std::as_const(design)), whole(gram));
  const auto size = static_cast<Eigen::Index>(k);
  const Eigen::Map<const Eigen::MatrixXf> lower(gram.cells().data(), size + 1, size + 1);
  Eigen::MatrixXf normal = lower.topLeftCorner(size, size).selfadjointView<Eigen::Lower>();
  normal.diagonal().array() += static_cast<float>(ridge_term(normal.trace(), k, ridge_share));
  // The ridge bunches the eigenvalues, so a dozen steps do what would take a factorisation.
  Eigen::ConjugateGradient<Eigen::MatrixXf, Eigen::Lower | Eigen::Upper> solver;
  solver.setTolerance(1e-6F).compute(normal);
  const Eigen::VectorXf coefficients = solver.solve(lower.row(size).head(size).transpose().eval());
  for (Eigen::Index a = 0; a < size; ++a) {
    combine_row(coefficients[a] * neighbors[a].value, basis.row(neighbors[a].gene).data(), nullptr,
                1, fitted.data(), fitted);
  }
}

class CpuAlgebra final : public Algebra {
 public:
  std::unique_ptr<DeviceMatrix> upload(Matrix<float> values) override {
    return std::make_unique<HostMatrix>(std::move(values));
  }

  void multiply(const DeviceMatrix& a, const DeviceMatrix& b, Product form,
                DeviceMatrix& out) override {
    const Block<const float> left = whole(values_of(a));
    const Block<const float> right = whole(values_of(b));
    const Block<float> product = whole(values_of(out));
    const bool flip_left = form == Product::first_transposed;
    const bool flip_right = form == Product::second_transposed;
    const Range depth{0, flip_left ? left.rows : left.columns};
    const std::size_t side = product.rows > 512 ? 384 : 256;
    const std::vector<Range> row_parts = even_parts(product.rows, side);
    const std::vector<Range> column_parts = even_parts(product.columns, 2 * side);
    for_each_index(row_parts.size() * column_parts.size(), [&](std::size_t t) {
      const Range rows = row_parts[t % row_parts.size()];
      const Range columns = column_parts[t / row_parts.size()];
      gemm(flip_left ? left.part(depth, rows) : left.part(rows, depth), flip_left,
           flip_right ? right.part(columns, depth) : right.part(depth, columns), flip_right,
           product.part(rows, columns));
    });
  }

  void combine(float alpha, const DeviceMatrix& a, const DeviceMatrix* b, float beta,
               const DeviceMatrix& c, DeviceMatrix& out) override {
    Matrix<float>& result = values_of(out);
    for_each_index(result.rows(), [&](std::size_t i) {
      combine_row(alpha, values_of(a).row(i).data(),
                  b == nullptr ? nullptr : values_of(*b).row(i).data(), beta,
                  values_of(c).row(i).data(), result.row(i));
    });
  }

  double dot(const DeviceMatrix& a, const DeviceMatrix& b) override {
    const Matrix<float>& x = values_of(a);
    const Matrix<float>& y = values_of(b);
    std::vector<double> by_row(x.rows());
    for_each_index(x.rows(), [&](std::size_t i) { by_row[i] = dot_rows(x.row(i), y.row(i)); });
    return std::accumulate(by_row.begin(), by_row.end(), 0.0);
  }

  WeightedSums weighted_sums(const Matrix<float>& values,
                             const Matrix<Neighbor>& weights) override {
    WeightedSums sums{{values.rows(), values.columns()}, {values.rows(), values.columns()}};
    // Every row reads many others, so a strip of columns is finished while it is in the cache.
    const std::vector<Range> strips = split({0, values.columns()}, 256);
    const std::vector<Range> blocks = split({0, values.rows()}, 256);
    for_each_index(strips.size() * blocks.size(), [&](std::size_t t) {
      const Range strip = strips[t / blocks.size()];
      const Range block = blocks[t % blocks.size()];
      for (std::size_t i = block.first; i < block.last; ++i) {
        sum_neighbors(&values(0, strip.first), values.columns(), weights.row(i),
                      {&sums.total(i, strip.first), strip.size()}, &sums.weight(i, strip.first));
      }
    });
    return sums;
  }

  Matrix<float> local_fits(const Matrix<float>& targets, const Matrix<float>& basis,
                           const Matrix<Neighbor>& neighbors, double ridge_share) override {
    Matrix<float> fitted(targets.rows(), targets.columns());
    for_each_index(targets.rows(), [&](std::size_t i) {
      fit_row(targets.row(i), basis, neighbors.row(i), ridge_share, fitted.row(i));
    });
    return fitted;
  }
};

}  // namespace

std::unique_ptr<Algebra> make_algebra() {
  return std::make_unique<CpuAlgebra>();
}

}  // namespace epiweave::cpu
