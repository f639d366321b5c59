#pragma once

#include <cstdint>
#include <memory>

#include "epiweave/formulas/neighbors.hpp"
#include "epiweave/matrix.hpp"

namespace epiweave {

/// A single-precision matrix that stays on the device that made it. It is never empty.
class DeviceMatrix {
 public:
  virtual ~DeviceMatrix() = default;

  [[nodiscard]] virtual Matrix<float> download() const = 0;
};

/// Which factor of a product is transposed.
enum class Product : std::uint8_t { plain, first_transposed, second_transposed };

struct WeightedSums {
  Matrix<float> total;
  Matrix<float> weight;
};

/// The dense operations of a backend, from which the imputers are built.
class Algebra {
 public:
  virtual ~Algebra() = default;

  virtual std::unique_ptr<DeviceMatrix> upload(Matrix<float> values) = 0;

  /// `out` has the product's shape, and is neither factor.
  virtual void multiply(const DeviceMatrix& a, const DeviceMatrix& b, Product form,
                        DeviceMatrix& out) = 0;

  /// out = alpha * a * b + beta * c, cell by cell. A null `b` is all ones. `out` may be an input.
  virtual void combine(float alpha, const DeviceMatrix& a, const DeviceMatrix* b, float beta,
                       const DeviceMatrix& c, DeviceMatrix& out) = 0;

  /// The sum of the products of the cells, in float64.
  virtual double dot(const DeviceMatrix& a, const DeviceMatrix& b) = 0;

  /// For each cell (i, j), sums over the neighbours i' of i for which `values(i', j)` is not NaN:
  /// of weight times value, and of weight.
  virtual WeightedSums weighted_sums(const Matrix<float>& values,
                                     const Matrix<Neighbor>& weights) = 0;

  /// Regresses the measured cells of each row of `targets` on its neighbours' rows of `basis`, each
  /// times the neighbour's value, with the `ridge_term` for `ridge_share`. Returns the fitted rows,
  /// whole.
  virtual Matrix<float> local_fits(const Matrix<float>& targets, const Matrix<float>& basis,
                                   const Matrix<Neighbor>& neighbors, double ridge_share) = 0;
};

}  // namespace epiweave
