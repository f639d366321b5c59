// The kernels of Girvan-Newman. Blocks meet only at the ends of kernels, and through atomics.
#pragma once

#include <array>
#include <utility>

#include "epiweave/graph.hpp"
#include "level_sweep.cuh"

namespace epiweave::gpu {

inline constexpr int most_sweep_threads = 512;

/// What a component's last removal still owes its scores.
enum class Phase : std::uint8_t { settled, rerouted, finished };

struct Component {
  int first_vertex;
  int first_edge;
  int edge_count;
  std::size_t first_distance;
  double units;
  Stint stint;
  Phase phase = Phase::settled;
  int near_end = 0;  ///< Which end of the removed edge has the smaller side.
  int deepest = 0;   ///< Of the sweep from the two ends.
  int overflowed = 0;
};

struct Source {
  int component;
  int vertex;
};

/// One `LevelSweep`'s arrays for each vertex, or for each block, `stride` apart.
struct SweepArrays {
  int* depth;
  double* paths;
  double* flow;
  int* frontier;
  int* offered;
  std::size_t stride;
};

/// Everything on the device. Vertices and edges of all components lie end to end.
struct Forest {
  Component* components;
  Adjacency graph;
  const Pair* ends;
  const Pair* positions;  ///< Of each edge, in the neighbour lists of its two ends.
  double* priority;       ///< Turns an edge's sum into its score; 0 once it is out of play.
  FixedScore* scores;
  Removal* removals;
  std::uint16_t* distances;  ///< Null if only the scores are wanted.
  SweepArrays sides;         ///< For each vertex: the sweep from both ends of the removed edge.
  FixedScore* lost;          ///< For each vertex: the pairs' worth of paths that it lost.
  int* is_let_go;
  Source* sources;
  int* source_counts;  ///< Two, used in turn, so that one can be cleared while the other is read.
  int* unfinished;
};

struct SweepShared {
  std::array<double, most_sweep_threads / warp_size> by_warp;
  int frontier_size;
};

/// The greatest of the block's values.
__device__ inline double block_greatest(double value) {
  auto& by_warp = shared_memory<SweepShared>().by_warp;
  value = warp_reduce(value, Greatest{});
  __syncthreads();
  if (lane() == 0) by_warp[threadIdx.x / warp_size] = value;
  __syncthreads();
  for (unsigned warp = 0; warp < blockDim.x / warp_size; ++warp)
    value = Greatest{}(value, by_warp[warp]);
  return value;
}

__device__ inline LevelSweep sweep_of(const Forest& forest, const Component& component,
                                      const SweepArrays& arrays, std::size_t first) {
  return {{forest.graph.offsets + component.first_vertex, forest.graph.neighbor, forest.graph.edge},
          component.stint.first_size,
          arrays.depth + first,
          arrays.paths + first,
          arrays.flow + first,
          arrays.frontier + first,
          &shared_memory<SweepShared>().frontier_size};
}

__device__ inline std::uint16_t* row_of(const Forest& forest, const Component& component,
                                        int vertex) {
  return forest.distances + component.first_distance +
         static_cast<std::size_t>(vertex) * component.stint.first_size;
}

__device__ inline bool is_past_limits(const LevelSweep& sweep, int vertex) {
  return sweep.paths[vertex] > most_shortest_paths || sweep.depth[vertex] > longest_distance;
}

/// A block takes one source at a time: a full search, and half of each of its paths.
static __global__ void __launch_bounds__(most_sweep_threads, 1)
    search_from_sources(Forest forest, SweepArrays scratch, int count) {
  for (int item = static_cast<int>(blockIdx.x); item < count; item += static_cast<int>(gridDim.x)) {
    const Source source = forest.sources[item];
    Component& component = forest.components[source.component];
    const LevelSweep sweep = sweep_of(forest, component, scratch, blockIdx.x * scratch.stride);
    int* const offered = scratch.offered + blockIdx.x * scratch.stride;
    sweep.for_each_vertex([&](int vertex) {
      sweep.depth[vertex] = LevelSweep::unreached;
      offered[vertex] = vertex == source.vertex ? 1 : 0;
    });
    const auto place = [&](int vertex, int level) {
      if (offered[vertex] != 0 && sweep.depth[vertex] == LevelSweep::unreached)
        sweep.depth[vertex] = level;
    };
    const int deepest =
        sweep.count_paths(place, [&](int vertex) { atomicExch(&offered[vertex], 1); });
    sweep.for_each_vertex([&](int vertex) {
      if (forest.distances != nullptr) {
        row_of(forest, component, source.vertex)[vertex] =
            static_cast<std::uint16_t>(sweep.depth[vertex]);
      }
      if (is_past_limits(sweep, vertex)) atomicExch(&component.overflowed, 1);
      sweep.flow[vertex] = component.units / 2 / sweep.paths[vertex];
    });
    sweep.spread(deepest, forest.scores);
  }
}

/// A block takes one source of a smaller side at a time: it updates the distances of the pairs that
/// used the edge, and moves the share that each lost onto its remaining shortest paths.
static __global__ void __launch_bounds__(most_sweep_threads, 1)
    reroute_sources(Forest forest, SweepArrays scratch, int turn) {
  const int count = forest.source_counts[turn];
  for (int item = static_cast<int>(blockIdx.x); item < count; item += static_cast<int>(gridDim.x)) {
    const Source source = forest.sources[item];
    Component& component = forest.components[source.component];
    const LevelSweep sweep = sweep_of(forest, component, scratch, blockIdx.x * scratch.stride);
    const LevelSweep sides = sweep_of(forest, component, forest.sides, component.first_vertex);
    FixedScore* const lost = forest.lost + component.first_vertex;
    // No other block touches this row: all sources are on one side, and write to rows of the other.
    std::uint16_t* const row = row_of(forest, component, source.vertex);
    sweep.for_each_vertex([&](int vertex) {
      sweep.depth[vertex] = forest.is_let_go[component.first_vertex + vertex] != 0
                                ? LevelSweep::unreached
                                : row[vertex];
    });
    const auto delay_orphans = [&](int vertex, int level) {
      if (sweep.depth[vertex] + 1 == level && sweep.paths[vertex] == 0) sweep.depth[vertex] = level;
    };
    const int deepest = sweep.count_paths(delay_orphans, [](int) {});

    const int far_root = (1 - component.near_end) * LevelSweep::second_root;
    const int to_far_end = LevelSweep::level_of(sides.depth[source.vertex]) + 1;
    FixedScore lost_by_source = 0;
    sweep.for_each_vertex([&](int target) {
      sweep.flow[target] = 0;
      const int before = row[target];
      const int beyond = sides.depth[target] - far_root;
      if (beyond < 0 || beyond >= sweep.size || before != to_far_end + beyond) return;
      const bool stood = sweep.depth[target] == before;
      const double moved =
          component.units * lost_share(sides.paths[source.vertex] * sides.paths[target],
                                       stood ? sweep.paths[target] : 0);
      if (is_past_limits(sweep, target)) atomicExch(&component.overflowed, 1);
      sweep.flow[target] = moved / sweep.paths[target];
      atomic_add(&lost[target], to_fixed(moved));
      lost_by_source += to_fixed(moved);
      if (!stood)
        row[target] = row_of(forest, component, target)[source.vertex] =
            static_cast<std::uint16_t>(sweep.depth[target]);
    });
    atomic_add(&lost[source.vertex], lost_by_source);
    sweep.spread(deepest, forest.scores);
  }
}

/// One block's step in one component. Every thread holds the same copy of the component.
class Remover {
 public:
  __device__ Remover(const Forest& forest, Component& component)
      : forest_(forest),
        component_(component),
        sides_(sweep_of(forest, component, forest.sides, component.first_vertex)) {}

  /// Returns the component's next phase.
  __device__ Phase step(int turn) {
    if (component_.overflowed != 0) return Phase::finished;
    if (component_.phase == Phase::rerouted) {
      FixedScore* const lost = forest_.lost + component_.first_vertex;
      subtract_lost_paths(
          [lost](int vertex) { return static_cast<double>(std::exchange(lost[vertex], 0)); });
    }
    const int edge = choose_edge();
    const double betweenness = static_cast<double>(forest_.scores[edge]) / component_.units;
    if (!component_.stint.can_resolve(betweenness)) return Phase::finished;
    remove(edge);
    component_.stint.count_removal(betweenness);

    const int near_size = explore_sides(forest_.ends[edge]);
    const bool splits = !near_side_leads_out();
    if (splits) component_.stint.size -= near_size;
    if (component_.stint.is_over()) return Phase::finished;
    if (splits) {
      let_go(near_size);
      return Phase::settled;
    }
    sides_.for_each_vertex([&](int vertex) {
      if (is_near(vertex))
        forest_.sources[atomicAdd(&forest_.source_counts[turn], 1)] = {static_cast<int>(blockIdx.x),
                                                                       vertex};
    });
    return Phase::rerouted;
  }

 private:
  [[nodiscard]] __device__ bool is_on_side(int vertex, int end) const {
    return sides_.depth[vertex] != LevelSweep::unreached &&
           sides_.depth[vertex] / LevelSweep::second_root == end;
  }
  [[nodiscard]] __device__ bool is_near(int vertex) const {
    return is_on_side(vertex, component_.near_end);
  }

  [[nodiscard]] __device__ double score(int edge) const {
    return static_cast<double>(forest_.scores[edge]) * forest_.priority[edge];
  }

  [[nodiscard]] __device__ int choose_edge() const {
    const int first = component_.first_edge + static_cast<int>(threadIdx.x);
    const int last = component_.first_edge + component_.edge_count;
    const int step = static_cast<int>(blockDim.x);
    double top = 0;
    for (int edge = first; edge < last; edge += step) top = Greatest{}(top, score(edge));
    const double tied = lowest_tied_score(block_greatest(top));
    int edge = top >= tied ? first : last;
    while (edge < last && score(edge) < tied) edge += step;
    return static_cast<int>(-block_greatest(-edge));
  }

  __device__ void remove(int edge) const {
    if (threadIdx.x != 0) return;
    forest_.removals[component_.first_edge + component_.stint.removals] = {
        edge - component_.first_edge, score(edge)};
    forest_.priority[edge] = 0;
    forest_.graph.neighbor[forest_.positions[edge].a] = forest_.ends[edge].a;
    forest_.graph.neighbor[forest_.positions[edge].b] = forest_.ends[edge].b;
  }

  /// Hangs each vertex from the nearer end, and counts its paths there. Returns the smaller size.
  __device__ int explore_sides(Pair ends) {
    const std::uint16_t* const from_a = row_of(forest_, component_, ends.a);
    const std::uint16_t* const from_b = row_of(forest_, component_, ends.b);
    sides_.for_each_vertex([&](int vertex) {
      const bool is_aside = from_a[vertex] == from_b[vertex] ||
                            forest_.is_let_go[component_.first_vertex + vertex] != 0;
      sides_.depth[vertex] = is_aside ? LevelSweep::unreached
                             : from_a[vertex] < from_b[vertex]
                                 ? from_a[vertex]
                                 : from_b[vertex] + LevelSweep::second_root;
    });
    component_.deepest = sides_.count_paths([](int, int) {}, [](int) {});
    const int size_a = sides_.gather([&](int vertex) { return is_on_side(vertex, 0); });
    const int size_b = sides_.gather([&](int vertex) { return is_on_side(vertex, 1); });
    component_.near_end = size_a <= size_b ? 0 : 1;
    return size_a <= size_b ? size_a : size_b;
  }

  [[nodiscard]] __device__ bool near_side_leads_out() const {
    double exits = 0;
    sides_.pull(
        sides_.gather([&](int vertex) { return is_near(vertex); }),
        [&](int, int position) { return is_near(sides_.graph.neighbor[position]) ? 0.0 : 1.0; },
        [&](int, double count) { exits += count; });
    return block_greatest(exits) > 0;
  }

  /// `lost(vertex)` is the worth, in fixed-point units, of its paths through the removed edge.
  template <class Lost>
  __device__ void subtract_lost_paths(Lost lost) const {
    sides_.for_each_vertex([&](int vertex) {
      if (sides_.depth[vertex] != LevelSweep::unreached)
        sides_.flow[vertex] = -lost(vertex) / sides_.paths[vertex];
    });
    sides_.spread(component_.deepest, forest_.scores);
  }

  /// After a split, follows only the larger part.
  __device__ void let_go(int near_size) const {
    sides_.for_each_vertex([&](int vertex) {
      if (is_near(vertex)) forest_.is_let_go[component_.first_vertex + vertex] = 1;
    });
    for (int e = static_cast<int>(threadIdx.x); e < component_.edge_count;
         e += static_cast<int>(blockDim.x)) {
      if (is_near(forest_.ends[component_.first_edge + e].a))
        forest_.priority[component_.first_edge + e] = 0;
    }
    subtract_lost_paths(
        [&](int vertex) { return is_near(vertex) ? 0 : near_size * component_.units; });
  }

  const Forest& forest_;
  Component& component_;
  LevelSweep sides_;
};

/// A block for each component: removes its next edge, and lists the sources to reroute.
static __global__ void __launch_bounds__(most_sweep_threads, 1)
    remove_next_edges(Forest forest, int turn) {
  if (blockIdx.x == 0 && threadIdx.x == 0) forest.source_counts[1 - turn] = 0;
  Component component = forest.components[blockIdx.x];
  if (component.phase == Phase::finished) return;
  component.phase = Remover(forest, component).step(turn);
  __syncthreads();
  if (threadIdx.x != 0) return;
  forest.components[blockIdx.x] = component;
  if (component.phase == Phase::finished) atomicAdd(forest.unfinished, -1);
}

}  // namespace epiweave::gpu
