#pragma once

#include <cstddef>
#include <string>

#include "epiweave/matrix.hpp"

namespace epiweave::cpu {

/// Part of a row-major matrix.
template <class T>
struct Block {
  T* cells;
  std::size_t rows;
  std::size_t columns;
  std::size_t stride;

  [[nodiscard]] T* row(std::size_t i) const { return cells + i * stride; }
  [[nodiscard]] Block part(Range some_rows, Range some_columns) const {
    return {row(some_rows.first) + some_columns.first, some_rows.size(), some_columns.size(),
            stride};
  }
};

template <class T>
Block<T> whole(Matrix<T>& matrix) {
  return {matrix.cells().data(), matrix.rows(), matrix.columns(), matrix.columns()};
}

template <class T>
Block<const T> whole(const Matrix<T>& matrix) {
  return {matrix.cells().data(), matrix.rows(), matrix.columns(), matrix.columns()};
}

/// c = op(a) op(b), on the calling thread. Defined for float and double.
template <class Real>
void gemm(Block<const Real> a, bool transpose_a, Block<const Real> b, bool transpose_b,
          Block<Real> c);

/// The upper triangle of c = a a', on the calling thread.
template <class Real>
void syrk(Block<const Real> a, Block<Real> c);

}  // namespace epiweave::cpu
