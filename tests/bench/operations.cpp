// Times the backend's operations alone, and prints "name<TAB>seconds" for each.
//   operations DEVICE GENES              all of them, on a simulated screen
//   operations DEVICE NAME INPUT OUTPUT  one, on an array of scripts/benchmark's
// An array is two int64 (rows, columns) and then float64 cells; a graph's rows are its edges.
#include <fmt/format.h>

#include <chrono>
#include <fstream>

#include "app/devices.hpp"
#include "bench/named_operations.hpp"
#include "epiweave/imputation.hpp"
#include "epiweave/modules.hpp"
#include "epiweave/similarity.hpp"
#include "epiweave/simulation.hpp"

namespace epiweave::bench {
namespace {

Progress quiet;

/// Prints the best of three runs: of one if that is long, and of more while they are short.
Result time(std::string_view name, const Operation& operation) {
  Result result;
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run == 0 || (best < 4 && (run < 3 || run * best < 0.3)); ++run) {
    result = {};
    const auto start = std::chrono::steady_clock::now();
    result = operation();
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  fmt::print("{}\t{:.6f}\n", name, best);
  return result;
}

void time_one(Backend& backend, const std::string& name, const char* input_path,
              const char* output_path) {
  std::ifstream file(input_path, std::ios::binary);
  std::array<std::size_t, 2> shape{};
  file.read(reinterpret_cast<char*>(shape.data()), sizeof shape);
  const auto input = std::make_shared<Screen>(Screen{std::vector<std::string>(shape[0]),
                                                     std::vector<std::string>(shape[1]),
                                                     {shape[0], shape[1]}});
  file.read(reinterpret_cast<char*>(input->scores.cells().data()),
            static_cast<std::streamsize>(input->scores.cells().size_bytes()));
  const std::vector<double> answer = time(name, operation_named(name, backend, input))();
  std::ofstream(output_path, std::ios::binary)
      .write(reinterpret_cast<const char*>(answer.data()),
             static_cast<std::streamsize>(std::span(answer).size_bytes()));
}

void time_all(Backend& backend, std::size_t genes) {
  const Profiles square = make_profiles(
      std::make_shared<const Screen>(simulate({Preset::sga, genes}).screen), Transform::one_square);
  const auto dense =
      std::make_shared<const Screen>(Screen{square.genes, square.genes, *square.sets[0].scores});
  const auto gapped = std::make_shared<const Screen>(simulate({Preset::emap, genes}).screen);
  time("a binary measure, on the device", similarity(backend, dense, all_measures[2], true));
  time("Pearson, on the device", similarity(backend, dense, pearson, true));
  time("Pearson with 30% missing, on the device", similarity(backend, gapped, pearson, true));
  Network network{square.genes};
  time("Pearson with statistics and edges", [&] {
    network.graph = select_edges(
        compare_profiles(backend, square, {.networks = {{}}}, {}, quiet).strongest, {});
    return Result();
  });
  time("one pass of edge betweenness",
       [&] { return holding(edge_betweenness(backend, network.graph)); });
  time("Girvan-Newman", [&] {
    girvan_newman(backend, {&network, 1}, {}, quiet);
    return Result();
  });
  time("wnn", [&] {
    impute(backend, *gapped, {}, quiet);
    return Result();
  });
}

}  // namespace
}  // namespace epiweave::bench

int main(int argc, char** argv) try {
  if (argc != 3 && argc != 5)
    throw std::invalid_argument("usage: operations DEVICE (GENES | NAME INPUT OUTPUT)");
  const auto backend = epiweave::choose_device(argv[1], true).backend;
  if (argc == 3) epiweave::bench::time_all(*backend, std::stoul(argv[2]));
  if (argc == 5) epiweave::bench::time_one(*backend, argv[2], argv[3], argv[4]);
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
