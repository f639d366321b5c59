// Highway includes this once per instruction set.
#if defined(EPIWEAVE_CPU_PARENT_SCAN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef EPIWEAVE_CPU_PARENT_SCAN_INL
#undef EPIWEAVE_CPU_PARENT_SCAN_INL
#else
#define EPIWEAVE_CPU_PARENT_SCAN_INL
#endif

#include <hwy/highway.h>

#include <bit>

#include "cpu/level_sets-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace epiweave::cpu::HWY_NAMESPACE {

/// A vertex, with the lanes in which it lies at some level.
struct Visit {
  std::uint32_t vertex;
  LaneSet lanes;
};

/// The positions of the ones in each byte. Highway 1.0's Compress copies such a table on each call.
inline constexpr auto set_bits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    std::size_t count = 0;
    for (std::uint8_t bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1U) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

/// Finds the neighbours of one level's visits that lie on the level `above`.
///
/// Neither a vertex's degree nor which of its neighbours are parents can be predicted. So the
/// groups of neighbours are listed first; then every comparison is written down without a look at
/// it; and then the hits are picked out, many at a time. Each is one long loop.
class ParentScan {
 public:
  using Stored = LevelSets::Stored;

  void begin(const Adjacency& graph) {
    graph_ = &graph;
    grow(groups_, graph.neighbor.size() / Adjacency::group + groups_at_once);
    grow(owners_, groups_.size());
    grow(parent_in_, graph.neighbor.size() + lane_count);
    grow(hits_, graph.neighbor.size() + lane_count);
  }

  /// For each visit, the lanes in which any neighbour is above; its own lanes are not looked at.
  std::span<const LaneSet> reached_from(const Stored* above, std::span<const Visit> visits) {
    list_groups(visits);
    reached_.assign(visits.size(), 0);
    LaneSet* const reached = reached_.data();
    const std::uint32_t* const neighbors = graph_->neighbor.data();
    for (std::size_t g = 0; g < group_count_; ++g) {
      const std::uint32_t* const neighbor = neighbors + groups_[g];
      LaneSet lanes = 0;
      for (std::size_t i = 0; i < Adjacency::group; ++i) lanes |= above[neighbor[i]];
      reached[owners_[g]] |= lanes;
    }
    return reached_;
  }

  /// Calls `use(child, parent, edge)` by rising `child`, which is an index into `visits`.
  template <class Use>
  HWY_INLINE void for_each_parent(const Stored* above, std::span<const Visit> visits, Use&& use) {
    list_groups(visits);
    const std::uint32_t* const neighbors = graph_->neighbor.data();
    const std::uint32_t* const edges = graph_->edge.data();
    const std::uint32_t* const groups = groups_.data();
    const std::uint32_t* const owners = owners_.data();
    Stored* const parent_in = parent_in_.data();
    for (std::size_t g = 0; g < group_count_; ++g) {
      const std::uint32_t* const neighbor = neighbors + groups[g];
      const LaneSet lanes = visits[owners[g]].lanes;
      for (std::size_t i = 0; i < Adjacency::group; ++i) {
        parent_in[g * Adjacency::group + i] = static_cast<Stored>(above[neighbor[i]] & lanes);
      }
    }
    for (const std::uint32_t hit : std::span(hits_).first(find_hits())) {
      const std::uint32_t g = hit / Adjacency::group;
      const std::uint32_t position = groups[g] + hit % Adjacency::group;
      use(owners[g], Visit{neighbors[position], parent_in[hit]}, edges[position]);
    }
  }

 private:
  static constexpr std::uint32_t groups_at_once = 8;

  /// Writes more groups than most vertices have, and lets the next vertex write over the rest.
  void list_groups(std::span<const Visit> visits) {
    constexpr hn::CappedTag<std::uint32_t, groups_at_once> tag;
    const auto steps = hn::Mul(hn::Iota(tag, 0), hn::Set(tag, Adjacency::group));
    const Adjacency::List* const lists = graph_->lists.data();
    std::uint32_t* const groups = groups_.data();
    std::uint32_t* const owners = owners_.data();
    std::size_t count = 0;
    for (std::uint32_t owner = 0; owner < visits.size(); ++owner) {
      const auto [first, last] = lists[visits[owner].vertex];
      const std::size_t own = divide_up(last - first, Adjacency::group);
      const auto write = [&](std::uint32_t g) HWY_ATTR {
        hn::StoreU(hn::Add(steps, hn::Set(tag, first + g * Adjacency::group)), tag,
                   groups + count + g);
        hn::StoreU(hn::Set(tag, owner), tag, owners + count + g);
      };
      write(0);
      for (std::uint32_t g = hn::Lanes(tag); g < own; g += hn::Lanes(tag)) write(g);
      count += own;
    }
    group_count_ = count;
  }

  std::size_t find_hits() {
    const std::size_t count = group_count_ * Adjacency::group;
    std::fill_n(&parent_in_[count], lane_count, 0);
    constexpr hn::CappedTag<std::uint32_t, 8> wide;
    constexpr hn::Rebind<std::uint8_t, decltype(wide)> narrow;
    const auto* const parent_in = reinterpret_cast<const Lanes<std::uint16_t>*>(parent_in_.data());
    std::uint32_t* hit = hits_.data();
    for (std::uint32_t first = 0; first < count; first += lane_count) {
      const LaneSet found = ~parent_in[first / lane_count].equal_to({});
      for (const std::uint32_t half : {0U, 8U}) {
        const auto byte = static_cast<std::uint8_t>(found >> half);
        for (std::size_t i = 0; i < 8; i += hn::Lanes(wide)) {
          const auto bits = hn::PromoteTo(wide, hn::LoadU(narrow, &set_bits[byte][i]));
          hn::StoreU(hn::Add(bits, hn::Set(wide, first + half)), wide, hit + i);
        }
        hit += std::popcount(byte);
      }
    }
    return hit - hits_.data();
  }

  const Adjacency* graph_ = nullptr;
  BulkVector<std::uint32_t> groups_;  ///< Where each starts in the neighbour lists.
  BulkVector<std::uint32_t> owners_;  ///< The visit that each group belongs to.
  BulkVector<Stored> parent_in_;      ///< For each neighbour scanned, where it is a parent.
  BulkVector<std::uint32_t> hits_;
  std::vector<LaneSet> reached_;
  std::size_t group_count_ = 0;
};

}  // namespace epiweave::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
