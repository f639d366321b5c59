#include "bench/named_operations.hpp"

#include <stdexcept>

#include "analysis/imputation/cellwise.hpp"
#include "analysis/statistics.hpp"
#include "epiweave/linkage.hpp"
#include "epiweave/modules.hpp"
#include "epiweave/similarity.hpp"

namespace epiweave::bench {
namespace {

Graph graph_of(const Matrix<double>& edges) {
  Graph graph{static_cast<int>(std::ranges::max(edges.cells())) + 1};
  for (std::size_t e = 0; e < edges.rows(); ++e)
    graph.edges.push_back({static_cast<int>(edges(e, 0)), static_cast<int>(edges(e, 1))});
  return graph;
}

Result holding_cells(Matrix<float> matrix) {
  return [held = std::move(matrix)] { return holding(held.cells())(); };
}

/// Row i has the rows i + 7, i + 14, ..., with the weights 1, 1/2, ...
Matrix<Neighbor> some_neighbors(std::size_t rows) {
  Matrix<Neighbor> neighbors(rows, 50);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t k = 1; k <= neighbors.columns(); ++k) {
      neighbors(i, k - 1) = {static_cast<std::int32_t>((i + 7 * k) % rows),
                             1 / static_cast<float>(k)};
    }
  }
  return neighbors;
}

/// On a Pearson matrix that is already there.
Operation reading(const std::string& name, Backend& backend, const Input& input) {
  const Profiles profiles = make_profiles(input, Transform::rows);
  const std::size_t n = profiles.genes.size();
  const std::shared_ptr matrix = backend.similarities(profiles.sets, n, pearson, {});
  matrix->compute({0, n}, 0);
  if (name == "survey") {
    return [matrix] {
      const Survey coarse = matrix->survey({});
      const Statistics found = statistics_of(coarse, matrix->survey(plan_fine_survey(coarse)));
      return holding(std::array{found.mean, found.variance, found.median});
    };
  }
  if (name == "candidates") {
    return [matrix] {
      std::vector<std::int32_t> ends;
      for (const auto [a, b] : matrix->candidates(0.2F)) ends.insert(ends.end(), {a, b});
      return holding(ends);
    };
  }
  if (name == "nearest") {
    return [matrix] {
      const Matrix<Neighbor> nearest = matrix->nearest(50, false);
      return holding_cells(imputation::map_cells([](Neighbor one) { return one.value; }, nearest));
    };
  }
  std::vector<Pair> pairs;
  const Matrix<Neighbor> neighbors = some_neighbors(n);
  for (std::int32_t i = 0; std::cmp_less(i, n); ++i) {
    for (const Neighbor other : neighbors.row(i).first(5)) pairs.push_back({i, other.gene});
  }
  return [matrix, pairs] { return holding(matrix->rescore(0, pairs)); };
}

/// On a square matrix: as it is, or with 0 in its missing cells.
Operation algebra(const std::string& name, Algebra& device, const Input& input) {
  const Matrix<float> gapped = imputation::map_cells(std::identity{}, input->scores);
  const Matrix<float> complete = imputation::zero_filled(gapped);
  const Matrix<Neighbor> neighbors = some_neighbors(gapped.rows());
  if (name == "weighted-sums") {
    return [=, &device] { return holding_cells(device.weighted_sums(gapped, neighbors).total); };
  }
  if (name == "local-fits") {
    return
        [=, &device] { return holding_cells(device.local_fits(gapped, complete, neighbors, 1)); };
  }
  const std::shared_ptr x = device.upload(complete);
  const std::shared_ptr y = device.upload(transposed(complete));
  if (name == "dot") return [=, &device] { return holding(std::array{device.dot(*x, *y)}); };
  return [=, &device, out = std::shared_ptr(device.upload(complete))]() -> Result {
    if (name == "multiply") device.multiply(*x, *y, Product::plain, *out);
    if (name == "combine") device.combine(2, *x, y.get(), 3, *x, *out);
    return [out] { return holding_cells(out->download())(); };
  };
}

}  // namespace

Operation similarity(Backend& backend, const Input& input, Measure measure, bool is_resident) {
  const Profiles profiles = make_profiles(input, Transform::rows);
  const auto prepare = [&backend, profiles, measure] {
    return std::shared_ptr(
        backend.similarities(profiles.sets, profiles.genes.size(), measure, {0.08, -0.08}));
  };
  return [prepare, rows = profiles.genes.size(),
          resident = is_resident ? prepare() : nullptr]() -> Result {
    const auto matrix = resident ? resident : prepare();
    matrix->compute({0, rows}, 0);
    matrix->rescore(0, std::array{Pair{0, 1}});  // Waits for the device.
    return [matrix] { return holding(matrix->cells())(); };
  };
}

Operation operation_named(const std::string& name, Backend& backend, const Input& input) {
  const auto is_one_of = [&name](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
  };
  if (is_one_of({"survey", "candidates", "nearest", "rescore"}))
    return reading(name, backend, input);
  if (is_one_of({"multiply", "combine", "dot", "weighted-sums", "local-fits"})) {
    return algebra(name, backend.algebra(), input);
  }
  if (name == "betweenness") {
    return [&backend, graph = graph_of(input->scores)] {
      return holding(edge_betweenness(backend, graph));
    };
  }
  if (name == "linkage") {
    return [&backend, input] {
      std::vector<double> heights;
      for (const Merge& merge : average_linkage(
               similarity_matrix(backend, make_profiles(input, Transform::rows), pearson)))
        heights.push_back(merge.similarity);
      return holding(heights);
    };
  }
  const auto* const measure = std::ranges::find(all_measures, name, &Measure::name);
  if (measure == all_measures.end()) throw std::invalid_argument("no operation is named " + name);
  if (measure->scale != Scale::rank) return similarity(backend, input, *measure, false);
  return [&backend, input, measure] {
    return holding_cells(
        similarity_matrix(backend, make_profiles(input, Transform::rows), *measure));
  };
}

}  // namespace epiweave::bench
