// Vectors with one lane for each source of a batch. Highway includes this once per instruction set.
#if defined(EPIWEAVE_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef EPIWEAVE_CPU_LANES_INL
#undef EPIWEAVE_CPU_LANES_INL
#else
#define EPIWEAVE_CPU_LANES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "cpu/source_batch.hpp"

HWY_BEFORE_NAMESPACE();
namespace epiweave::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A set of lanes, one bit each.
using LaneSet = std::uint32_t;

template <class T>
struct alignas(std::min<std::size_t>(sizeof(T) * lane_count, 64)) Lanes {
  /// The widest hardware vector that divides the lanes.
  static constexpr hn::CappedTag<T, lane_count> tag{};
  static constexpr std::size_t step = hn::MaxLanes(tag);

  HWY_INLINE auto load(std::size_t i) const { return hn::Load(tag, &lane[i]); }
  HWY_INLINE void store(std::size_t i, hn::Vec<hn::CappedTag<T, lane_count>> value) {
    hn::Store(value, tag, &lane[i]);
  }

  /// The part of `lanes` that `load(i)` covers, as a hardware mask.
  HWY_INLINE static auto mask(LaneSet lanes, std::size_t i) {
    const std::uint64_t bits = (lanes >> i) & ((1U << step) - 1);
    return hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&bits));
  }

  HWY_INLINE LaneSet equal_to(const Lanes& other) const {
    LaneSet lanes = 0;
    for (std::size_t i = 0; i < lane_count; i += step) {
      std::uint64_t bits = 0;
      hn::StoreMaskBits(tag, hn::Eq(load(i), other.load(i)),
                        reinterpret_cast<std::uint8_t*>(&bits));
      lanes |= static_cast<LaneSet>(bits) << i;
    }
    return lanes;
  }

  HWY_INLINE Lanes plus(int amount) const {
    Lanes sum;
    for (std::size_t i = 0; i < lane_count; i += step) {
      sum.store(i, hn::Add(load(i), hn::Set(tag, static_cast<T>(amount))));
    }
    return sum;
  }

  HWY_INLINE void assign(LaneSet lanes, const Lanes& other) {
    for (std::size_t i = 0; i < lane_count; i += step) {
      store(i, hn::IfThenElse(mask(lanes, i), other.load(i), load(i)));
    }
  }

  HWY_INLINE void clear() {
    for (std::size_t i = 0; i < lane_count; i += step) store(i, hn::Zero(tag));
  }

  std::array<T, lane_count> lane;
};

/// Makes a workspace large enough, and never shrinks it.
template <class T>
void grow(BulkVector<T>& items, std::size_t size) {
  if (items.size() < size) items.resize(size + size / 2);
}

template <class Vector>
HWY_INLINE double sum_of(Vector values) {
  return hn::GetLane(hn::SumOfLanes(Lanes<double>::tag, values));
}

}  // namespace epiweave::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
