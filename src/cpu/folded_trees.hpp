#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "cpu/adjacency.hpp"

namespace epiweave::cpu {

/// The trees that hang from a component. No other edge's removal changes a path within one, so each
/// is taken out of the graph, and counts as extra weight on the vertex that it hangs from. What
/// is left is the *core*.
class FoldedTrees {
 public:
  /// Folds all the trees of `graph`. If it is itself a tree, one vertex stays.
  FoldedTrees(Adjacency& graph, std::size_t edge_count)
      : weights_(graph.vertex_count(), 1),
        parent_(graph.vertex_count(), none),
        in_core_(graph.vertex_count(), 1),
        is_gone_(graph.vertex_count()),
        below_edge_(edge_count, none) {
    for (std::uint32_t vertex = graph.vertex_count(); vertex-- > 0;) fold(graph, vertex);
  }

  /// For each vertex, 1 if it is neither folded nor dropped.
  [[nodiscard]] std::span<const std::uint8_t> in_core() const { return in_core_; }

  /// One past the last such vertex.
  [[nodiscard]] std::size_t core_end() const {
    std::size_t end = in_core_.size();
    while (in_core_[end - 1] == 0) --end;
    return end;
  }

  /// For each vertex, 1 and all that is folded into it.
  [[nodiscard]] std::span<const double> weights() const { return weights_; }
  [[nodiscard]] bool holds(std::size_t edge) const { return below_edge_[edge] != none; }

  /// Folds `vertex` into its neighbour if it is a leaf, and so on up.
  void fold(Adjacency& graph, std::uint32_t vertex) {
    while (graph.lists[vertex].last == graph.lists[vertex].first + 1) {
      const std::uint32_t position = graph.lists[vertex].first;
      const std::uint32_t parent = graph.neighbor[position];
      edges_.push_back(graph.edge[position]);
      below_edge_[edges_.back()] = vertex;
      parent_[vertex] = parent;
      in_core_[vertex] = 0;
      weights_[parent] += weights_[vertex];
      graph.remove({static_cast<std::int32_t>(vertex), static_cast<std::int32_t>(parent)});
      vertex = parent;
    }
  }

  struct Branch {
    std::uint32_t root;  ///< The vertex of the graph that it hung from.
    double size;
  };

  /// Cuts off all that hangs below one of the trees' edges.
  Branch cut(std::size_t edge) {
    Branch branch{below_edge_[edge], weights_[below_edge_[edge]]};
    is_gone_[branch.root] = true;
    while (parent_[branch.root] != none) {
      branch.root = parent_[branch.root];
      weights_[branch.root] -= branch.size;
    }
    return branch;
  }

  /// Takes note that a vertex of the graph has left the component, with its tree.
  void drop(std::uint32_t vertex) {
    is_gone_[vertex] = true;
    in_core_[vertex] = 0;
  }

  /// Calls `use(edge, vertices below it)` for each edge; with 0 for one that has just left.
  template <class Use>
  void for_each_edge(const Use& use) {
    for (auto edge = edges_.rbegin(); edge != edges_.rend(); ++edge) {
      const std::uint32_t vertex = below_edge_[*edge];
      if (is_gone_[parent_[vertex]]) is_gone_[vertex] = true;
      use(*edge, is_gone_[vertex] ? 0 : weights_[vertex]);
    }
    std::erase_if(edges_, [this](std::uint32_t edge) { return is_gone_[below_edge_[edge]]; });
  }

 private:
  static constexpr std::uint32_t none = ~0U;

  std::vector<double> weights_;
  std::vector<std::uint32_t> parent_;
  std::vector<std::uint8_t> in_core_;
  std::vector<bool> is_gone_;
  std::vector<std::uint32_t> below_edge_;
  std::vector<std::uint32_t> edges_;  ///< Each comes after all that are below it.
};

/// The same graph, renumbered so that tables of its core need no room for its trees.
inline Graph with_trees_last(Graph graph) {
  Adjacency adjacency(graph);
  const FoldedTrees trees(adjacency, graph.edges.size());
  std::vector<std::int32_t> number(graph.vertex_count);
  std::int32_t next_in_core = 0;
  std::int32_t last_in_tree = graph.vertex_count;
  for (std::size_t v = 0; v < number.size(); ++v) {
    number[v] = trees.in_core()[v] != 0 ? next_in_core++ : --last_in_tree;
  }
  for (Pair& edge : graph.edges) edge = {number[edge.a], number[edge.b]};
  return graph;
}

}  // namespace epiweave::cpu
