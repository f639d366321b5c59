// What the network alone says of its modules and hubs.
#include <algorithm>
#include <numeric>

#include "epiweave/evaluation.hpp"

namespace epiweave {

std::vector<std::int32_t> degrees(const Graph& graph) {
  std::vector<std::int32_t> degree(graph.vertex_count);
  for (const auto [a, b] : graph.edges) {
    ++degree[a];
    ++degree[b];
  }
  return degree;
}

std::size_t genes_with_edges(const Graph& graph) {
  return graph.vertex_count - std::ranges::count(degrees(graph), 0);
}

std::vector<std::vector<std::int32_t>> inner_edges(const Graph& graph,
                                                   std::span<const Module> modules) {
  std::vector<std::vector<std::int32_t>> edges_from(graph.vertex_count);
  for (std::int32_t e = 0; e < std::ssize(graph.edges); ++e)
    edges_from[graph.edges[e].a].push_back(e);
  std::vector<std::vector<std::int32_t>> inner;
  std::vector<const Module*> last_seen_in(graph.vertex_count);
  for (const Module& module : modules) {
    for (const std::int32_t gene : module) last_seen_in[gene] = &module;
    inner.emplace_back();
    for (const std::int32_t gene : module) {
      std::ranges::copy_if(edges_from[gene], std::back_inserter(inner.back()), [&](std::int32_t e) {
        return last_seen_in[graph.edges[e].b] == &module;
      });
    }
  }
  return inner;
}

std::vector<double> cohesion(const Graph& graph, std::span<const Module> modules) {
  const std::vector<std::int32_t> degree = degrees(graph);
  const auto inner = inner_edges(graph, modules);
  std::vector<double> shares;
  for (std::size_t m = 0; m < modules.size(); ++m) {
    double ends = 0;
    for (const std::int32_t gene : modules[m]) ends += degree[gene];
    const auto inside = static_cast<double>(inner[m].size());
    shares.push_back(ends > 0 ? inside / (ends - inside) : missing);
  }
  return shares;
}

std::vector<bool> non_redundant(std::span<const Module> modules, std::span<const double> cohesion,
                                std::size_t genes) {
  std::vector<std::size_t> order(modules.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t m) { return deviation(cohesion[m], 0); });
  std::vector<bool> is_taken(genes);
  std::vector<bool> is_chosen(modules.size());
  for (const std::size_t m : order) {
    if (std::ranges::any_of(modules[m], [&](std::int32_t gene) { return is_taken[gene]; }))
      continue;
    for (const std::int32_t gene : modules[m]) is_taken[gene] = true;
    is_chosen[m] = true;
  }
  return is_chosen;
}

Module doubtful_hubs(const Graph& graph, std::span<const std::int32_t> ones) {
  if (graph.edges.empty() || ones.empty()) return {};
  const std::vector<std::int32_t> degree = degrees(graph);
  std::vector<std::int32_t> connected;
  for (std::size_t gene = 0; gene < degree.size(); ++gene) {
    if (degree[gene] > 0) connected.push_back(ones[gene]);
  }
  const auto middle = connected.begin() + std::ssize(connected) / 2;
  std::ranges::nth_element(connected, middle);
  const double mean_degree =
      2 * static_cast<double>(graph.edges.size()) / static_cast<double>(connected.size());
  Module hubs;
  for (std::int32_t gene = 0; gene < graph.vertex_count; ++gene) {
    if (degree[gene] >= 5 * mean_degree && 5 * ones[gene] <= *middle) hubs.push_back(gene);
  }
  std::ranges::stable_sort(hubs, std::greater{}, [&](std::int32_t gene) { return degree[gene]; });
  return hubs;
}

}  // namespace epiweave
