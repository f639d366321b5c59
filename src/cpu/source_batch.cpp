#include "cpu/source_batch.hpp"

#include <bit>
#include <vector>

#include "epiweave/errors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/source_batch.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/path_bundle-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace epiweave::cpu::HWY_NAMESPACE {
namespace {

/// Distances are lengthened one hop at a time. Past this many, a fresh stint is cheaper.
constexpr int longest_detour = 48;

template <class Distance>
class VectorBatch final : public SourceBatch<Distance> {
  using Target = PathBundle::Target;
  using Hops = Lanes<Distance>;
  using Values = Lanes<double>;

 public:
  void search(const Adjacency& graph, std::span<const double> weights, Range sources, double units,
              Matrix<Distance>& distances, std::span<FixedScore> scores) override {
    breadth_first(graph, sources);
    // Distances are symmetric, so the lanes are a stretch of each vertex's own row.
    for (std::size_t t = 0; t < distances.rows(); ++t) {
      std::ranges::copy(hops_[t].lane, &distances(t, sources.first));
    }
    if (add_pairs(weights, sources, units, scores)) return;
    // Stray counts may have been what overflowed. One source alone has none.
    for (const Range source : split(sources, 1)) {
      breadth_first(graph, source);
      if (!add_pairs(weights, source, units, scores)) throw InputError(past_path_limits);
    }
  }

  bool reroute(const Adjacency& graph, const Detours<Distance>& detours,
               std::span<const std::uint32_t> sources, double units, Matrix<Distance>& distances,
               Tally tally, std::span<double> lost_by_source) override {
    Hops offset{};
    Values near_paths{};
    Values near_units{};
    std::array<const Distance*, lane_count> rows{};
    for (std::size_t i = 0; i < lane_count; ++i) {
      const std::uint32_t source = sources[i < sources.size() ? i : 0];
      // So that a target's level, before the removal, is its distance from the far end.
      offset.lane[i] = static_cast<Distance>(detours.from_near_end[source] + 1);
      near_paths.lane[i] = detours.near.paths[source];
      near_units.lane[i] = detours.weights[source] * units;
      rows[i] = distances.row(source).data();
    }
    bundle_.begin(graph);
    for (std::size_t i = 0; i < sources.size(); ++i)
      bundle_.add_source(sources[i], -offset.lane[i]);
    bundle_.levels.read(graph, rows, offset, detours.from_far_end, used_edge_);
    if (!settle_targets(detours, sources, offset, distances)) return false;
    if (!bundle_.count_paths()) return false;

    Values lost_by_lane{};
    const auto lost_share = [&](const Target& target, int level, const Values& paths,
                                Values& worth) HWY_ATTR {
      // `lost_share`, in every lane.
      const double stood = level == detours.from_far_end[target.vertex] ? 1 : 0;
      const auto far_paths = hn::Set(Values::tag, detours.far.paths[target.vertex]);
      const auto far_weight = hn::Set(Values::tag, detours.weights[target.vertex]);
      auto lost_by_target = hn::Zero(Values::tag);
      for (std::size_t i = 0; i < lane_count; i += Values::step) {
        const auto lost = hn::Mul(near_paths.load(i), far_paths);
        const auto before = hn::MulAdd(paths.load(i), hn::Set(Values::tag, stood), lost);
        const auto is_target = Values::mask(target.lanes, i);
        const auto share = hn::IfThenElseZero(is_target, hn::Div(lost, before));
        const auto moved = hn::Mul(share, hn::Mul(near_units.load(i), far_weight));
        worth.store(i, hn::IfThenElseZero(is_target, hn::Div(moved, paths.load(i))));
        lost_by_lane.store(i, hn::Add(lost_by_lane.load(i), moved));
        lost_by_target = hn::Add(lost_by_target, moved);
      }
      tally.lost_by_far[target.tag] += to_fixed(sum_of(lost_by_target));
    };
    bundle_.spread(lost_share, tally.scores);
    for (std::size_t i = 0; i < sources.size(); ++i)
      lost_by_source[i] = lost_by_lane.lane[i] / units;
    return true;
  }

  [[nodiscard]] int count_targets(std::span<const Distance> row, Distance offset,
                                  std::span<const Distance> from_far_end) const override {
    constexpr hn::CappedTag<Distance, 2 * lane_count> tag;
    std::size_t count = 0;
    for (std::size_t t = 0; t < row.size(); t += hn::Lanes(tag)) {
      const auto through_edge = hn::Add(hn::LoadU(tag, &from_far_end[t]), hn::Set(tag, offset));
      count += hn::CountTrue(tag, hn::Eq(hn::LoadU(tag, &row[t]), through_edge));
    }
    return static_cast<int>(count);
  }

 private:
  /// Finds every vertex's distances, and makes it a target of the sources that come after it.
  HWY_NOINLINE void breadth_first(const Adjacency& graph, Range sources) {
    bundle_.begin(graph);
    bundle_.levels.clear(graph);
    Hops nowhere;
    nowhere.lane.fill(unreached<Distance>);
    hops_.assign(graph.vertex_count(), nowhere);
    offered_.assign(graph.vertex_count(), 0);
    touched_.resize(graph.vertex_count() + 1);
    pending_.resize(graph.vertex_count() + 1);
    std::size_t touched = 0;
    for (auto source = static_cast<std::uint32_t>(sources.first); source < sources.last; ++source) {
      bundle_.add_source(source, 0);
      offered_[source] = 1U << touched;
      touched_[touched++] = source;
    }
    for (; touched > 0; bundle_.close_level()) {
      const int level = bundle_.level();
      const Hops here = Hops{}.plus(level);
      std::size_t frontier = 0;
      for (const std::uint32_t vertex : std::span(touched_).first(touched)) {
        const LaneSet lanes = std::exchange(offered_[vertex], 0) & hops_[vertex].equal_to(nowhere);
        pending_[frontier] = {vertex, lanes};
        frontier += static_cast<std::size_t>(lanes != 0);
      }
      if (frontier > 0 && level > longest_distance) throw InputError(past_path_limits);
      for (const auto [vertex, lanes] : std::span(pending_).first(frontier)) {
        hops_[vertex].assign(lanes, here);
        bundle_.levels.add(vertex, lanes, level);
        const auto first_after =
            std::clamp<std::size_t>(vertex + 1, sources.first, sources.last) - sources.first;
        bundle_.add_target({vertex, lanes >> first_after << first_after, 0});
      }
      touched = offer_to_neighbors(graph, std::span(pending_).first(frontier));
    }
  }

  /// Adds the paths to the targets. Returns false, having added none, if they are too many.
  bool add_pairs(std::span<const double> weights, Range sources, double units,
                 std::span<FixedScore> scores) {
    if (!bundle_.count_paths()) return false;
    Values source_weights{};
    std::ranges::copy(weights.subspan(sources.first, sources.size()), source_weights.lane.begin());
    const auto all_pairs = [&](const Target& target, int, const Values& paths,
                               Values& worth) HWY_ATTR {
      const auto target_units = hn::Set(Values::tag, units * weights[target.vertex]);
      for (std::size_t i = 0; i < lane_count; i += Values::step) {
        const auto per_path = hn::Div(hn::Mul(source_weights.load(i), target_units), paths.load(i));
        worth.store(i, hn::IfThenElseZero(Values::mask(target.lanes, i), per_path));
      }
    };
    bundle_.spread(all_pairs, scores);
    return true;
  }

  /// Passes the frontier's lanes on to its neighbours, and lists those in `touched_`.
  std::size_t offer_to_neighbors(const Adjacency& graph, std::span<const Visit> frontier) {
    std::size_t touched = 0;
    for (const Visit from : frontier) {
      const auto [first, last] = graph.lists[from.vertex];
      for (std::uint32_t position = first; position < last; ++position) {
        const std::uint32_t vertex = graph.neighbor[position];
        const LaneSet before = offered_[vertex];
        touched_[touched] = vertex;
        touched += static_cast<std::size_t>(before == 0);
        offered_[vertex] = before | from.lanes;
      }
    }
    return touched;
  }

  /// Gives each pair that used the edge its new distance: a target with no parent left at its
  /// level waits for the next.
  HWY_NOINLINE bool settle_targets(const Detours<Distance>& detours,
                                   std::span<const std::uint32_t> sources, const Hops& offset,
                                   Matrix<Distance>& distances) {
    const std::span<const std::uint32_t> far = detours.far.members();
    const LaneSet in_use = (1U << sources.size()) - 1;
    const int last_level = std::min(detours.from_far_end[far.back()] + longest_detour,
                                    unreached<Distance> - 2 - std::ranges::max(offset.lane));
    grow(pending_, far.size() + 1);
    grow(places_, far.size() + 1);
    std::size_t waiting = 0;
    for (std::uint32_t next = 0; next < far.size() || waiting > 0; bundle_.close_level()) {
      const int level = bundle_.level();
      if (level > last_level) return false;
      const std::size_t delayed = waiting;
      for (; next < far.size() && detours.from_far_end[far[next]] == level; ++next) {
        const LaneSet lanes = used_edge_[far[next]] & in_use;
        pending_[waiting] = {far[next], lanes};
        places_[waiting] = next;
        waiting += static_cast<std::size_t>(lanes != 0);
      }
      const auto with_parent = bundle_.lanes_with_parent(std::span(pending_).first(waiting));
      const Hops here = offset.plus(level);
      for (std::size_t n = 0; n < delayed; ++n) {
        const auto [vertex, lanes] = pending_[n];
        for (LaneSet grown = lanes & with_parent[n]; grown != 0; grown &= grown - 1) {
          const int i = std::countr_zero(grown);
          distances(sources[i], vertex) = distances(vertex, sources[i]) = here.lane[i];
        }
      }
      waiting = 0;
      for (std::size_t n = 0; n < with_parent.size(); ++n) {
        const auto [vertex, lanes] = pending_[n];
        const LaneSet orphaned = lanes & ~with_parent[n];
        bundle_.add_target({vertex, lanes & with_parent[n], places_[n]});
        bundle_.levels.move_down(vertex, orphaned, level);
        pending_[waiting] = {vertex, orphaned};
        places_[waiting] = places_[n];
        waiting += static_cast<std::size_t>(orphaned != 0);
      }
    }
    return true;
  }

  PathBundle bundle_;
  BulkVector<Hops> hops_;
  /// For each vertex, the lanes in which a shortest path to it used the removed edge.
  BulkVector<LevelSets::Stored> used_edge_;
  BulkVector<Visit> pending_;
  BulkVector<std::uint32_t> places_;  ///< Of each pending vertex, among the far side's members.
  std::vector<LaneSet> offered_;
  BulkVector<std::uint32_t> touched_;
};

SourceBatch<std::uint8_t>* narrow_batch() {
  thread_local VectorBatch<std::uint8_t> batch;
  return &batch;
}

SourceBatch<std::uint16_t>* wide_batch() {
  thread_local VectorBatch<std::uint16_t> batch;
  return &batch;
}

}  // namespace
}  // namespace epiweave::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace epiweave::cpu {

HWY_EXPORT(narrow_batch);
HWY_EXPORT(wide_batch);

template <>
SourceBatch<std::uint8_t>& SourceBatch<std::uint8_t>::of_this_thread() {
  return *HWY_DYNAMIC_DISPATCH(narrow_batch)();
}

template <>
SourceBatch<std::uint16_t>& SourceBatch<std::uint16_t>::of_this_thread() {
  return *HWY_DYNAMIC_DISPATCH(wide_batch)();
}

}  // namespace epiweave::cpu
#endif
