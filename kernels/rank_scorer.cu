#include <algorithm>

#include "tile_scorer.cuh"

namespace epiweave::gpu {
namespace {

constexpr unsigned workers_per_block = 64;

/// Each thread ranks one pair at a time, in scratch that is interleaved with its neighbours'.
struct Reranker {
  const double* ranks;
  std::size_t columns;
  int min_overlap;
  float* scratch;

  __device__ static std::size_t worker() {
    return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  }
  __device__ static std::size_t workers() { return std::size_t{gridDim.x} * blockDim.x; }

  __device__ double operator()(std::size_t i, std::size_t j) const {
    return reranked_correlation(ranks + i * columns, ranks + j * columns, columns, min_overlap,
                                scratch + worker(), workers());
  }
};

__global__ void rerank_tile(Reranker rerank, Tile tile, Range cells, TileCells out) {
  for (std::size_t cell = cells.first + Reranker::worker(); cell < cells.last;
       cell += Reranker::workers()) {
    const std::size_t i = cell / tile.columns.size();
    const std::size_t j = cell % tile.columns.size();
    if (tile.is_diagonal() && j < i) continue;
    out.cells[i * out.stride + j] =
        static_cast<float>(rerank(tile.rows.first + i, tile.columns.first + j));
  }
}

__global__ void rerank_pairs(Reranker rerank, const Pair* pairs, std::size_t count, double* out) {
  for (std::size_t n = Reranker::worker(); n < count; n += Reranker::workers())
    out[n] = rerank(pairs[n].a, pairs[n].b);
}

class RankScorer final : public TileScorer {
 public:
  RankScorer(const Device& device, const ProfileSet& set) : ranks_(set.scores->cells()) {
    const std::size_t block_scratch = 2 * set.scores->columns() * workers_per_block;
    const std::size_t useful = std::size_t{4} * device.properties().multiProcessorCount;
    const std::size_t blocks = std::clamp<std::size_t>(
        device.free_memory() / 4 / (block_scratch * sizeof(float)), 1, useful);
    grid_ = {static_cast<unsigned>(blocks), workers_per_block};
    scratch_ = Buffer<float>(blocks * block_scratch);
    rerank_ = {ranks_.data(), set.scores->columns(), set.min_overlap, scratch_.data()};
  }

  void score(const Tile& tile, TileCells out) override {
    // A card that drives a display ends any kernel that runs for seconds.
    constexpr std::size_t pairs_at_once = std::size_t{1} << 17U;
    for (const Range cells : split({0, tile.size()}, pairs_at_once))
      launch(rerank_tile, grid_, rerank_, tile, cells, out);
  }

  void exact(const Buffer<Pair>& rows, double* out) override {
    launch(rerank_pairs, grid_, rerank_, rows.data(), rows.size(), out);
  }

 private:
  Buffer<double> ranks_;
  Buffer<float> scratch_;
  Grid<> grid_;
  Reranker rerank_{};
};

}  // namespace

std::unique_ptr<TileScorer> make_rank_scorer(const Device& device, const ProfileSet& set) {
  return std::make_unique<RankScorer>(device, set);
}

}  // namespace epiweave::gpu
