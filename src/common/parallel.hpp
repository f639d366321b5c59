#pragma once

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace epiweave {

inline std::size_t thread_count() {
  return std::min<std::size_t>(
      tbb::this_task_arena::max_concurrency(),
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

/// Calls `work(i)` for each i below `count`, on the threads of the current oneTBB arena.
template <class Work>
void for_each_index(std::size_t count, const Work& work) {
  tbb::parallel_for(std::size_t{0}, count, work);
}

/// Calls `work(worker, item)` for every item, lowest first, on up to `workers` threads. The caller
/// is worker 0 and starts at once; the others join only if they are idle.
template <class Work>
void share_out(std::size_t items, std::size_t workers, const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_items = [&](std::size_t worker) {
    for (std::size_t item = next++; item < items; item = next++) work(worker, item);
  };
  if (std::min(workers, items) <= 1) return take_items(0);
  // Without isolation, a thread that waits here could pick up a whole other job.
  tbb::this_task_arena::isolate([&] {
    tbb::task_group helpers;
    for (std::size_t worker = 1; worker < std::min(workers, items); ++worker) {
      helpers.run([&take_items, worker] { take_items(worker); });
    }
    // Not as a task, which a failure elsewhere would cancel without a word.
    take_items(0);
    helpers.wait();
  });
}

}  // namespace epiweave
