// Highway includes this once per instruction set.
#if defined(EPIWEAVE_CPU_LEVEL_SETS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef EPIWEAVE_CPU_LEVEL_SETS_INL
#undef EPIWEAVE_CPU_LEVEL_SETS_INL
#else
#define EPIWEAVE_CPU_LEVEL_SETS_INL
#endif

#include <hwy/highway.h>

#include "cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace epiweave::cpu::HWY_NAMESPACE {

/// For each level and vertex, the lanes in which the vertex lies at that level. A level is the
/// distance from the lane's source, less an offset.
///
/// Levels are kept modulo 4, which is enough to tell a vertex's parents from its other neighbours.
/// That is two bytes for each vertex and level, so a search for parents stays in the first cache.
class LevelSets {
 public:
  using Stored = std::uint16_t;
  static_assert(8 * sizeof(Stored) == lane_count);

  [[nodiscard]] Stored* at(int level) { return sets_[level & 3].data(); }

  /// Puts every vertex at no level.
  void clear(const Adjacency& graph) {
    for (auto& set : sets_) set.assign(graph.padding + 1, 0);
  }

  /// Takes the levels from each lane's row of distances. `matches` gets, for each vertex, the lanes
  /// in which it lies at its `expected` level. Those and the rows are padded to `2 * lane_count`.
  template <class Distance>
  void read(const Adjacency& graph, const std::array<const Distance*, lane_count>& rows,
            const Lanes<Distance>& offset, std::span<const Distance> expected,
            BulkVector<Stored>& matches) {
    constexpr hn::CappedTag<Distance, 2 * lane_count> tag;
    // One element holds a bit for as many lanes as it can, so a set of bytes comes in two parts.
    constexpr std::size_t lanes_in_part = 8 * sizeof(Distance);
    using Parts = std::array<hn::Vec<decltype(tag)>, lane_count / lanes_in_part>;
    const auto shift_in = [tag](auto& bits, auto mask) HWY_ATTR {
      bits = hn::Sub(hn::Add(bits, bits), hn::VecFromMask(tag, mask));
    };
    const auto store = [tag](const Parts& parts, Stored* out) HWY_ATTR {
      if constexpr (lanes_in_part == lane_count) {
        hn::StoreU(parts[0], tag, out);
      } else {
        hn::StoreInterleaved2(parts[0], parts[1], tag, reinterpret_cast<Distance*>(out));
      }
    };

    for (auto& set : sets_) grow(set, std::max<std::size_t>(expected.size(), graph.padding + 1));
    grow(matches, expected.size());
    std::array<hn::Vec<decltype(tag)>, lane_count> offsets;
    for (std::size_t i = 0; i < lane_count; ++i) offsets[i] = hn::Set(tag, offset.lane[i]);
    for (std::size_t t = 0; t < expected.size(); t += hn::Lanes(tag)) {
      const auto wanted = hn::LoadU(tag, &expected[t]);
      std::array<Parts, 4> by_level;
      Parts matching{};
      for (std::size_t part = 0; part < matching.size(); ++part) {
        auto ones = hn::Zero(tag);
        auto twos = hn::Zero(tag);
        for (std::size_t bit = lanes_in_part; bit-- > 0;) {
          const std::size_t i = part * lanes_in_part + bit;
          const auto level = hn::Sub(hn::LoadU(tag, rows[i] + t), offsets[i]);
          shift_in(ones, hn::TestBit(level, hn::Set(tag, 1)));
          shift_in(twos, hn::TestBit(level, hn::Set(tag, 2)));
          shift_in(matching[part], hn::Eq(level, wanted));
        }
        by_level[0][part] = hn::Not(hn::Or(twos, ones));
        by_level[1][part] = hn::AndNot(twos, ones);
        by_level[2][part] = hn::AndNot(ones, twos);
        by_level[3][part] = hn::And(twos, ones);
      }
      for (int level = 0; level < 4; ++level) store(by_level[level], at(level) + t);
      store(matching, &matches[t]);
    }
    for (auto& set : sets_) set[graph.padding] = 0;
  }

  void add(std::uint32_t vertex, LaneSet lanes, int level) { at(level)[vertex] |= lanes; }

  void move_down(std::uint32_t vertex, LaneSet lanes, int level) {
    at(level)[vertex] &= ~lanes;
    add(vertex, lanes, level + 1);
  }

 private:
  std::array<BulkVector<Stored>, 4> sets_;
};

}  // namespace epiweave::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
