// Highway includes this once per instruction set.
#if defined(EPIWEAVE_CPU_PATH_BUNDLE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef EPIWEAVE_CPU_PATH_BUNDLE_INL
#undef EPIWEAVE_CPU_PATH_BUNDLE_INL
#else
#define EPIWEAVE_CPU_PATH_BUNDLE_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <vector>

#include "cpu/parent_scan-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace epiweave::cpu::HWY_NAMESPACE {

/// All shortest paths from a batch of sources to chosen targets, as one layered graph.
///
/// An arc adds whole vectors, with no mask, so lanes that it does not belong to gain *stray*
/// counts. Those never reach a score: a walk through the layers from a source to one of its targets
/// is as long as their distance, so it is a shortest path, and a stray count always meets a zero.
///
/// Use: `begin`; fill `levels`; `add_source`; `add_target` and `close_level` by rising level from
/// 0; then `count_paths` and `spread`.
class PathBundle {
 public:
  using Values = Lanes<double>;

  struct Target {
    std::uint32_t vertex;
    LaneSet lanes;
    std::uint32_t tag;  ///< The caller's own.
  };

  void begin(const Adjacency& graph) {
    graph_ = &graph;
    if (marks_.size() < graph.vertex_count()) marks_.resize(graph.vertex_count());
    grow(children_, graph.vertex_count() + 1);
    grow(parents_, graph.vertex_count() + 1);
    scan_.begin(graph);
    sources_.clear();
    closed_.clear();
    open_ = {};
    grow(targets_, graph.vertex_count() + 1);
  }

  /// Gives the next lane its source.
  void add_source(std::uint32_t vertex, int level) { sources_.push_back({vertex, level}); }

  /// The level that targets are being added to.
  [[nodiscard]] int level() const { return static_cast<int>(closed_.size()); }

  /// For each visit to that level, the lanes in which a neighbour lies on the level above.
  std::span<const LaneSet> lanes_with_parent(std::span<const Visit> visits) {
    return scan_.reached_from(levels.at(level() - 1), visits);
  }

  /// Does nothing if `target` has no lanes.
  void add_target(const Target& target) {
    targets_[open_.last] = target;
    open_.last += static_cast<std::size_t>(target.lanes != 0);
  }

  void close_level() {
    closed_.push_back(open_);
    open_.first = open_.last;
    grow(targets_, open_.last + graph_->vertex_count() + 1);
  }

  /// Traces the targets back to the sources, and counts the paths to every visit. Returns false if
  /// a count passes `most_shortest_paths`.
  HWY_NOINLINE bool count_paths() {
    trace_back();
    grow(paths_, layers_.back().visits.last);
    for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
      Values* const children = paths_.data() + layer->visits.first;
      const Values* const parents = paths_.data() + layer->visits.last;
      // Only a source can lack a parent. It has one path to itself.
      for_each_source(*layer,
                      [&](std::size_t, std::size_t visit) HWY_ATTR { children[visit].clear(); });
      sum_over_parents(arcs_of(*layer), parents, children);
      for_each_source(*layer,
                      [&](std::size_t lane, std::size_t visit) { children[visit].lane[lane] = 1; });
      if (layer - layers_.rbegin() >= layers_that_cannot_overflow &&
          std::any_of(children, children + layer->visits.size(), is_too_many)) {
        return false;
      }
    }
    return true;
  }

  /// Adds the paths to the scores of their edges. `seed(target, level, paths, worth)` gives the
  /// worth of each path to a target, and 0 in the lanes that are not the target's.
  /// Stray flow stays finite: it is at most 2^63 times a count, which `count_paths` has checked.
  template <class Seed>
  HWY_NOINLINE void spread(Seed&& seed, std::span<FixedScore> scores) {
    std::span<const Arc> arcs;
    for (const Layer& layer : layers_) {
      std::swap(flow_, flow_below_);
      grow(flow_, layer.visits.size());
      Values* const flow = flow_.data();
      const Values* const below = flow_below_.data();
      const Values* const paths = paths_.data() + layer.visits.first;
      for (std::size_t n = 0; n < layer.targets.size(); ++n) {
        seed(targets_[layer.targets.first + n], layer.level, paths[n], flow[n]);
      }
      for (std::size_t n = layer.targets.size(); n < layer.visits.size(); ++n) flow[n].clear();
      for (const Arc arc : arcs) {
        auto carried = hn::Zero(Values::tag);
        for (std::size_t i = 0; i < lane_count; i += Values::step) {
          const auto per_path = below[arc.child].load(i);
          carried = hn::MulAdd(per_path, paths[arc.parent].load(i), carried);
          flow[arc.parent].store(i, hn::Add(flow[arc.parent].load(i), per_path));
        }
        scores[arc.edge] += to_fixed(sum_of(carried));
      }
      arcs = arcs_of(layer);
    }
  }

  LevelSets levels;

 private:
  /// A layer multiplies a count by less than 2^31.
  static constexpr int layers_that_cannot_overflow = 30;

  struct Source {
    std::uint32_t vertex;
    int level;
    std::uint32_t visit = 0;
  };
  struct Mark {
    std::uint32_t visit = 0;  ///< Counts from 1 within the layer.
    LaneSet lanes = 0;
  };
  /// Its ends count from the start of their layers.
  struct Arc {
    std::uint32_t child;
    std::uint32_t parent;
    std::uint32_t edge;
  };
  /// One level's visits, its targets first, and their arcs to the level above.
  struct Layer {
    int level;
    Range targets;
    Range visits;
    Range arcs;
  };

  [[nodiscard]] std::span<const Arc> arcs_of(const Layer& layer) const {
    return {arcs_.data() + layer.arcs.first, layer.arcs.size()};
  }

  [[nodiscard]] Range targets_at(int level) const {
    return level >= 0 && level < std::ssize(closed_) ? closed_[level] : Range{};
  }

  template <class Use>
  HWY_INLINE void for_each_source(const Layer& layer, const Use& use) const {
    for (std::size_t lane = 0; lane < sources_.size(); ++lane) {
      const Source& source = sources_[lane];
      if (source.level == layer.level && source.visit != 0) use(lane, source.visit - 1);
    }
  }

  static bool is_too_many(const Values& paths) {
    return std::ranges::max(paths.lane) > most_shortest_paths;
  }

  /// A child's arcs are consecutive, so its sum stays in registers and is only ever stored.
  static void sum_over_parents(std::span<const Arc> arcs, const Values* parents, Values* children) {
    static constexpr std::array carried{0.0, 1.0};
    Values sum{};
    std::uint32_t previous = 0;
    for (const Arc arc : arcs) {
      const auto goes_on =
          static_cast<std::size_t>(std::exchange(previous, arc.child) == arc.child);
      const auto carry = hn::Set(Values::tag, carried[goes_on]);
      for (std::size_t i = 0; i < lane_count; i += Values::step) {
        sum.store(i, hn::MulAdd(sum.load(i), carry, parents[arc.parent].load(i)));
        children[arc.child].store(i, sum.load(i));
      }
    }
  }

  /// Builds the layers from the deepest level up, adding the ancestors that the targets need.
  HWY_NOINLINE void trace_back() {
    layers_.clear();
    Layer layer{.level = level()};
    while (layer.level >= 0 || layer.visits.size() > 0) {
      const std::size_t parents = visit_parents(layer);
      layers_.push_back(layer);
      std::swap(children_, parents_);
      layer = {layer.level - 1,
               targets_at(layer.level - 1),
               {layer.visits.last, layer.visits.last + parents},
               {layer.arcs.last, layer.arcs.last}};
    }
  }

  /// Gives `layer` its arcs, lists the visits of the level above, and returns their number.
  std::size_t visit_parents(Layer& layer) {
    grow(arcs_, layer.arcs.first + graph_->neighbor.size());
    Mark* const marks = marks_.data();
    Visit* const parents = parents_.data();
    std::uint32_t count = 0;
    const Range targets = targets_at(layer.level - 1);
    for (const Target& target : std::span(targets_).subspan(targets.first, targets.size())) {
      parents[count++].vertex = target.vertex;
      marks[target.vertex] = {count, target.lanes};
    }
    Arc* arc = arcs_.data() + layer.arcs.first;
    scan_.for_each_parent(levels.at(layer.level - 1), {children_.data(), layer.visits.size()},
                          [&](std::uint32_t child, Visit parent, std::uint32_t edge) {
                            const Mark mark = marks[parent.vertex];
                            const auto is_new = static_cast<std::uint32_t>(mark.visit == 0);
                            parents[count].vertex = parent.vertex;
                            count += is_new;
                            const std::uint32_t visit = mark.visit | (count & -is_new);
                            marks[parent.vertex] = {visit, mark.lanes | parent.lanes};
                            *arc++ = {child, visit - 1, edge};
                          });
    layer.arcs.last = arc - arcs_.data();
    for (Source& source : sources_) {
      if (source.level == layer.level - 1) source.visit = marks[source.vertex].visit;
    }
    for (Visit& parent : std::span(parents, count)) {
      parent.lanes = std::exchange(marks[parent.vertex], {}).lanes;
    }
    return count;
  }

  const Adjacency* graph_ = nullptr;
  ParentScan scan_;
  std::vector<Source> sources_;
  BulkVector<Target> targets_;
  Range open_;                 ///< The targets of the current level.
  std::vector<Range> closed_;  ///< Those of each level before it.
  std::vector<Layer> layers_;
  std::vector<Mark> marks_;  ///< For each vertex, its visit on the newest layer.
  BulkVector<Visit> children_;
  BulkVector<Visit> parents_;
  BulkVector<Arc> arcs_;
  BulkVector<Values> paths_;
  BulkVector<Values> flow_;
  BulkVector<Values> flow_below_;
};

}  // namespace epiweave::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
