#include "app/session.hpp"

#include <malloc.h>

#include "app/allocation.hpp"
#include "app/devices.hpp"
#include "common/text.hpp"
#include "epiweave/errors.hpp"

namespace epiweave {
namespace {

/// Host memory for CUDA. Loading cuBLAS takes 150 MiB; the rest is an allowance for its context.
constexpr std::size_t cuda_bytes = std::size_t{640} << 20U;

}  // namespace

Session::Session(const Resources& resources, Console& user)
    : console(user), request_(resources.device) {
  const Allocation granted = find_allocation();
  budget_ = std::min(resources.memory.value_or(granted.memory / 10 * 9), granted.memory);
  threads_ = std::min(resources.threads.value_or(granted.cpus), granted.cpus);
  if (resources.threads > threads_)
    console.note(fmt::format("note: threads are held to the CPUs granted: {}", threads_));
  thread_limit_ =
      std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads_);
  // A device that is missing is then reported before any work.
  if (request_ != "auto" && request_ != "cpu") backend();
}

Backend& Session::backend() {
  if (!backend_) {
    // A core does about this many in the half second that starting CUDA and cuBLAS is assumed to
    // take.
    constexpr double operations_per_core = 2e10;
    const bool is_large = operations_ > operations_per_core * static_cast<double>(threads_);
    const bool has_room = memory() >= required_ + cuda_bytes;
    ChosenDevice chosen =
        choose_device(request_ == "auto" && is_large && !has_room ? "cpu" : request_, is_large);
    if (request_ == "auto" && is_large && !has_room)
      chosen.reason = "the memory limit leaves no room for CUDA's libraries";
    backend_ = std::move(chosen.backend);
    console.note(fmt::format("device: {}; {}", backend_->description(), chosen.reason));
  }
  return *backend_;
}

std::size_t Session::overhead() const {
  // The program, its libraries and its small tables; and each thread's tiles and buffers.
  const bool uses_cuda = backend_ && backend_->description().starts_with("cuda");
  return ((std::size_t{48} + 16 * threads_) << 20U) + (uses_cuda ? cuda_bytes : 0);
}

std::size_t Session::memory() const {
  return budget_ - std::min(budget_, overhead());
}

void Session::require_memory(std::size_t bytes, std::string_view job) {
  required_ = std::max(required_, bytes);
  if (bytes <= memory()) return;
  throw InputError(fmt::format("{} needs at least {}, and the memory limit is {}", job,
                               size_text(bytes + overhead()), size_text(budget_)));
}

LoadedScreen Session::read_screen(const Experiment& experiment, const InputFile& file) {
  console.begin("read");
  require_memory(1, "the program itself");
  ReadOptions options = experiment.read;
  options.memory = memory();
  Reading reading;
  Screen screen = epiweave::read_screen(file, options, reading);
  const std::size_t labels = screen.rows.size() + screen.columns.size();
  if (100 * labels * labels < budget_) {
    // With memory to spare, freed arrays are kept for reuse: fresh pages cost more than filling
    // them.
    mallopt(M_MMAP_MAX, 0);               // NOLINT(concurrency-mt-unsafe): it takes the heap's lock
    mallopt(M_TRIM_THRESHOLD, 1 << 28U);  // NOLINT(concurrency-mt-unsafe)
  } else {
    malloc_trim(0);  // Or the parser's blocks would count against the budget from here on.
  }

  const bool filters = experiment.min_measured > 0 || experiment.min_measured_share > 0;
  const SparseGenes sparse = sparse_genes(screen, std::max<std::size_t>(experiment.min_measured, 1),
                                          experiment.min_measured_share);
  if (sparse.other_rows.empty() || sparse.other_columns.empty()) {
    throw InputError(file.name() +
                     (filters ? ": the filters leave no gene" : ": no cell holds a score"));
  }
  if (filters && !sparse.labels.empty()) {
    screen = subset(screen, sparse.other_rows, sparse.other_columns);
    reading.notes.push_back(fmt::format("{} genes with too few measurements are dropped: {}",
                                        sparse.labels.size(), fmt::join(sparse.labels, ", ")));
  } else if (!sparse.labels.empty()) {
    reading.notes.push_back("genes with no measurement, which stay missing: " +
                            some_of(sparse.labels, 100));
  }
  for (const std::string& note : reading.notes) console.note("note: " + note);
  return {std::make_shared<const Screen>(std::move(screen)), std::move(reading)};
}

}  // namespace epiweave
