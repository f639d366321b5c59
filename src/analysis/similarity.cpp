#include "epiweave/similarity.hpp"

#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "analysis/statistics.hpp"
#include "common/parallel.hpp"

namespace epiweave {
namespace {

constexpr double tie_window = 1e-9;
constexpr std::size_t fewest_band_rows = 256;

/// Replaces scores by their mean ranks, from 1. Returns whether no cell is missing.
bool rank_rows(Matrix<double>& scores) {
  std::atomic<bool> is_complete = true;
  for_each_index(scores.rows(), [&](std::size_t i) {
    const std::span<double> row = scores.row(i);
    std::vector<std::pair<double, std::size_t>> sorted;
    for (std::size_t c = 0; c < row.size(); ++c) {
      if (!std::isnan(row[c])) sorted.emplace_back(row[c], c);
    }
    if (sorted.size() < row.size()) is_complete = false;
    std::ranges::sort(sorted, {}, &std::pair<double, std::size_t>::first);
    for (std::size_t first = 0, last = 0; first < sorted.size(); first = last) {
      while (last < sorted.size() && sorted[last].first == sorted[first].first) ++last;
      const double rank = static_cast<double>(first + last + 1) / 2;
      for (std::size_t k = first; k < last; ++k) row[sorted[k].second] = rank;
    }
  });
  return is_complete;
}

std::unique_ptr<Similarities> prepare(Backend& backend, const Profiles& profiles, Measure measure,
                                      BinaryRule rule) {
  std::vector<ProfileSet> sets = profiles.sets;
  if (measure.scale == Scale::rank) {
    bool is_complete = true;
    for (ProfileSet& set : sets) {
      Matrix<double> ranks = *set.scores;
      is_complete &= rank_rows(ranks);
      set.scores = std::make_shared<const Matrix<double>>(std::move(ranks));
    }
    // With nothing missing, every pair would be given the same ranks again.
    if (is_complete) measure = pearson;
  }
  return backend.similarities(sets, profiles.genes.size(), measure, rule);
}

std::size_t cell_count(const Profiles& profiles) {
  std::size_t cells = 0;
  for (const ProfileSet& set : profiles.sets) cells += set.scores->size();
  return cells;
}

std::vector<Range> plan_bands(const Backend& backend, const Profiles& profiles,
                              const SimilarityOptions& options) {
  const std::size_t n = profiles.genes.size();
  const std::size_t least = least_similarity_memory(n, cell_count(profiles), options.measure);
  // Half of the device is left for its tiles, and for selection.
  const std::size_t spare =
      std::min(options.memory - std::min(options.memory, least), backend.free_memory() / 2);
  const std::size_t rows = fewest_band_rows + spare / (n * sizeof(float) * profiles.sets.size());
  return split({0, n}, rows >= n ? n : rows - rows % fewest_band_rows);
}

/// A value that every edge reaches in the stored matrix, whatever its rounding errors.
float candidate_floor(const Survey& coarse, std::span<const EdgeRule> rules, std::size_t genes) {
  double floor = std::numeric_limits<float>::max() / 2;
  for (const EdgeRule rule : rules) {
    floor = std::min(
        floor, rule.threshold ? *rule.threshold : floor_of_highest(coarse, rule.edge_count(genes)));
  }
  constexpr double twice_the_error = 2e-5;
  return static_cast<float>(std::max(floor, 0.0) - twice_the_error * std::max(floor, 1.0));
}

Graph rescore(Similarities& matrix, const Profiles& profiles, const std::vector<Pair>& pairs) {
  std::vector<double> values(pairs.size(), missing);
  for (std::size_t s = 0; s < profiles.sets.size(); ++s) {
    std::vector<std::int32_t> row_of(profiles.genes.size(), -1);
    for (std::int32_t row = 0; const std::int32_t gene : profiles.sets[s].genes)
      row_of[gene] = row++;
    std::vector<std::size_t> present;
    std::vector<Pair> rows;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (row_of[pairs[i].a] < 0 || row_of[pairs[i].b] < 0) continue;
      present.push_back(i);
      rows.push_back({row_of[pairs[i].a], row_of[pairs[i].b]});
    }
    const std::vector<double> in_set = matrix.rescore(s, rows);
    for (std::size_t k = 0; k < present.size(); ++k) {
      values[present[k]] = mean_of_defined(values[present[k]], in_set[k]);
    }
  }
  constexpr double rounded_zero = 1e-14;
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (values[i] > rounded_zero) order.push_back(i);
  }
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return values[i]; });
  Graph strongest{.vertex_count = static_cast<int>(profiles.genes.size())};
  for (const std::size_t i : order) {
    strongest.edges.push_back(pairs[i]);
    strongest.weights.push_back(values[i]);
  }
  return strongest;
}

}  // namespace

SimilaritySummary compare_profiles(Backend& backend, const Profiles& profiles,
                                   const SimilarityOptions& options, const BandSink& sink,
                                   Progress& progress) {
  const std::unique_ptr<Similarities> matrix =
      prepare(backend, profiles, options.measure, options.rule);
  const std::size_t n = profiles.genes.size();
  const std::vector<Range> bands = plan_bands(backend, profiles, options);
  const auto share_done = [n](Range rows, bool whole_rows) {
    const double left = static_cast<double>(n - rows.last) / static_cast<double>(n);
    return 1 - (whole_rows ? left : left * left);
  };
  const double first_pass = sink ? 2.0 / 3 : 0.5;

  // Writing a band to a file keeps only one thread busy, so the others go on until it is replaced.
  tbb::task_group sinking;
  const auto compute = [&](Range rows, std::size_t first_column) {
    sinking.wait();
    matrix->compute(rows, first_column);
  };
  Survey coarse;
  for (const Range rows : bands) {
    compute(rows, sink ? 0 : rows.first);
    if (sink) sinking.run([&sink, rows, cells = matrix->cells()] { sink(rows, cells); });
    absorb(coarse, matrix->survey({}));
    if (bands.size() > 1) progress.advance(first_pass * share_done(rows, static_cast<bool>(sink)));
  }

  const SurveyPlan plan = plan_fine_survey(coarse);
  const float floor = candidate_floor(coarse, options.networks, n);
  Survey fine;
  std::vector<Pair> candidates;
  for (const Range rows : bands) {
    if (bands.size() > 1) compute(rows, rows.first);
    absorb(fine, matrix->survey(plan));
    const std::vector<Pair> found = matrix->candidates(floor);
    candidates.insert(candidates.end(), found.begin(), found.end());
    progress.advance(first_pass + (1 - first_pass) * share_done(rows, false));
  }
  SimilaritySummary summary{statistics_of(coarse, fine), rescore(*matrix, profiles, candidates)};
  sinking.wait();
  return summary;
}

Graph select_edges(const Graph& strongest, EdgeRule rule) {
  const std::vector<double>& weights = strongest.weights;
  const std::size_t wanted = std::min(rule.edge_count(strongest.vertex_count), weights.size());
  const double cut = rule.threshold.value_or(wanted == 0 ? std::numeric_limits<double>::infinity()
                                                         : weights[wanted - 1]);
  const auto count =
      std::ranges::upper_bound(weights, cut - tie_window, std::greater{}) - weights.begin();
  return {strongest.vertex_count,
          {strongest.edges.begin(), strongest.edges.begin() + count},
          {weights.begin(), weights.begin() + count}};
}

Matrix<float> similarity_matrix(Backend& backend, const Profiles& profiles, Measure measure,
                                BinaryRule rule) {
  const std::unique_ptr<Similarities> matrix = prepare(backend, profiles, measure, rule);
  Matrix<float> result(profiles.genes.size(), profiles.genes.size());
  for (const Range rows : plan_bands(backend, profiles, {.measure = measure})) {
    matrix->compute(rows, 0);
    std::ranges::copy(matrix->cells(), result.row(rows.first).begin());
  }
  return result;
}

std::size_t least_similarity_memory(std::size_t genes, std::size_t cells, Measure measure) {
  // Packed bits; and for real profiles the values, their squares and the mask.
  std::size_t bytes_per_cell = 2;
  if (measure.scale != Scale::binary)
    bytes_per_cell += 3 * (measure.formula == Formula::pearson ? sizeof(float) : sizeof(double));
  if (measure.scale == Scale::rank) bytes_per_cell += 8;
  return cells * bytes_per_cell + 2 * std::min(fewest_band_rows, genes) * genes * sizeof(float);
}

}  // namespace epiweave
