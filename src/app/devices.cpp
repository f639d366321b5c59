#include "app/devices.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <future>
#include <map>

#include "common/cuda_module.hpp"
#include "epiweave/errors.hpp"

namespace epiweave {
namespace {

namespace fs = std::filesystem;

// NOLINTBEGIN(concurrency-mt-unsafe): the device is chosen on the main thread, between stages
fs::path module_path() {
  if (const char* const given = std::getenv("EPIWEAVE_CUDA_MODULE")) return given;
  // Asking for the driver first spares a node without one from loading cuBLAS.
  if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) == nullptr)
    throw std::runtime_error("no NVIDIA driver is installed");
  const fs::path here = fs::canonical("/proc/self/exe").parent_path();
  for (const fs::path& folder : {here, here / EPIWEAVE_LIBRARY_FOLDER}) {
    if (fs::exists(folder / "libepiweave_cuda.so")) return folder / "libepiweave_cuda.so";
  }
  throw std::runtime_error(
      "this epiweave was built without CUDA; install the CUDA toolkit and build it again");
}

const CudaModule& load_module() {
  void* const library = dlopen(module_path().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = library == nullptr ? nullptr : dlsym(library, "epiweave_cuda_module");
  if (entry == nullptr) {
    throw std::runtime_error(fmt::format(
        "the CUDA backend did not load ({}); install cuBLAS, or add it to LD_LIBRARY_PATH",
        dlerror()));
  }
  const CudaModule& module = *reinterpret_cast<decltype(&epiweave_cuda_module)>(entry)();
  if (std::string_view(module.version) != EPIWEAVE_VERSION) {
    throw std::runtime_error(
        fmt::format("the CUDA backend is of version {}, and this program of {}", module.version,
                    EPIWEAVE_VERSION));
  }
  return module;
}
// NOLINTEND(concurrency-mt-unsafe)

/// Several GPUs. The networks' components, which are most of a study's time, go to all of them;
/// the short stages go to the first.
class SeveralGpus final : public Backend {
 public:
  explicit SeveralGpus(std::vector<std::unique_ptr<Backend>> gpus) : gpus_(std::move(gpus)) {}

  [[nodiscard]] std::string description() const override {
    std::vector<std::string> all;
    for (const auto& gpu : gpus_) all.push_back(gpu->description());
    return fmt::format("{}", fmt::join(all, ", "));
  }

  [[nodiscard]] std::size_t free_memory() const override {
    std::size_t least = gpus_[0]->free_memory();
    for (const auto& gpu : gpus_) least = std::min(least, gpu->free_memory());
    return least;
  }

  std::unique_ptr<Similarities> similarities(std::span<const ProfileSet> sets,
                                             std::size_t gene_count, Measure measure,
                                             BinaryRule rule) override {
    return gpus_[0]->similarities(sets, gene_count, measure, rule);
  }

  std::vector<double> edge_betweenness(const Graph& component) override {
    return gpus_[0]->edge_betweenness(component);
  }

  std::vector<std::vector<Removal>> remove_edges(std::span<const Graph> components) override {
    // Components come largest first, so dealing them out in turn evens the load.
    std::vector<std::vector<Graph>> hands(gpus_.size());
    for (std::size_t c = 0; c < components.size(); ++c)
      hands[c % hands.size()].push_back(components[c]);
    std::vector<std::future<std::vector<std::vector<Removal>>>> running;
    for (std::size_t g = 0; g < gpus_.size(); ++g) {
      running.push_back(
          std::async(std::launch::async, [&, g] { return gpus_[g]->remove_edges(hands[g]); }));
    }
    std::vector<std::vector<Removal>> removals(components.size());
    for (std::size_t g = 0; g < gpus_.size(); ++g) {
      for (std::size_t n = 0; std::vector<Removal>& stint : running[g].get())
        removals[g + gpus_.size() * n++] = std::move(stint);
    }
    return removals;
  }

  Algebra& algebra() override { return gpus_[0]->algebra(); }

 private:
  std::vector<std::unique_ptr<Backend>> gpus_;
};

std::unique_ptr<Backend> open_gpus(const std::string& request) {
  const CudaModule& module = load_module();
  const int count = module.device_count();
  if (const std::size_t colon = request.find(':'); colon != std::string::npos) {
    const int index = std::stoi(request.substr(colon + 1));
    if (index >= count)
      throw std::runtime_error(fmt::format("only {} can be seen, numbered from 0", count));
    return module.make_backend(index);
  }
  std::vector<std::unique_ptr<Backend>> gpus;
  std::string fault = "none can be seen";
  for (int index = 0; index < count; ++index) {
    try {
      gpus.push_back(module.make_backend(index));
    } catch (const std::runtime_error& error) {
      fault = error.what();  // A card may be too old, or another job's.
    }
  }
  if (gpus.empty()) throw std::runtime_error(fault);
  // A card that another job has mostly filled would hold the others down to its own free memory.
  std::map<const Backend*, std::size_t> free;
  std::size_t most = 0;
  for (const auto& gpu : gpus) most = std::max(most, free[gpu.get()] = gpu->free_memory());
  std::erase_if(gpus, [&](const auto& gpu) { return free[gpu.get()] < most / 2; });
  return gpus.size() == 1 ? std::move(gpus.front())
                          : std::make_unique<SeveralGpus>(std::move(gpus));
}

}  // namespace

ChosenDevice choose_device(const std::string& request, bool is_large_job) {
  if (request == "cpu:baseline") limit_cpu_to(InstructionSet::baseline);
  if (request == "cpu:avx2" && !limit_cpu_to(InstructionSet::avx2))
    throw InputError("device cpu:avx2: this processor has no AVX2. Use --device cpu or auto");
  if (request.starts_with("cpu")) return {make_cpu_backend(), "as asked"};
  if (request == "auto" && !is_large_job)
    return {make_cpu_backend(), "the job is too small to repay starting a GPU"};
  try {
    return {open_gpus(request),
            request == "auto" ? "a GPU is there, and the job is large" : "as asked"};
  } catch (const std::runtime_error& error) {
    if (request == "auto")
      return {make_cpu_backend(), fmt::format("no GPU can be used: {}", error.what())};
    throw InputError(fmt::format("device {}: no such GPU can be used: {}. Use --device cpu or auto",
                                 request, error.what()));
  }
}

}  // namespace epiweave
