#pragma once

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "core/cpu_quota.h"
#include "kinema/run_options.h"

namespace kinema {

inline int resolve_thread_count(const RunOptions& options) {
  const int core_count = tbb::info::default_concurrency();
  // oneTBB follows the affinity mask, but not the quota.
  static const std::optional<int> quota = read_cpu_quota();
  return std::min(options.threads > 0 ? options.threads : quota.value_or(core_count), core_count);
}

/// Runs `work`, and all the parallel work within it, on the threads that `options` allow.
template <class Work>
auto run_in_thread_arena(const RunOptions& options, Work work) {
  return tbb::task_arena(resolve_thread_count(options)).execute(work);
}

/// Calls `work(index)` in parallel, for items of very uneven size. A thread that waits inside one
/// item does not begin another, so no more are open at once than there are threads.
template <class Work>
void parallel_for_each_index(std::size_t count, Work work) {
  tbb::parallel_for(
      std::size_t{0}, count,
      [&](std::size_t index) { tbb::this_task_arena::isolate([&] { work(index); }); },
      tbb::simple_partitioner());
}

}  // namespace kinema
