#include "epiweave/backend.hpp"

#include <fmt/format.h>

#include <array>

#include "common/parallel.hpp"
#include "cpu/algebra.hpp"
#include "cpu/girvan_newman.hpp"
#include "cpu/instruction_set.hpp"
#include "cpu/similarities.hpp"

namespace epiweave {
namespace {

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] std::string description() const override {
    constexpr std::array names{"baseline vectors", "AVX2", "AVX-512"};
    const std::size_t threads = thread_count();
    return fmt::format("cpu ({} thread{}, {})", threads, threads == 1 ? "" : "s",
                       names.at(static_cast<std::size_t>(cpu::instruction_set())));
  }

  [[nodiscard]] std::size_t free_memory() const override {
    return std::numeric_limits<std::size_t>::max();
  }

  std::unique_ptr<Similarities> similarities(std::span<const ProfileSet> sets,
                                             std::size_t gene_count, Measure measure,
                                             BinaryRule rule) override {
    return cpu::make_similarities(sets, gene_count, measure, rule);
  }

  std::vector<double> edge_betweenness(const Graph& component) override {
    return cpu::edge_betweenness(component);
  }

  std::vector<std::vector<Removal>> remove_edges(std::span<const Graph> components) override {
    return cpu::remove_edges(components);
  }

  Algebra& algebra() override { return *algebra_; }

 private:
  std::unique_ptr<Algebra> algebra_ = cpu::make_algebra();
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() {
  return std::make_unique<CpuBackend>();
}

}  // namespace epiweave
