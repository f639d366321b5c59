#include "girvan_newman.cuh"

#include <algorithm>
#include <bit>
#include <numeric>

#include "epiweave/errors.hpp"
#include "girvan_newman_kernels.cuh"

namespace epiweave::gpu {
namespace {

/// Components laid end to end, as the kernels want them.
struct Layout {
  explicit Layout(std::span<const Graph> graphs) {
    for (const Graph& graph : graphs) add(graph);
  }

  void add(const Graph& graph) {
    const int n = graph.vertex_count;
    const auto first_edge = static_cast<int>(ends.size());
    const double units = units_per_pair(n);
    for (int vertex = 0; vertex < n; ++vertex)
      sources.push_back({static_cast<int>(components.size()), vertex});
    components.push_back({static_cast<int>(offsets.size()) - 1,
                          first_edge,
                          static_cast<int>(graph.edges.size()),
                          distance_count,
                          units,
                          {.first_size = n, .size = n}});
    distance_count += static_cast<std::size_t>(n) * n;
    largest = std::max(largest, n);

    std::vector<int> next(n + 1, 0);
    next[0] = offsets.back();
    for (const Pair edge_ends : graph.edges) {
      ++next[edge_ends.a + 1];
      ++next[edge_ends.b + 1];
    }
    std::partial_sum(next.begin(), next.end(), next.begin());
    offsets.insert(offsets.end(), next.begin() + 1, next.end());
    neighbor.resize(offsets.back());
    edge.resize(offsets.back());
    for (std::size_t e = 0; e < graph.edges.size(); ++e) {
      const Pair both = graph.edges[e];
      const Pair at{next[both.a]++, next[both.b]++};
      neighbor[at.a] = both.b;
      neighbor[at.b] = both.a;
      edge[at.a] = edge[at.b] = static_cast<int>(ends.size());
      ends.push_back(both);
      positions.push_back(at);
      priority.push_back(1 / units / (graph.weights.empty() ? 1 : graph.weights[e]));
    }
  }

  std::vector<Component> components;
  std::vector<Source> sources;
  std::vector<int> offsets{0};
  std::vector<int> neighbor;
  std::vector<int> edge;
  std::vector<Pair> ends;
  std::vector<Pair> positions;
  std::vector<double> priority;
  std::size_t distance_count = 0;
  int largest = 0;
};

struct SweepBuffers {
  static constexpr std::size_t bytes_per_vertex = 3 * sizeof(int) + 2 * sizeof(double);

  SweepBuffers(std::size_t copies, std::size_t length)
      : integers(3 * copies * length),
        reals(2 * copies * length),
        arrays{integers.data(),
               reals.data(),
               reals.data() + copies * length,
               integers.data() + copies * length,
               integers.data() + 2 * copies * length,
               length} {}

  Buffer<int> integers;
  Buffer<double> reals;
  SweepArrays arrays;
};

/// The scores of some components, kept up to date on the device as their edges are removed.
class Dismantler {
 public:
  Dismantler(const Device& device, const Layout& layout, bool keep_distances)
      : components_(layout.components),
        offsets_(layout.offsets),
        neighbor_(layout.neighbor),
        edge_(layout.edge),
        ends_(layout.ends),
        positions_(layout.positions),
        priority_(layout.priority),
        scores_(Buffer<FixedScore>::zeros(layout.ends.size())),
        removals_(Buffer<Removal>::zeros(layout.ends.size())),
        distances_(keep_distances ? layout.distance_count : 0),
        sides_(1, layout.sources.size()),
        lost_(Buffer<FixedScore>::zeros(layout.sources.size())),
        is_let_go_(Buffer<int>::zeros(layout.sources.size())),
        sources_(layout.sources),
        counters_(std::vector{static_cast<int>(layout.components.size()), 0, 0}),
        grid_(sweep_grid(device, layout)),
        scratch_(grid_.blocks.x, layout.largest) {
    launch(search_from_sources, grid_, forest(), scratch_.arrays,
           static_cast<int>(sources_.size()));
    const std::vector<Component> searched = components_.to_host();
    if (std::ranges::any_of(searched, &Component::overflowed)) throw InputError(past_path_limits);
  }

  [[nodiscard]] std::vector<FixedScore> scores() const { return scores_.to_host(); }

  std::vector<std::vector<Removal>> run_stints() {
    // The host only queues kernels, and looks up now and then. Finished components cost nothing.
    constexpr int most_rounds_unseen = 64;
    const Grid<SweepShared> each_component{static_cast<unsigned>(components_.size()),
                                           grid_.threads};
    for (int rounds = 2; counters_.to_host().front() > 0;
         rounds = std::min(2 * rounds, most_rounds_unseen)) {
      for (int round = 0; round < rounds; ++round) {
        launch(remove_next_edges, each_component, forest(), round % 2);
        launch(reroute_sources, grid_, forest(), scratch_.arrays, round % 2);
      }
    }
    const std::vector<Removal> all = removals_.to_host();
    std::vector<std::vector<Removal>> removals;
    for (const Component& component : components_.to_host()) {
      removals.emplace_back(all.begin() + component.first_edge,
                            all.begin() + component.first_edge + component.stint.removals);
    }
    return removals;
  }

 private:
  /// As many blocks as the card runs at once, if there is work and memory for them.
  static Grid<SweepShared> sweep_grid(const Device& device, const Layout& layout) {
    const auto threads = std::clamp<unsigned>(std::bit_ceil(static_cast<unsigned>(layout.largest)),
                                              warp_size, most_sweep_threads);
    const cudaDeviceProp& card = device.properties();
    const std::size_t resident = static_cast<std::size_t>(card.multiProcessorCount) *
                                 std::min(16U, card.maxThreadsPerMultiProcessor / threads);
    const std::size_t affordable =
        device.free_memory() / 2 / (SweepBuffers::bytes_per_vertex * layout.largest);
    return {static_cast<unsigned>(
                std::max<std::size_t>(1, std::min({resident, affordable, layout.sources.size()}))),
            threads};
  }

  [[nodiscard]] Forest forest() const {
    return {components_.data(),   {offsets_.data(), neighbor_.data(), edge_.data()},
            ends_.data(),         positions_.data(),
            priority_.data(),     scores_.data(),
            removals_.data(),     distances_.data(),
            sides_.arrays,        lost_.data(),
            is_let_go_.data(),    sources_.data(),
            counters_.data() + 1, counters_.data()};
  }

  Buffer<Component> components_;
  Buffer<int> offsets_;
  Buffer<int> neighbor_;
  Buffer<int> edge_;
  Buffer<Pair> ends_;
  Buffer<Pair> positions_;
  Buffer<double> priority_;
  Buffer<FixedScore> scores_;
  Buffer<Removal> removals_;
  Buffer<std::uint16_t> distances_;
  SweepBuffers sides_;
  Buffer<FixedScore> lost_;
  Buffer<int> is_let_go_;
  Buffer<Source> sources_;
  Buffer<int> counters_;  ///< Unfinished components, then the two counts of sources.
  Grid<SweepShared> grid_;
  SweepBuffers scratch_;
};

}  // namespace

std::vector<double> edge_betweenness(const Device& device, const Graph& component) {
  device.select();
  std::vector<double> betweenness;
  const double units = units_per_pair(component.vertex_count);
  for (const FixedScore score : Dismantler(device, Layout({&component, 1}), false).scores()) {
    betweenness.push_back(static_cast<double>(score) / units);
  }
  return betweenness;
}

std::vector<std::vector<Removal>> remove_edges(const Device& device,
                                               std::span<const Graph> components) {
  if (components.empty()) return {};
  device.select();
  return Dismantler(device, Layout(components), true).run_stints();
}

}  // namespace epiweave::gpu
