#include "run.h"

#include <tbb/global_control.h>

#include <stdexcept>
#include <utility>

#include "bindings.h"

namespace kinema::python {

Run::Run(RunOptions options) : options_(std::move(options)) { options_.observer = this; }

void Run::set_workers(std::shared_ptr<Workers> workers) {
  workers_ = std::move(workers);
  options_.workers = workers_.get();
}

Run::Progress Run::progress() const {
  const std::lock_guard lock(mutex_);
  return progress_;
}

std::vector<std::string> Run::drain_warnings() {
  const std::lock_guard lock(mutex_);
  return std::exchange(warnings_, {});
}

void Run::begin(std::string_view task, std::size_t steps) {
  throw_if_cancelled();
  const std::lock_guard lock(mutex_);
  progress_ = {std::string(task), steps};
}

void Run::advance(double steps, std::size_t /*frames*/) {
  throw_if_cancelled();
  const std::lock_guard lock(mutex_);
  progress_.completed_steps += steps;
}

void Run::warn(std::string_view message) {
  const std::lock_guard lock(mutex_);
  warnings_.emplace_back(message);
}

/// Throws std::runtime_error, since an Error would be handled as a failure of a single video.
void Run::throw_if_cancelled() const {
  if (cancelled_) throw std::runtime_error("cancelled");
}

namespace {

void construct_run(Run* run, std::uint64_t seed, int thread_count,
                   const std::optional<std::filesystem::path>& cache, std::optional<double> fps,
                   std::optional<std::array<int, 4>> roi, bool allow_partial, bool skip_bad,
                   bool allow_overlap) {
  RunOptions options{seed, thread_count, {}, {fps, allow_partial}, skip_bad, allow_overlap};
  if (cache) options.cache = CacheOptions{*cache};
  if (roi) options.video.roi = Roi{(*roi)[0], (*roi)[1], (*roi)[2], (*roi)[3]};
  new (run) Run(options);
}

/// Joins TBB's worker threads. A forked child would inherit the pool's state without its threads.
void shut_down_thread_pool() {
  tbb::task_scheduler_handle scheduler{tbb::attach()};
  tbb::finalize(scheduler, std::nothrow);
}

}  // namespace

void bind_runs(nb::module_& module) {
  nb::class_<Run>(module, "Run")
      .def("__init__", construct_run, "seed"_a, "threads"_a, "cache"_a.none(), "fps"_a.none(),
           "roi"_a.none(), "allow_partial"_a, "skip_bad"_a, "allow_overlap"_a)
      .def("cancel", &Run::cancel)
      .def_prop_ro("cancelled", [](const Run& run) { return run.cancelled().load(); })
      .def("get_progress",
           [](const Run& run) {
             const auto [task, steps, completed_steps] = run.progress();
             return std::tuple(to_python_string(task), steps, completed_steps);
           })
      .def("drain_warnings", [](Run& run) {
        std::vector<nb::str> warnings;
        for (const std::string& warning : run.drain_warnings())
          warnings.push_back(to_python_string(warning));
        return warnings;
      });
  module.def("get_default_cache_directory", [] { return get_default_cache_directory().string(); });
  module.def("shut_down_thread_pool", shut_down_thread_pool, GilReleaseGuard(),
             "Joins the TBB worker threads, unless they are in use.");
}

}  // namespace kinema::python
