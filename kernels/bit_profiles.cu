#include "bit_profiles.cuh"

#include <array>

namespace epiweave::gpu {
namespace {

/// A block of 16 x 16 threads owns 64 x 64 pairs, and a thread 4 x 4 of them, 16 apart.
constexpr unsigned threads_across = 16;
constexpr unsigned pairs_across = 4;
constexpr unsigned block_side = threads_across * pairs_across;
constexpr unsigned words_at_once = 16;

/// Word-major, so that a warp reads neighbouring genes. The padding spreads the writes over banks.
struct CountShared {
  std::array<std::array<std::uint32_t, block_side + 2>, words_at_once> rows;
  std::array<std::array<std::uint32_t, block_side + 2>, words_at_once> columns;
};

/// A warp packs one profile: each ballot is a word.
__global__ void pack_bits(const double* scores, std::size_t rows, std::size_t columns,
                          BinaryRule rule, std::size_t words_per_row, std::uint32_t* words,
                          int* ones) {
  const std::size_t row = warp_item();
  if (row >= rows) return;
  int count = 0;
  for (std::size_t w = 0; w < words_per_row; ++w) {
    const std::size_t column = w * warp_size + lane();
    const unsigned word =
        __ballot_sync(whole_warp, column < columns && rule.is_one(scores[row * columns + column]));
    if (lane() == 0) words[row * words_per_row + w] = word;
    count += __popc(word);
  }
  if (lane() == 0) ones[row] = count;
}

__global__ void __launch_bounds__(threads_across* threads_across)
    count_shared_ones(const std::uint32_t* words, std::size_t words_per_row, Tile tile,
                      int* counts) {
  if (tile.is_diagonal() && blockIdx.x < blockIdx.y) return;
  auto& shared = shared_memory<CountShared>();
  const std::size_t first_row = std::size_t{blockIdx.y} * block_side;
  const std::size_t first_column = std::size_t{blockIdx.x} * block_side;
  std::array<std::array<int, pairs_across>, pairs_across> sums{};

  for (std::size_t first_word = 0; first_word < words_per_row; first_word += words_at_once) {
    const auto word_of = [&](Range genes, std::size_t gene) {
      return gene < genes.size()
                 ? words[(genes.first + gene) * words_per_row + first_word + threadIdx.x]
                 : 0;
    };
    for (unsigned gene = threadIdx.y; gene < block_side; gene += threads_across) {
      shared.rows[threadIdx.x][gene] = word_of(tile.rows, first_row + gene);
      shared.columns[threadIdx.x][gene] = word_of(tile.columns, first_column + gene);
    }
    __syncthreads();
    for (unsigned w = 0; w < words_at_once; ++w) {
      for (unsigned i = 0; i < pairs_across; ++i) {
        for (unsigned j = 0; j < pairs_across; ++j) {
          sums[i][j] += __popc(shared.rows[w][i * threads_across + threadIdx.y] &
                               shared.columns[w][j * threads_across + threadIdx.x]);
        }
      }
    }
    __syncthreads();
  }

  for (std::size_t i = 0; i < pairs_across; ++i) {
    for (std::size_t j = 0; j < pairs_across; ++j) {
      const std::size_t row = first_row + i * threads_across + threadIdx.y;
      const std::size_t column = first_column + j * threads_across + threadIdx.x;
      if (row < tile.rows.size() && column < tile.columns.size())
        counts[row * tile.columns.size() + column] = sums[i][j];
    }
  }
}

}  // namespace

BitProfiles::BitProfiles(const double* scores, std::size_t rows, std::size_t columns,
                         BinaryRule rule)
    : words_per_row_(round_up(divide_up(columns, warp_size), words_at_once)),
      words_(rows * words_per_row_),
      ones_(rows) {
  launch(pack_bits, warp_for_each(rows), scores, rows, columns, rule, words_per_row_, words_.data(),
         ones_.data());
  check(cudaDeviceSynchronize());  // The caller may free the scores now.
}

void BitProfiles::count_shared(const Tile& tile, int* counts) const {
  static_assert(words_at_once == threads_across, "each thread of a row loads one word");
  const Grid<CountShared> grid{
      {blocks_for(tile.columns.size(), block_side), blocks_for(tile.rows.size(), block_side)},
      {threads_across, threads_across}};
  launch(count_shared_ones, grid, words(), words_per_row_, tile, counts);
}

}  // namespace epiweave::gpu
