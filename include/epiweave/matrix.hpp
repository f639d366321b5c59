#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <span>
#include <utility>
#include <vector>

namespace epiweave {

/// A missing score, or an undefined similarity.
inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// Allocates large arrays on huge pages and leaves them unwritten, so that the threads that fill
/// them share the page faults.
template <class T>
struct BulkAllocator {
  using value_type = T;
  static constexpr std::size_t huge_page = std::size_t{2} << 20U;
  static constexpr std::align_val_t cache_line{64};

  BulkAllocator() = default;
  template <class U>
  explicit BulkAllocator(const BulkAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    if (bytes < huge_page) return static_cast<T*>(::operator new(bytes, cache_line));
    // An aligned `new` asks for more than it keeps, so it never reuses a freed array of the same
    // size. Here the block is a plain one, and its address is kept just before the array.
    auto* const block = static_cast<std::byte*>(::operator new(bytes + huge_page));
    void* const array = block + huge_page - reinterpret_cast<std::uintptr_t>(block) % huge_page;
    madvise(array, bytes, MADV_HUGEPAGE);
    static_cast<void**>(array)[-1] = block;
    return static_cast<T*>(array);
  }
  void deallocate(T* array, std::size_t count) {
    if (count * sizeof(T) < huge_page) return ::operator delete(array, cache_line);
    ::operator delete(reinterpret_cast<void**>(array)[-1]);
  }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BulkAllocator&) const = default;
};

template <class T>
using BulkVector = std::vector<T, BulkAllocator<T>>;

/// A dense row-major matrix.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  /// Leaves the cells unwritten.
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), cells_(rows * columns) {}
  Matrix(std::size_t rows, std::size_t columns, T fill) : Matrix(rows, columns) {
    std::ranges::fill(cells_, fill);
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }

  T& operator()(std::size_t i, std::size_t j) { return cells_[i * columns_ + j]; }
  const T& operator()(std::size_t i, std::size_t j) const { return cells_[i * columns_ + j]; }

  std::span<T> cells() { return cells_; }
  [[nodiscard]] std::span<const T> cells() const { return cells_; }
  std::span<T> row(std::size_t i) { return cells().subspan(i * columns_, columns_); }
  [[nodiscard]] std::span<const T> row(std::size_t i) const {
    return cells().subspan(i * columns_, columns_);
  }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  BulkVector<T> cells_;
};

/// The half-open range [first, last) of rows or columns.
struct Range {
  std::size_t first = 0;
  std::size_t last = 0;

  [[nodiscard]] constexpr std::size_t size() const { return last - first; }
  [[nodiscard]] constexpr bool contains(std::size_t i) const { return first <= i && i < last; }
  bool operator==(const Range&) const = default;
};

constexpr std::size_t divide_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step;
}

constexpr std::size_t round_up(std::size_t count, std::size_t step) {
  return divide_up(count, step) * step;
}

/// Cuts `whole` into consecutive ranges of at most `step`.
inline std::vector<Range> split(Range whole, std::size_t step) {
  std::vector<Range> parts;
  for (std::size_t first = whole.first; first < whole.last; first += step) {
    parts.push_back({first, std::min(first + step, whole.last)});
  }
  return parts;
}

}  // namespace epiweave
