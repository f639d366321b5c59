#include <algorithm>
#include <numeric>

#include "contract/contract.hpp"
#include "epiweave/errors.hpp"
#include "epiweave/modules.hpp"
#include "reference/reference.hpp"
#include "reference/samples.hpp"

namespace epiweave::contract {
namespace {

std::vector<Removal> dismantle(const Network& network, const GirvanNewmanOptions& options = {}) {
  Progress quiet;
  return girvan_newman(backend(), {&network, 1}, options, quiet).front();
}

void expect_same(std::span<const Removal> found, std::span<const Removal> expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t step = 0; step < found.size(); ++step) {
    ASSERT_EQ(found[step].edge, expected[step].edge) << "step " << step;
    ASSERT_NEAR(found[step].score, expected[step].score, 1e-10 * expected[step].score)
        << "step " << step;
  }
}

void expect_exact(const Network& network, bool weighted = false) {
  expect_same(dismantle(network, {.weighted = weighted}),
              reference::girvan_newman(network, weighted));
}

/// For graphs too large for the oracle: the same as starting afresh after every removal.
void expect_like_recomputing(const Network& network, bool weighted = false) {
  Progress quiet;
  expect_same(
      dismantle(network, {.weighted = weighted}),
      girvan_newman(*make_cpu_backend(), {&network, 1}, {.weighted = weighted, .memory = 0}, quiet)
          .front());
}

TEST(Betweenness, OfTwoTrianglesJoinedByAnEdge) {
  const std::vector<double> expected{1, 4, 4, 9, 4, 4, 1};
  EXPECT_EQ(edge_betweenness(backend(), samples::lettered("AB AC BC CD DE DF EF").graph), expected);
}

TEST(Betweenness, MatchesItsDefinition) {
  for (const int vertices : {2, 17, sized(300, 70)}) {
    const Graph graph = samples::communities(vertices, vertices == 2 ? 1 : 2 * vertices, 1).graph;
    const std::vector<double> expected = reference::edge_betweenness(vertices, graph.edges);
    const std::vector<double> found = edge_betweenness(backend(), graph);
    for (std::size_t e = 0; e < expected.size(); ++e)
      ASSERT_NEAR(found[e], expected[e], 1e-10 * expected[e]);
  }
}

TEST(Betweenness, CountsMorePathsThanAnIntegerHolds) {
  const bool is_whole = sized(true, false);
  const Network network = samples::diamonds(is_whole ? 64 : 12);
  const std::vector<double> scores = edge_betweenness(backend(), network.graph);
  EXPECT_NEAR(std::ranges::max(scores), is_whole ? 4656.5 : 171.5, 1e-8);
  EXPECT_NEAR(std::accumulate(scores.begin(), scores.end(), 0.0), is_whole ? 798'848 : 5640, 1e-6);
}

TEST(Betweenness, CountsPathsRightUpToItsLimit) {
  if (sized(false, true)) GTEST_SKIP() << "too long a graph for the emulator";
  constexpr int count = 930;  // 2^930 is 0.9e280.
  const std::vector<double> scores = edge_betweenness(backend(), samples::diamonds(count).graph);
  const double k = count;
  const double all_distances = 3 * k * k * k + 3 * k * k + 2 * k;
  EXPECT_NEAR(std::accumulate(scores.begin(), scores.end(), 0.0), all_distances, 1e-3);
}

TEST(Betweenness, RefusesMorePathsThanADoubleHolds) {
  if (sized(false, true)) GTEST_SKIP() << "too long a graph for the emulator";
  EXPECT_THROW(edge_betweenness(backend(), samples::diamonds(1100).graph), InputError);
}

TEST(Betweenness, RefusesLongerDistancesThanItStores) {
  if (!backend().description().starts_with("cpu")) GTEST_SKIP() << "hours of sweeps for a GPU";
  EXPECT_THROW(edge_betweenness(backend(), samples::cycle(140'000).graph), InputError);
}

TEST(GirvanNewman, ReportsAFaultWhileOtherComponentsAreAtWork) {
  if (sized(false, true)) GTEST_SKIP() << "too long a graph for the emulator";
  std::vector<Graph> components(100, samples::grid(15).graph);
  components[0] = samples::diamonds(1100).graph;
  EXPECT_THROW(backend().remove_edges(components), InputError);
}

TEST(GirvanNewman, OfNoEdgesIsEmpty) {
  EXPECT_TRUE(dismantle(samples::network(3, {})).empty());
}

TEST(GirvanNewman, BreaksTiesByLabel) {
  std::vector<std::string> edges{"AB", "BC", "DA", "DC"};
  do {
    const Network network =
        samples::lettered(edges[0] + ' ' + edges[1] + ' ' + edges[2] + ' ' + edges[3]);
    const Removal first = dismantle(network).front();
    ASSERT_EQ(edges[first.edge], "AB");
    ASSERT_EQ(first.score, 2);
  } while (std::ranges::next_permutation(edges).found);
}

TEST(GirvanNewman, NeverReadsSimilarityAsLength) {
  Network network = samples::lettered("AB BC AC");
  network.graph.weights = {0.9, 0.2, 0.3};
  const Removal first = dismantle(network, {.weighted = true}).front();
  EXPECT_EQ(first.edge, 1);
  EXPECT_DOUBLE_EQ(first.score, 5);
}

TEST(GirvanNewman, IsExactOnRandomGraphs) {
  for (unsigned seed = 0; seed < sized(24U, 4U); ++seed) {
    SCOPED_TRACE(seed);
    const auto vertices = static_cast<int>(18 + 5 * (seed % 12));
    expect_exact(
        samples::communities(vertices, vertices * static_cast<int>(3 + seed % 3) / 2, seed),
        seed % 2 == 1);
  }
}

TEST(GirvanNewman, IsExactWhereMostScoresTie) {
  expect_exact(samples::grid(sized(9, 4)));
  expect_exact(samples::diamonds(sized(20, 4)));
  expect_exact(samples::cycle(sized(70, 14)));
  expect_exact(samples::communities(12, 66, 0));
}

TEST(GirvanNewman, IsExactUnderWeightsOfManyMagnitudes) {
  Network network = samples::communities(sized(60, 20), sized(150, 40), 3);
  for (double& weight : network.graph.weights) weight = std::pow(10, -8 * weight);
  expect_exact(network, true);
}

TEST(GirvanNewman, StaysExactOverLongStints) {
  if (sized(false, true)) GTEST_SKIP() << "too large for the emulator";
  expect_like_recomputing(samples::communities(260, 900, 5));
  expect_like_recomputing(samples::communities(220, 600, 6), true);
  expect_like_recomputing(samples::diamonds(64));
}

TEST(GirvanNewman, FollowsDistancesPastAByte) {
  if (sized(false, true)) GTEST_SKIP() << "too long a graph for the emulator";
  EXPECT_EQ(dismantle(samples::path(600)).front().score, 90'000);
  // The first two start with short distances, which a removal then lengthens.
  for (const int vertices : {240, 252, 300}) expect_like_recomputing(samples::cycle(vertices));
  Network ladder = samples::path(520);
  for (int v = 0; v < 255; v += 5) ladder.graph.edges.push_back({v, 519 - v});
  expect_like_recomputing(ladder);
}

TEST(GirvanNewman, InterleavesManyComponents) {
  std::vector<Pair> edges;
  const int copies = sized(25, 5);
  for (int v = 0; v < 5 * copies; ++v) edges.push_back({v, v / 5 * 5 + (v + 1) % 5});
  expect_exact(samples::network(5 * copies, edges));
}

TEST(GirvanNewman, IsExactWithoutRoomForItsTables) {
  const Network network = samples::communities(20, 36, 7);
  for (const std::size_t memory : {0, 200})
    expect_same(dismantle(network, {.memory = memory}), reference::girvan_newman(network, false));
}

TEST(GirvanNewman, ResumesFromEveryCheckpointBitForBit) {
  const Network network = samples::communities(sized(80, 16), sized(200, 26), 8);
  std::vector<History> checkpoints;
  const std::vector<Removal> unbroken = dismantle(
      network, {.checkpoint = [&](const History& history) { checkpoints.push_back(history); }});
  ASSERT_GT(checkpoints.size(), 2);
  for (const History& checkpoint : checkpoints)
    EXPECT_EQ(dismantle(network, {.resume_from = checkpoint}), unbroken);
}

}  // namespace
}  // namespace epiweave::contract
