#include "epiweave/imputation.hpp"

#include <fmt/format.h>

#include <chrono>
#include <numeric>

#include "analysis/imputation/methods.hpp"
#include "analysis/imputation/neighbors.hpp"
#include "epiweave/errors.hpp"

namespace epiweave {
namespace {

using imputation::Cells;
using imputation::Estimate;
using imputation::Problem;

/// A screen as a problem, and for each column of the problem, that of the screen.
std::pair<Problem, std::vector<std::size_t>> pose(const Screen& screen,
                                                  const ImputeOptions& options) {
  const bool symmetric = is_symmetric(screen);
  std::vector<std::size_t> in_order(screen.columns.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  const std::vector<std::size_t> columns =
      symmetric ? matching_columns(screen).value_or(in_order) : in_order;
  // The caller's screen outlives the problem, so its scores need no copy unless they are reordered.
  std::shared_ptr<const Matrix<double>> scores(std::shared_ptr<void>(), &screen.scores);
  if (columns != in_order)
    scores = std::make_shared<const Matrix<double>>(subset(screen, in_order, columns).scores);
  return {{scores, symmetric, imputation::make_axis(screen.rows, options),
           imputation::make_axis(symmetric ? screen.rows : screen.columns, options),
           options.min_overlap},
          columns};
}

void require_pairs(const std::vector<std::vector<Pair>>& folds, std::string_view purpose) {
  constexpr std::size_t fewest = 20;
  std::size_t pairs = 0;
  for (const std::vector<Pair>& fold : folds) pairs += fold.size();
  if (pairs >= fewest) return;
  throw InputError(
      fmt::format("{} needs at least {} measured pairs, and there are {}", purpose, fewest, pairs));
}

Estimate run_method(Backend& backend, const Problem& problem, Method method,
                    const ImputeOptions& options, Progress& progress) {
  using namespace imputation;
  const std::size_t k = options.k.value_or(default_k(method));
  const std::size_t rows = problem.scores->rows();
  const std::size_t columns = problem.scores->columns();
  if (method == Method::regression || method == Method::kernel)
    require_pairs(problem.folds(1, 0), name_of(method));
  switch (method) {
    case Method::wnn: return estimate_from_neighbors(backend, problem, {k}).estimate;
    case Method::knn:
      return estimate_from_neighbors(backend, problem, {k, Weighting::equal}).estimate;
    case Method::lls: return estimate_by_local_fits(backend, problem, k);
    case Method::bpca: return estimate_by_bpca(backend, problem, k);
    case Method::regression:
      return estimate_by_regression(backend, problem, k, options.seed, progress);
    case Method::kernel: return estimate_by_kernel(backend, problem, k, options.seed, progress);
    case Method::mean: {
      const Cells scores = map_cells(std::identity{}, *problem.scores);
      const std::vector<float> by_row = row_means(scores);
      const std::vector<float> by_column = row_means(transposed(scores));
      return {tabulate(rows, columns,
                       [&](std::size_t i, std::size_t j) {
                         return deviation(mean_of_defined(by_row[i], by_column[j]), 0);
                       }),
              Cells(rows, columns, 0)};
    }
    default: return {Cells(rows, columns, 0), Cells(rows, columns, 0)};
  }
}

/// The method with the least squared error on hidden pairs; more of them for a small matrix.
Method choose_method(Backend& backend, const Problem& problem, const ImputeOptions& options) {
  constexpr std::size_t enough_pairs = 10'000;
  constexpr std::uint64_t unlike_other_folds = 0xA;
  const auto folds = problem.folds(10, imputation::scramble(options.seed) + unlike_other_folds);
  require_pairs(folds, "auto");
  std::array<double, imputers.size()> errors{};
  Progress quiet;
  for (std::size_t f = 0, pairs = 0; f < folds.size() && pairs < enough_pairs;
       pairs += folds[f++].size()) {
    const Problem part = problem.without(folds[f]);
    for (std::size_t m = 0; m < imputers.size(); ++m) {
      const Cells guess = run_method(backend, part, imputers.at(m), options, quiet).value;
      for (const auto [i, j] : folds[f])
        errors.at(m) += std::pow(guess(i, j) - (*problem.scores)(i, j), 2);
    }
  }
  return imputers.at(std::ranges::min_element(errors) - errors.begin());
}

Method resolve(Backend& backend, const Problem& problem, const ImputeOptions& options) {
  return options.method == Method::automatic ? choose_method(backend, problem, options)
                                             : options.method;
}

struct Trial {
  double answer;
  double guess;
  double uncertainty;
};

CallAccuracy judge_calls(std::span<const Trial> trials, BinaryRule rule) {
  double called = 0;
  double real = 0;
  double both = 0;
  for (const Trial& trial : trials) {
    called += rule.is_one(trial.guess) ? 1 : 0;
    real += rule.is_one(trial.answer) ? 1 : 0;
    both += rule.is_one(trial.guess) && rule.is_one(trial.answer) ? 1 : 0;
  }
  return {both / called, both / real};
}

double coverage_of(std::span<const Trial> trials) {
  const auto inside = std::ranges::count_if(
      trials, [](const Trial& t) { return std::abs(t.answer - t.guess) <= t.uncertainty; });
  return static_cast<double>(inside) / static_cast<double>(trials.size());
}

Accuracy judge(std::vector<Trial> trials, BinaryRule strong) {
  Accuracy accuracy{.cells = trials.size()};
  PairSums<double> sums;
  double error = 0;
  for (const Trial& trial : trials) {
    sums.add(trial.answer - trials.front().answer, trial.guess - trials.front().guess);
    error += (trial.answer - trial.guess) * (trial.answer - trial.guess);
  }
  const double variation = sums.xx - sums.x * sums.x / sums.count;
  accuracy.correlation = similarity_of(Formula::pearson, sums.xy - sums.x * sums.y / sums.count,
                                       variation, sums.yy - sums.y * sums.y / sums.count);
  accuracy.nrmse = std::sqrt(error / variation);
  accuracy.aggravating = judge_calls(trials, {.below = strong.below});
  accuracy.alleviating = judge_calls(trials, {.above = strong.above});
  if (std::ranges::none_of(trials,
                           [](const Trial& trial) { return std::isnan(trial.uncertainty); })) {
    std::ranges::sort(trials, {}, &Trial::uncertainty);
    const std::span<const Trial> all = trials;
    const std::size_t third = all.size() / 3;
    accuracy.coverage = {coverage_of(all), coverage_of(all.first(third)),
                         coverage_of(all.subspan(third, third)),
                         coverage_of(all.subspan(2 * third))};
  }
  return accuracy;
}

}  // namespace

std::size_t default_k(Method method) {
  switch (method) {
    case Method::knn: return 5;
    case Method::lls:
    case Method::bpca: return 100;
    case Method::automatic:
    case Method::zero:
    case Method::mean: return 0;
    default: return 50;
  }
}

std::size_t imputation_memory(std::size_t rows, std::size_t columns, Method method) {
  const bool has_kernels = method == Method::kernel || method == Method::automatic;
  const bool is_light = method == Method::wnn || method == Method::knn;
  const std::size_t longer = std::max(rows, columns);
  const std::size_t band = std::min(longer * longer, (std::size_t{1} << 26U) + 256 * longer);
  return rows * columns *
             (has_kernels ? 240
              : is_light  ? 56
                          : 160) +
         (has_kernels ? (rows * rows + columns * columns) * 32 : band * sizeof(float));
}

Imputation impute(Backend& backend, const Screen& screen, const ImputeOptions& options,
                  Progress& progress) {
  const auto [problem, column_of] = pose(screen, options);
  const Method method = resolve(backend, problem, options);
  const Estimate estimate = run_method(backend, problem, method, options, progress);
  const Coverage measured = coverage(*problem.scores);

  const std::size_t rows = screen.rows.size();
  const std::size_t columns = screen.columns.size();
  Imputation result{screen, method, problem.is_symmetric, {rows, columns, 0}, {rows, columns, 0}};
  if (estimate.uncertainty.size() > 0) result.uncertainty = Cells(rows, columns, 0);
  std::vector<std::size_t> without_donor(rows);
  for_each_index(rows, [&, &posed = problem, &place = column_of](std::size_t i) {
    if (measured.rows[i] == 0) return;
    // Which cells are missing cannot be predicted, so they are listed without a branch.
    std::vector<std::size_t> gaps(columns);
    std::size_t count = 0;
    for (std::size_t j = 0; j < columns; ++j) {
      gaps[count] = j;
      count += std::isnan((*posed.scores)(i, j)) ? 1 : 0;
    }
    for (const std::size_t j : std::span(gaps).first(count)) {
      const bool is_kept_diagonal = posed.is_symmetric && i == j && !options.fill_diagonal;
      if (measured.columns[j] == 0 || is_kept_diagonal) continue;
      result.screen.scores(i, place[j]) = estimate.value(i, j) + 0.0;
      result.imputed(i, place[j]) = 1;
      result.weight(i, place[j]) = estimate.weight(i, j);
      if (estimate.uncertainty.size() > 0)
        result.uncertainty(i, place[j]) = estimate.uncertainty(i, j);
      without_donor[i] += estimate.weight(i, j) > 0 ? 0 : 1;
    }
  });
  if (method == Method::wnn || method == Method::knn)
    result.without_donor = std::reduce(without_donor.begin(), without_donor.end());
  return result;
}

std::vector<Pair> strong_predictions(const Imputation& imputation, BinaryRule strong) {
  const Screen& screen = imputation.screen;
  const auto own_column = imputation.is_symmetric ? matching_columns(screen) : std::nullopt;
  std::vector<Pair> cells;
  for (std::int32_t i = 0; i < std::ssize(screen.rows); ++i) {
    for (std::int32_t n = own_column ? i + 1 : 0; n < std::ssize(screen.columns); ++n) {
      const std::int32_t j = own_column ? static_cast<std::int32_t>((*own_column)[n]) : n;
      if (imputation.weight(i, j) > 0 && strong.is_one(screen.scores(i, j)))
        cells.push_back({i, j});
    }
  }
  std::ranges::stable_sort(cells, std::greater{},
                           [&](Pair cell) { return imputation.weight(cell.a, cell.b); });
  return cells;
}

Accuracy cross_validate(Backend& backend, const Screen& screen, const ImputeOptions& options,
                        std::size_t folds, BinaryRule strong, Progress& progress) {
  const auto start = std::chrono::steady_clock::now();
  const Problem problem = pose(screen, options).first;
  const std::vector<std::vector<Pair>> parts = problem.folds(folds, options.seed);
  require_pairs(parts, "cross-validation");
  std::vector<Trial> trials;
  Progress quiet;
  for (std::size_t f = 0; f < folds; ++f) {
    if (parts[f].empty()) continue;
    const Problem part = problem.without(parts[f]);
    const Estimate estimate =
        run_method(backend, part, resolve(backend, part, options), options, quiet);
    for (const auto [i, j] : parts[f]) {
      trials.push_back({(*problem.scores)(i, j), estimate.value(i, j),
                        estimate.uncertainty.size() > 0 ? estimate.uncertainty(i, j) : missing});
    }
    progress.advance(static_cast<double>(f + 1) / static_cast<double>(folds));
  }
  Accuracy accuracy = judge(std::move(trials), strong);
  accuracy.method = options.method;
  accuracy.k = default_k(options.method) == 0 ? 0 : options.k.value_or(default_k(options.method));
  accuracy.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return accuracy;
}

}  // namespace epiweave
