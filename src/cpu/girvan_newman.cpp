#include "cpu/girvan_newman.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "common/parallel.hpp"
#include "cpu/folded_trees.hpp"
#include "cpu/score_accounts.hpp"
#include "cpu/source_batch.hpp"

namespace epiweave::cpu {
namespace {

/// The edge scores of one component, kept up to date as its edges are removed.
template <class Distance>
class Dismantler {
 public:
  Dismantler(const Graph& component, bool keep_distances)
      : graph_(with_trees_last(component)),
        adjacency_(graph_),
        trees_(adjacency_, graph_.edges.size()),
        size_(trees_.core_end()),
        units_(units_per_pair(graph_.vertex_count)),
        distances_(keep_distances ? size_ : 0, round_up(size_, 2 * lane_count), 0),
        sides_{EdgeSide(size_, graph_.edges.size()), EdgeSide(size_, graph_.edges.size())},
        accounts_(size_ < smallest_shared ? 1 : thread_count(), size_, graph_.edges.size()) {
    std::vector<Range> batches = split({0, size_}, lane_count);
    std::ranges::reverse(batches);  // Later sources have more targets, so they go first.
    share_out(batches.size(), accounts_.workers(), [&](std::size_t worker, std::size_t b) {
      Batch::of_this_thread().search(adjacency_, trees_.weights().first(size_), batches[b], units_,
                                     distances_, accounts_.open(worker).scores);
    });
    accounts_.merge();
    score_trees(graph_.vertex_count);
  }

  [[nodiscard]] double betweenness(std::size_t edge) const {
    return static_cast<double>(accounts_.total(edge)) / units_;
  }

  std::vector<Removal> run_stint() {
    priority_.assign(graph_.edges.size(), 1 / units_);
    for (std::size_t e = 0; e < graph_.weights.size(); ++e) priority_[e] /= graph_.weights[e];
    std::vector<Removal> removals;
    Stint stint{.first_size = graph_.vertex_count, .size = graph_.vertex_count};
    for (;;) {
      const std::size_t edge = choose_edge();
      if (!stint.can_resolve(betweenness(edge))) return removals;
      removals.push_back({static_cast<std::int32_t>(edge), score(edge)});
      stint.count_removal(betweenness(edge));
      if (!remove(edge, stint)) return removals;
    }
  }

 private:
  using Batch = SourceBatch<Distance>;

  /// Below this many vertices, handing work to another thread costs more than doing it.
  static constexpr std::size_t smallest_shared = 192;

  void score_trees(int component_size) {
    trees_.for_each_edge([&](std::uint32_t edge, double below) {
      accounts_.totals().scores[edge] = to_fixed(below * (component_size - below) * units_);
    });
  }

  [[nodiscard]] double score(std::size_t edge) const {
    return static_cast<double>(accounts_.total(edge)) * priority_[edge];
  }

  /// The first edge that ties with the highest score. That edge also set a record in passing.
  std::size_t choose_edge() {
    records_.clear();
    double top = 0;
    for (std::size_t e = 0; e < priority_.size(); ++e) {
      if (score(e) > top) [[unlikely]] {
        top = score(e);
        records_.push_back(e);
      }
    }
    return *std::ranges::find_if(records_,
                                 [&](std::size_t e) { return score(e) >= lowest_tied_score(top); });
  }

  /// Returns whether the scores are up to date and the stint goes on.
  bool remove(std::size_t edge, Stint& stint) {
    priority_[edge] = 0;
    if (trees_.holds(edge)) return cut_branch(edge, stint);
    const std::array ends{graph_.edges[edge].a, graph_.edges[edge].b};
    adjacency_.remove(graph_.edges[edge]);
    for (const int i : {0, 1}) {
      from_end_[i].assign(distances_.row(ends[i]).begin(), distances_.row(ends[i]).end());
    }
    const int near = lead_of_first_end() <= 0 ? 0 : 1;
    const int far = 1 - near;
    explore_sides(ends, near);
    const bool goes_on = sides_[near].is_cut_off() ? let_go(sides_[near], sides_[far], stint)
                                                   : !stint.is_over() && reroute(near, far);
    for (const int end : ends) trees_.fold(adjacency_, end);
    return goes_on;
  }

  /// The far side is the larger, so the near one is both explored and ranked in the meantime.
  void explore_sides(const std::array<std::int32_t, 2>& ends, int near) {
    const std::size_t workers = size_ < 4 * smallest_shared ? 1 : accounts_.workers();
    share_out(2, workers, [&](std::size_t, std::size_t task) {
      const int i = task == 0 ? 1 - near : near;
      sides_[i].template explore<Distance>(adjacency_, ends[i], from_end_[i], from_end_[1 - i]);
      if (i == near && !sides_[near].is_cut_off()) rank_sources(near, 1 - near);
    });
  }

  /// How many more vertices are nearer to the removed edge's first end than to its second.
  [[nodiscard]] int lead_of_first_end() const {
    const std::span<const std::uint8_t> in_core = trees_.in_core();
    int lead = 0;
    for (std::size_t v = 0; v < size_; ++v) {
      // In the core the two distances differ by 1 at most; elsewhere they are stale, and masked.
      lead += static_cast<std::int8_t>((from_end_[1][v] - from_end_[0][v]) & -in_core[v]);
    }
    return lead;
  }

  /// After a split, follows only one part. The other waits for a stint of its own.
  bool let_go(const EdgeSide& gone, EdgeSide& kept, Stint& stint) {
    double size = 0;
    for (const std::uint32_t vertex : gone.members()) {
      size += trees_.weights()[vertex];
      trees_.drop(vertex);
      const auto [first, last] = adjacency_.lists[vertex];
      for (std::uint32_t p = first; p < last; ++p) priority_[adjacency_.edge[p]] = 0;
    }
    return shrink(size, kept, stint);
  }

  bool cut_branch(std::size_t edge, Stint& stint) {
    const FoldedTrees::Branch branch = trees_.cut(edge);
    from_end_[1].assign(size_, unreached<Distance>);
    sides_[0].template explore<Distance>(adjacency_, branch.root, distances_.row(branch.root),
                                         from_end_[1]);
    return shrink(branch.size, sides_[0], stint);
  }

  /// Takes away the paths to `gone` vertices, which all ran through the end of the side `kept`.
  bool shrink(double gone, EdgeSide& kept, Stint& stint) {
    stint.size -= static_cast<int>(gone);
    if (stint.is_over()) return false;
    lost_.clear();
    for (const std::uint32_t vertex : kept.members())
      lost_.push_back(gone * trees_.weights()[vertex]);
    kept.subtract_paths(lost_, units_, accounts_.totals().scores);
    score_trees(stint.size);
    return true;
  }

  bool reroute(int near, int far) {
    const Detours<Distance> detours{sides_[near], sides_[far], from_end_[near], from_end_[far],
                                    trees_.weights()};
    const std::vector<Range> batches = split({0, sources_.size()}, lane_count);
    lost_by_source_.resize(sources_.size());
    std::atomic<bool> followed = true;
    share_out(batches.size(), accounts_.workers(), [&](std::size_t worker, std::size_t b) {
      const Range batch = batches[b];
      if (!Batch::of_this_thread().reroute(adjacency_, detours,
                                           std::span(sources_).subspan(batch.first, batch.size()),
                                           units_, distances_, accounts_.open(worker),
                                           std::span(lost_by_source_).subspan(batch.first))) {
        followed = false;
      }
    });
    if (!followed) return false;
    accounts_.merge();

    lost_.resize(sources_.size());
    for (std::size_t i = 0; i < sources_.size(); ++i) lost_[ranked_[i].second] = lost_by_source_[i];
    sides_[near].subtract_paths(lost_, units_, accounts_.totals().scores);
    lost_.resize(detours.far.members().size());
    for (std::size_t i = 0; i < lost_.size(); ++i) {
      lost_[i] = static_cast<double>(std::exchange(accounts_.totals().lost_by_far[i], 0)) / units_;
    }
    sides_[far].subtract_paths(lost_, units_, accounts_.totals().scores);
    return true;
  }

  /// Orders the sources by falling number of targets. Sources with like numbers have like targets,
  /// so a batch fills its lanes; and the longest batches start first.
  void rank_sources(int near, int far) {
    const std::span<const std::uint32_t> members = sides_[near].members();
    const Batch& batch = Batch::of_this_thread();
    ranked_.resize(members.size());
    for (std::uint32_t i = 0; i < members.size(); ++i) {
      const auto offset = static_cast<Distance>(from_end_[near][members[i]] + 1);
      const int targets =
          members.size() <= lane_count
              ? 0
              : batch.count_targets(distances_.row(members[i]), offset, from_end_[far]);
      ranked_[i] = {-targets, i};
    }
    std::ranges::sort(ranked_);
    sources_.clear();
    for (const auto& [targets, i] : ranked_) sources_.push_back(members[i]);
  }

  Graph graph_;
  Adjacency adjacency_;
  FoldedTrees trees_;
  std::size_t size_;  ///< The vertices from here on were in trees from the start.
  double units_;
  Matrix<Distance> distances_;
  std::array<EdgeSide, 2> sides_;
  std::array<std::vector<Distance>, 2> from_end_;
  ScoreAccounts accounts_;
  std::vector<double> priority_;  ///< Turns an edge's sum into its score; 0 once it is out of play.
  std::vector<std::size_t> records_;
  std::vector<std::pair<int, std::uint32_t>> ranked_;
  std::vector<std::uint32_t> sources_;
  std::vector<double> lost_by_source_;
  std::vector<double> lost_;
};

/// No two vertices are further apart than twice the depth of a search from any one.
int diameter_bound(const Graph& component) {
  if (component.vertex_count < int{unreached<std::uint8_t>}) return component.vertex_count;
  const Adjacency graph(component);
  std::vector<int> depth(graph.vertex_count(), -1);
  std::vector<std::uint32_t> queue{0};
  depth[0] = 0;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const auto [first, last] = graph.lists[queue[next]];
    for (const std::uint32_t vertex : std::span(graph.neighbor).subspan(first, last - first)) {
      if (depth[vertex] >= 0) continue;
      depth[vertex] = depth[queue[next]] + 1;
      queue.push_back(vertex);
    }
  }
  return 2 * depth[queue.back()];
}

/// Runs `work` on a dismantler whose distances are bytes wherever those are sure to be enough.
template <class Work>
auto with_dismantler(const Graph& component, bool keep_distances, const Work& work) {
  if (diameter_bound(component) < int{unreached<std::uint8_t>}) {
    return work(Dismantler<std::uint8_t>(component, keep_distances));
  }
  return work(Dismantler<std::uint16_t>(component, keep_distances));
}

}  // namespace

std::vector<double> edge_betweenness(const Graph& component) {
  return with_dismantler(component, false, [&](const auto& dismantler) {
    std::vector<double> scores(component.edges.size());
    for (std::size_t e = 0; e < scores.size(); ++e) scores[e] = dismantler.betweenness(e);
    return scores;
  });
}

std::vector<std::vector<Removal>> remove_edges(std::span<const Graph> components) {
  std::vector<std::vector<Removal>> removals(components.size());
  share_out(components.size(), thread_count(), [&](std::size_t, std::size_t c) {
    removals[c] = with_dismantler(components[c], true,
                                  [](auto dismantler) { return dismantler.run_stint(); });
  });
  return removals;
}

}  // namespace epiweave::cpu
