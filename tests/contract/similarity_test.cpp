#include "epiweave/similarity.hpp"

#include <algorithm>
#include <numeric>

#include "contract/contract.hpp"
#include "reference/reference.hpp"
#include "reference/samples.hpp"

namespace epiweave::contract {
namespace {

constexpr double cut = 1.5;
constexpr BinaryRule rule{cut, -cut};

double expected_similarity(const Profiles& profiles, Measure measure, int a, int b) {
  double sum = 0;
  double count = 0;
  for (const ProfileSet& set : profiles.sets) {
    const auto i = std::ranges::find(set.genes, a);
    const auto j = std::ranges::find(set.genes, b);
    if (i == set.genes.end() || j == set.genes.end()) continue;
    const double value =
        reference::similarity(measure.name, set.scores->row(i - set.genes.begin()),
                              set.scores->row(j - set.genes.begin()), cut, set.min_overlap);
    sum += std::isnan(value) ? 0 : value;
    count += std::isnan(value) ? 0 : 1;
  }
  return count > 0 ? sum / count : missing;
}

/// Checks every `step`-th cell.
void expect_matrix(const Profiles& profiles, Measure measure, std::size_t step = 1) {
  SCOPED_TRACE(measure.name);
  const Matrix<float> found = similarity_matrix(backend(), profiles, measure, rule);
  for (std::size_t cell = 0; cell < found.size(); cell += step) {
    const auto a = static_cast<int>(cell / found.columns());
    const auto b = static_cast<int>(cell % found.columns());
    const double expected = expected_similarity(profiles, measure, a, b);
    ASSERT_EQ(std::isnan(found(a, b)), std::isnan(expected)) << a << ", " << b;
    if (std::isnan(expected)) continue;
    ASSERT_NEAR(found(a, b), expected, 1e-5 * std::max(1.0, std::abs(expected))) << a << ", " << b;
    ASSERT_EQ(found(a, b), found(b, a));
  }
}

float pearson_of(const std::vector<double>& x, const std::vector<double>& y,
                 std::optional<int> min_overlap = {}) {
  return similarity_matrix(backend(),
                           make_profiles(samples::screen_of({x, y}), Transform::rows, min_overlap),
                           pearson)(0, 1);
}

TEST(Similarity, EveryMeasureMatchesItsDefinitionAtOddSizes) {
  for (const samples::ScreenShape shape : {samples::ScreenShape{1, 1},
                                           {2, 33},
                                           {67, 35},
                                           {35, 70, 0.4},
                                           {20, 13, 0.3, 0.6},
                                           {40, 130, 0, 0.97}}) {
    const Profiles profiles = make_profiles(samples::screen(shape, 1), Transform::rows);
    for (const Measure& measure : all_measures) expect_matrix(profiles, measure);
  }
}

TEST(Similarity, EveryTransformMatches) {
  const auto screen = samples::screen({30, 41, 0.2, 0.1, 12}, 2);
  for (const Transform transform :
       {Transform::one_square, Transform::two_squares, Transform::columns}) {
    for (const Measure& measure : {all_measures[0], pearson, all_measures[7]})
      expect_matrix(make_profiles(screen, transform), measure);
  }
}

TEST(Similarity, SpansSeveralTiles) {
  const Profiles sparse = make_profiles(samples::screen({2100, 12, 0, 0.96}, 3), Transform::rows);
  expect_matrix(sparse, pearson, 997);
  const Profiles gapped = make_profiles(samples::screen({2070, 12, 0.1}, 3), Transform::rows);
  expect_matrix(gapped, pearson, 997);
  expect_matrix(make_profiles(samples::screen({sized(2100U, 130U), 1100}, 3), Transform::rows),
                all_measures[1], sized(997U, 7U));
}

TEST(Similarity, GivesTheWorkedExample) {
  const Profiles profiles =
      make_profiles(samples::screen_of({{2, 2, 0, 0, 0}, {2, 0, 2, 2, 2}}), Transform::rows);
  const std::array expected{0.25, 0.3333, 0.3536, 0.375, 0.5, 0.2};
  for (std::size_t m = 0; m < expected.size(); ++m) {
    EXPECT_NEAR(similarity_matrix(backend(), profiles, all_measures.at(m), rule)(0, 1),
                expected.at(m), 5e-5);
  }
}

TEST(Similarity, BinaryMeasuresKeepTheirOrder) {
  const Profiles profiles = make_profiles(samples::screen({40, 90, 0.1}, 4), Transform::rows);
  for (std::size_t m = 1; m < 5; ++m) {
    const Matrix<float> lower =
        similarity_matrix(backend(), profiles, all_measures.at(m - 1), rule);
    const Matrix<float> higher = similarity_matrix(backend(), profiles, all_measures.at(m), rule);
    for (std::size_t cell = 0; cell < lower.size(); ++cell)
      ASSERT_LE(lower.cells()[cell], higher.cells()[cell]);
  }
}

TEST(Pearson, IsUndefinedOnTooFewSharedColumns) {
  for (int shared = 0; shared < 10; ++shared) {
    std::vector<double> x(30);
    std::iota(x.begin(), x.end(), 0);
    std::vector<double> y = x;
    std::fill(x.begin() + 15, x.end(), missing);
    std::fill(y.begin(), y.begin() + 15 - shared, missing);
    EXPECT_TRUE(std::isnan(pearson_of(x, y))) << shared;
  }
}

TEST(Pearson, IsUndefinedForAConstantProfile) {
  for (const double value : {0.0, 0.1, -1e-7, 1e9 / 3}) {
    EXPECT_TRUE(std::isnan(pearson_of({value, value, value}, {value, value, value})));
    EXPECT_TRUE(
        std::isnan(pearson_of({value, value, value, 7, -9}, {1, 2, 4, missing, missing}, 3)));
  }
}

TEST(Pearson, LosesNothingToOffsetOrScale) {
  for (const double offset : {1e4, 1e8, -1e12}) {
    EXPECT_NEAR(
        pearson_of({offset + 1, offset + 2, offset + 3}, {offset + 1, offset + 3, offset + 2}), 0.5,
        1e-6);
    EXPECT_NEAR(pearson_of({1, 2, 3, offset}, {offset + 1, offset + 3, offset + 2, missing}, 3),
                0.5, 1e-6);
  }
  EXPECT_NEAR(pearson_of({1e-30, 2e-30, 3e-30}, {1e14, 3e14, 2e14}), 0.5, 1e-6);
}

TEST(Pearson, NeverPassesOne) {
  const auto screen = samples::screen({40, 300}, 5);
  for (std::size_t i = 1; i < 40; ++i) {
    for (std::size_t j = 0; j < 300; ++j)
      screen->scores(i, j) = screen->scores(0, j) * (1 + 1e-9 * static_cast<double>(i * j % 7));
  }
  const Matrix<float> found =
      similarity_matrix(backend(), make_profiles(screen, Transform::rows), pearson);
  EXPECT_LE(std::ranges::max(found.cells()), 1);
  EXPECT_GT(std::ranges::min(found.cells()), 0.99999);
}

TEST(Pearson, HoldsOnLongProfilesWithOneSpike) {
  std::vector<double> x(20'000, 1);
  x[0] = 50;
  std::vector<double> y = x;
  y[1] = 2;
  EXPECT_NEAR(pearson_of(x, y), reference::similarity("pearson", x, y, 0, 10), 1e-6);
}

struct Banded : testing::TestWithParam<std::tuple<Transform, Measure, std::size_t>> {};

TEST_P(Banded, StatisticsEdgesAndCellsDoNotDependOnMemory) {
  const auto [transform, measure, memory] = GetParam();
  const Profiles profiles = make_profiles(samples::screen({270, 24, 0.1, 0.1, 9}, 6), transform);
  const auto n = static_cast<int>(profiles.genes.size());
  std::vector<float> cells;
  Progress quiet;
  const std::vector<EdgeRule> rules{{.edges = 300}, {.threshold = 0.9}};
  const SimilaritySummary summary = compare_profiles(
      backend(), profiles, {measure, rule, rules, memory},
      [&](Range, std::span<const float> band) {
        cells.insert(cells.end(), band.begin(), band.end());
      },
      quiet);

  ASSERT_EQ(std::ssize(cells), n * n);
  std::vector<std::pair<double, Pair>> pairs;
  for (int a = 0; a < n; ++a) {
    for (int b = a + 1; b < n; ++b) {
      const double value = expected_similarity(profiles, measure, a, b);
      if (std::isnan(value)) continue;
      pairs.emplace_back(value, Pair{a, b});
      ASSERT_NEAR(cells[b * n + a], value, 1e-5);
    }
  }
  std::ranges::sort(pairs, std::greater{});
  const auto moment = [&](double centre, int power) {
    double sum = 0;
    for (const auto& pair : pairs) sum += std::pow(pair.first - centre, power);
    return sum / static_cast<double>(pairs.size());
  };
  const Statistics& found = summary.statistics;
  const double mean = moment(0, 1);
  EXPECT_EQ(found.pairs, pairs.size());
  EXPECT_NEAR(found.mean, mean, 1e-6);
  EXPECT_NEAR(found.variance, moment(mean, 2), 1e-6);
  EXPECT_NEAR(found.skewness, moment(mean, 3) / std::pow(moment(mean, 2), 1.5), 1e-5);
  EXPECT_NEAR(found.kurtosis, moment(mean, 4) / std::pow(moment(mean, 2), 2) - 3, 1e-5);
  EXPECT_NEAR(found.median,
              (pairs[pairs.size() / 2].first + pairs[(pairs.size() - 1) / 2].first) / 2, 1e-6);
  EXPECT_NEAR(found.minimum, pairs.back().first, 1e-6);
  EXPECT_NEAR(found.maximum, pairs.front().first, 1e-6);
  const std::size_t middle = found.cdf_share.size() / 2;
  const auto below = std::ranges::count_if(
      pairs, [&](const auto& pair) { return pair.first <= found.cdf_similarity[middle]; });
  EXPECT_NEAR(found.cdf_share[middle],
              static_cast<double>(below) / static_cast<double>(pairs.size()), 1e-3);

  for (const EdgeRule& edge_rule : rules) {
    std::set<Pair> expected;
    for (const auto& [value, pair] : pairs) {
      if (value > 0 && value >= edge_rule.threshold.value_or(pairs[299].first) - 1e-9)
        expected.insert(pair);
    }
    const Graph graph = select_edges(summary.strongest, edge_rule);
    EXPECT_EQ(std::set(graph.edges.begin(), graph.edges.end()), expected);
    for (std::size_t e = 0; e < graph.edges.size(); ++e)
      ASSERT_NEAR(graph.weights[e], pairs[e].first, 1e-12);
  }
}

INSTANTIATE_TEST_SUITE_P(Similarity, Banded,
                         testing::Combine(testing::Values(Transform::rows, Transform::two_squares),
                                          testing::Values(all_measures[2], pearson),
                                          testing::Values(0, std::size_t{1} << 30U)));

TEST(Similarity, AMatrixWithNoDefinedPairHasNoEdges) {
  Progress quiet;
  const SimilaritySummary summary =
      compare_profiles(backend(), make_profiles(samples::screen({3, 20, 1}, 7), Transform::rows),
                       {.networks = {{}}}, {}, quiet);
  EXPECT_EQ(summary.statistics.pairs, 0);
  EXPECT_TRUE(std::isnan(summary.statistics.median));
  EXPECT_TRUE(select_edges(summary.strongest, {}).edges.empty());
}

/// Row `gene`'s others by falling strength, the first of equals first.
std::vector<Neighbor> sorted_neighbors(std::span<const float> row, int gene, bool by_magnitude) {
  const auto strength = [=](Neighbor one) {
    return by_magnitude ? std::abs(one.value) : one.value;
  };
  std::vector<Neighbor> all;
  for (int other = 0; other < std::ssize(row); ++other) {
    if (other != gene && strength({other, row[other]}) > 0) all.push_back({other, row[other]});
  }
  std::ranges::stable_sort(all, std::greater{}, strength);
  return all;
}

TEST(Similarity, TheNearestAreTheTopOfASortedRow) {
  const std::size_t n = sized(150U, 24U);
  // With so few columns there are many ties, and undefined pairs.
  const Profiles profiles = make_profiles(samples::screen({n, 5, 0.2}, 9), Transform::rows, 2);
  const auto matrix = backend().similarities(profiles.sets, n, pearson, {});
  matrix->compute({0, n}, 0);
  const std::span<const float> cells = matrix->cells();
  for (const std::size_t count : {std::size_t{1}, std::size_t{5}, n / 2, n + 3}) {
    for (const bool by_magnitude : {false, true}) {
      const Matrix<Neighbor> found = matrix->nearest(count, by_magnitude);
      for (std::size_t i = 0; i < n; ++i) {
        auto expected =
            sorted_neighbors(cells.subspan(i * n, n), static_cast<int>(i), by_magnitude);
        expected.resize(count);
        ASSERT_TRUE(std::ranges::equal(found.row(i), expected)) << count << " of row " << i;
      }
    }
  }
}

TEST(Similarity, RescoresRanksInFloat64) {
  const Profiles profiles = make_profiles(samples::screen({20, 30, 0.2}, 8), Transform::rows);
  Progress quiet;
  const Graph graph =
      compare_profiles(backend(), profiles, {all_measures[7], rule, {{.edges = 10}}}, {}, quiet)
          .strongest;
  ASSERT_GE(graph.edges.size(), 10);
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    EXPECT_NEAR(graph.weights[e],
                expected_similarity(profiles, all_measures[7], graph.edges[e].a, graph.edges[e].b),
                1e-12);
  }
}

}  // namespace
}  // namespace epiweave::contract
