#include "cpu/row_kernels.hpp"

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Most of these are plain loops, which Highway has the compiler vectorise once per instruction set.
HWY_BEFORE_NAMESPACE();
namespace epiweave::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Calls `loop` with the formula as a constant, so that the loop's body has no switch.
template <int candidate = 0, class Loop>
void with_constant(Formula formula, const Loop& loop) {
  constexpr auto constant = static_cast<Formula>(candidate);
  if (formula == constant) return loop(std::integral_constant<Formula, constant>{});
  if constexpr (constant != Formula::pearson) with_constant<candidate + 1>(formula, loop);
}

void score_binary_row(Formula formula, const std::int32_t* shared, float ones,
                      const float* other_ones, std::span<float> out) {
  with_constant(formula, [=](auto constant) HWY_ATTR {
    for (std::size_t j = 0; j < out.size(); ++j) {
      out[j] = similarity_of(constant(), static_cast<float>(shared[j]), ones, other_ones[j]);
    }
  });
}

template <Formula formula, class Real>
HWY_NOINLINE void score_cells(RowSums<Real> sums, Real min_overlap, float* __restrict out,
                              std::size_t count) {
  for (std::size_t j = 0; j < count; ++j) {
    const PairSums<Real> pair{sums.count[j], sums.x[j],  sums.y[j],
                              sums.xx[j],    sums.yy[j], sums.xy[j]};
    out[j] = static_cast<float>(similarity_of(formula, pair, min_overlap));
  }
}

template <class Real>
bool score_real_row(Formula formula, RowSums<Real> sums, int min_overlap, std::span<float> out) {
  with_constant(formula, [=](auto constant) HWY_ATTR {
    score_cells<constant()>(sums, static_cast<Real>(min_overlap), out.data(), out.size());
  });
  int doubtful = 0;
  for (const float value : out) doubtful += value == needs_second_look<float> ? 1 : 0;
  return doubtful > 0;
}

bool score_float_row(Formula formula, RowSums<float> sums, int min_overlap, std::span<float> out) {
  return score_real_row(formula, sums, min_overlap, out);
}

bool score_double_row(Formula formula, RowSums<double> sums, int min_overlap,
                      std::span<float> out) {
  return score_real_row(formula, sums, min_overlap, out);
}

/// Most cells of a sparse screen share one bin. Counting it in vectors, and sending its cells to
/// spare counters, keeps one counter from being a chain of dependent additions.
void count_cells(std::span<const float> row, const SurveyPlan plan,
                 std::span<std::uint64_t> histogram) {
  constexpr std::size_t chunk = 64;
  const std::uint32_t common = plan.bin_of(0);
  std::array<std::uint32_t, chunk> bins;
  for (std::size_t start = 0; start < row.size(); start += chunk) {
    const auto count = static_cast<std::uint32_t>(std::min(chunk, row.size() - start));
    // In one loop, these two are not vectorised.
    for (std::uint32_t j = 0; j < count; ++j) bins[j] = plan.bin_of(row[start + j]);
    std::uint32_t common_count = 0;
    std::uint32_t least_bin = SurveyPlan::bin_count;
    for (std::uint32_t j = 0; j < count; ++j) {
      const auto is_common = static_cast<std::uint32_t>(bins[j] == common);
      const std::uint32_t is_spare = is_common | (bins[j] / SurveyPlan::bin_count);
      bins[j] = std::max(bins[j], (SurveyPlan::bin_count + j % spare_bins) & (0U - is_spare));
      common_count += is_common;
      least_bin = std::min(least_bin, bins[j]);
    }
    histogram[common] += common_count;
    if (least_bin >= SurveyPlan::bin_count) continue;
    for (std::uint32_t j = 0; j < count; ++j) ++histogram[bins[j]];
  }
}

PowerSums sum_and_extremes(std::span<const float> row, double pivot) {
  double first = 0;
#pragma omp simd reduction(+ : first) simdlen(16)
  for (std::size_t j = 0; j < row.size(); ++j) first += deviation(row[j], pivot);
  // The compiler vectorises the extremes of integers, and not of floats.
  std::uint32_t least = sort_key(PowerSums{}.minimum);
  std::uint32_t greatest = sort_key(PowerSums{}.maximum);
  for (const float value : row) {
    const std::uint32_t if_undefined = std::isnan(value) ? ~0U : 0;
    least = std::min(least, sort_key(value) | if_undefined);
    greatest = std::max(greatest, sort_key(value) & ~if_undefined);
  }
  return {.first = first, .minimum = value_of_key(least), .maximum = value_of_key(greatest)};
}

PowerSums higher_powers(std::span<const float> row, double pivot) {
  double second = 0;
  double third = 0;
  double fourth = 0;
#pragma omp simd reduction(+ : second, third, fourth)
  for (std::size_t j = 0; j < row.size(); ++j) {
    const double d = deviation(row[j], pivot);
    second += d * d;
    third += d * d * d;
    fourth += (d * d) * (d * d);
  }
  return {.second = second, .third = third, .fourth = fourth};
}

PowerSums survey_cells(std::span<const float> row, const SurveyPlan& plan,
                       std::span<std::uint64_t> histogram) {
  count_cells(row, plan, histogram);
  return plan.is_fine ? higher_powers(row, plan.pivot) : sum_and_extremes(row, plan.pivot);
}

PairSums<double> sum_cells(std::span<const double> row, double shift) {
  double count = 0;
  double sum = 0;
  double squares = 0;
#pragma omp simd reduction(+ : count, sum, squares)
  for (std::size_t c = 0; c < row.size(); ++c) {
    const double d = deviation(row[c], shift);
    count += std::isnan(row[c]) ? 0 : 1;
    sum += d;
    squares += d * d;
  }
  return {.count = count, .x = sum, .xx = squares};
}

void combine_cells(float alpha, const float* a, const float* b, float beta, const float* c,
                   std::span<float> out) {
#pragma omp simd
  for (std::size_t j = 0; j < out.size(); ++j)
    out[j] = alpha * a[j] * (b == nullptr ? 1 : b[j]) + beta * c[j];
}

double dot_cells(std::span<const float> a, std::span<const float> b) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t j = 0; j < a.size(); ++j) sum += static_cast<double>(a[j]) * b[j];
  return sum;
}

/// The sums of a few columns stay in registers while all the neighbours go by.
template <std::size_t width>
HWY_INLINE void sum_columns(const float* values, std::size_t stride,
                            std::span<const Neighbor> weights, float* total, float* weight) {
  constexpr hn::CappedTag<float, width> tag;
  constexpr std::size_t step = hn::MaxLanes(tag);
  std::array<hn::Vec<decltype(tag)>, width / step> totals;
  std::array<hn::Vec<decltype(tag)>, width / step> masses;
  for (std::size_t i = 0; i < totals.size(); ++i) totals[i] = masses[i] = hn::Zero(tag);
  for (const Neighbor neighbor : weights) {
    if (neighbor.gene < 0) continue;
    const auto mass = hn::Set(tag, neighbor.value);
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const auto score = hn::LoadU(tag, values + neighbor.gene * stride + i * step);
      const auto is_missing = hn::IsNaN(score);
      totals[i] = hn::MulAdd(mass, hn::IfThenZeroElse(is_missing, score), totals[i]);
      masses[i] = hn::Add(masses[i], hn::IfThenZeroElse(is_missing, mass));
    }
  }
  for (std::size_t i = 0; i < totals.size(); ++i) {
    hn::StoreU(totals[i], tag, total + i * step);
    hn::StoreU(masses[i], tag, weight + i * step);
  }
}

void sum_neighbor_cells(const float* values, std::size_t stride, std::span<const Neighbor> weights,
                        std::span<float> total, float* weight) {
  constexpr std::size_t width = 32;
  if (total.size() < width) {
    for (std::size_t j = 0; j < total.size(); ++j)
      sum_columns<1>(values + j, stride, weights, &total[j], weight + j);
    return;
  }
  for (std::size_t next = 0; next < total.size(); next += width) {
    const std::size_t j = std::min(next, total.size() - width);  // The last overlap those before.
    sum_columns<width>(values + j, stride, weights, &total[j], weight + j);
  }
}

}  // namespace
}  // namespace epiweave::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace epiweave::cpu {

HWY_EXPORT(score_binary_row);
HWY_EXPORT(score_float_row);
HWY_EXPORT(score_double_row);
HWY_EXPORT(survey_cells);
HWY_EXPORT(sum_cells);
HWY_EXPORT(combine_cells);
HWY_EXPORT(dot_cells);
HWY_EXPORT(sum_neighbor_cells);

void score_row(Formula formula, const std::int32_t* shared, float ones, const float* other_ones,
               std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(score_binary_row)(formula, shared, ones, other_ones, out);
}

bool score_row(Formula formula, RowSums<float> sums, int min_overlap, std::span<float> out) {
  return HWY_DYNAMIC_DISPATCH(score_float_row)(formula, sums, min_overlap, out);
}

bool score_row(Formula formula, RowSums<double> sums, int min_overlap, std::span<float> out) {
  return HWY_DYNAMIC_DISPATCH(score_double_row)(formula, sums, min_overlap, out);
}

PowerSums survey_row(std::span<const float> row, const SurveyPlan& plan,
                     std::span<std::uint64_t> histogram) {
  return HWY_DYNAMIC_DISPATCH(survey_cells)(row, plan, histogram);
}

PairSums<double> sum_row(std::span<const double> row, double shift) {
  return HWY_DYNAMIC_DISPATCH(sum_cells)(row, shift);
}

void combine_row(float alpha, const float* a, const float* b, float beta, const float* c,
                 std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(combine_cells)(alpha, a, b, beta, c, out);
}

double dot_rows(std::span<const float> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(dot_cells)(a, b);
}

void sum_neighbors(const float* values, std::size_t stride, std::span<const Neighbor> weights,
                   std::span<float> total, float* weight) {
  HWY_DYNAMIC_DISPATCH(sum_neighbor_cells)(values, stride, weights, total, weight);
}

}  // namespace epiweave::cpu
#endif
