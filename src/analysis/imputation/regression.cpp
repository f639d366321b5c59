#include <algorithm>
#include <unordered_map>

#include "analysis/imputation/blend.hpp"
#include "analysis/imputation/methods.hpp"

namespace epiweave::imputation {
namespace {

Cells weighted_means(Algebra& algebra, const Cells& values, const Matrix<Neighbor>& weights) {
  const WeightedSums sums = algebra.weighted_sums(values, weights);
  return map_cells([](float total, float weight) { return weight > 0 ? total / weight : 0; },
                   sums.total, sums.weight);
}

/// The genes that share the most annotations with each gene, a rare annotation counting for more.
Matrix<Neighbor> annotation_neighbors(const Axis& axis, std::size_t k) {
  std::unordered_map<int, std::vector<std::int32_t>> genes_of;
  for (std::int32_t gene = 0; gene < std::ssize(axis.annotations); ++gene) {
    for (const int term : axis.annotations[gene]) genes_of[term].push_back(gene);
  }
  Matrix<Neighbor> neighbors(axis.keys.size(), k, {});
  for_each_index(axis.keys.size(), [&](std::size_t gene) {
    std::vector<float> shared(axis.keys.size());
    for (const int term : axis.annotations[gene]) {
      const std::vector<std::int32_t>& members = genes_of.at(term);
      for (const std::int32_t other : members)
        shared[other] += 1 / static_cast<float>(members.size());
    }
    std::vector<Neighbor> all;
    for (std::int32_t other = 0; other < std::ssize(shared); ++other) {
      if (std::cmp_not_equal(other, gene) && shared[other] > 0)
        all.push_back({other, shared[other]});
    }
    std::ranges::partial_sort_copy(all, neighbors.row(gene), [&](Neighbor a, Neighbor b) {
      return std::pair(a.value, axis.keys[a.gene]) > std::pair(b.value, axis.keys[b.gene]);
    });
  });
  return neighbors;
}

void add_annotation_features(Backend& backend, const Problem& problem, const Standardizer& unit,
                             std::size_t k, Features& features) {
  features.add([&](std::size_t i, std::size_t j) {
    const std::vector<int>& others = problem.columns.annotations[j];
    return std::log1p(std::ranges::count_if(problem.rows.annotations[i], [&](int term) {
      return std::ranges::binary_search(others, term);
    }));
  });
  features.add_sides(problem, [&](const Problem& side, bool) {
    return weighted_means(backend.algebra(), unit.apply(*side.scores),
                          annotation_neighbors(side.rows, k));
  });
}

}  // namespace

void add_neighbor_features(Backend& backend, const Problem& problem, const Standardizer& unit,
                           const Neighborhood& near, Features& features) {
  Algebra& algebra = backend.algebra();
  const Cells estimate = unit.apply(near.estimate.value);
  const Cells complete = filled(unit.apply(*problem.scores), estimate);
  const auto log_weight = [](float weight) { return std::log(weight + 1e-6F); };
  features.add([&](std::size_t i, std::size_t j) { return estimate(i, j); });
  features.add(
      [&](std::size_t i, std::size_t j) { return log_weight(near.estimate.weight(i, j)); });

  const auto from_each_side = [&](const auto& summarize) {
    features.add_sides(problem, [&](const Problem& side, bool is_transposed) {
      return summarize(unit.apply(*side.scores), near.side(is_transposed));
    });
  };
  const auto root = [](const Cells& cells) {
    return map_cells([](float value) { return std::sqrt(value); }, cells);
  };
  const auto squared = [](const Cells& cells) {
    return map_cells([](float value) { return value * value; }, cells);
  };
  using Side = Neighborhood::Side;
  from_each_side([&](const Cells& scores, const Side& side) {
    return weighted_means(algebra, scores, side.neighbors);
  });
  from_each_side([&](const Cells& scores, const Side& side) {
    return root(weighted_means(algebra, squared(scores), side.neighbors));
  });
  from_each_side([&](const Cells& scores, const Side& side) {
    return weighted_means(algebra,
                          map_cells([](float score) { return score < 0 ? 0 : score; }, scores),
                          side.neighbors);
  });
  from_each_side(
      [&](const Cells&, const Side& side) { return map_cells(log_weight, side.sums.weight); });
  features.add_both(*near.rows, *near.columns,
                    [&](const Side& side, std::size_t gene, std::size_t) {
                      return deviation(side.means[gene], unit.centre) / unit.scale;
                    });

  // The interactions between the neighbours of the one gene and those of the other.
  const auto between = [&](const Cells& cells) {
    return weighted_means(algebra, transposed(weighted_means(algebra, cells, near.rows->neighbors)),
                          near.columns->neighbors);
  };
  for (const Cells& means : {between(complete), root(between(squared(complete))),
                             between(mask_of(unit.apply(*problem.scores)))}) {
    features.add([&](std::size_t i, std::size_t j) { return means(j, i); });
  }
}

Estimate estimate_by_regression(Backend& backend, const Problem& problem, std::size_t k,
                                std::uint64_t seed, Progress& progress) {
  const Standardizer unit(*problem.scores);
  const auto describe = [&](const Problem& part, Features& features) {
    const Neighborhood near = estimate_from_neighbors(backend, part, {k});
    add_neighbor_features(backend, part, unit, near, features);
    constexpr std::size_t nearest_alone = 4;
    for (std::size_t rank = 0; rank < std::min(nearest_alone, k); ++rank) {
      const auto donor = [&](const Neighborhood::Side& side, std::size_t gene) {
        return side.neighbors(gene, rank).gene;
      };
      const auto standard = [&](std::int64_t i, std::int64_t j, double otherwise) {
        const double score = i < 0 || j < 0 ? missing : (*part.scores)(i, j);
        return ((std::isnan(score) ? otherwise : score) - unit.centre) / unit.scale;
      };
      features.add([&](std::int32_t i, std::int32_t j) {
        return standard(donor(*near.rows, i), j, near.estimate.value(i, j));
      });
      features.add([&](std::int32_t i, std::int32_t j) {
        return standard(i, donor(*near.columns, j), near.estimate.value(i, j));
      });
    }
    if (!part.rows.annotations.empty()) add_annotation_features(backend, part, unit, k, features);
  };
  return estimate_by_blending(problem, unit, inner_folds(problem, seed), Blend::linear, describe,
                              progress);
}

}  // namespace epiweave::imputation
