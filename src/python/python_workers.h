#pragma once

#include <atomic>
#include <utility>

#include "kinema/workers.h"

namespace kinema::python {

/// Python's view of one task's jobs. Valid only during the call that receives it.
struct JobSet {
  const std::string& shared_state;
  std::size_t job_count;
  const Workers::MakeJob& make_job;
  const Workers::TakeResult& on_result;
  const std::atomic<bool>& cancelled;
};

/// Acquires the GIL, and blocks until all jobs are complete.
using JobDispatcher = std::function<void(const JobSet*)>;

class PythonWorkers final : public Workers {
 public:
  PythonWorkers(JobDispatcher dispatch_jobs, const std::atomic<bool>& cancelled)
      : dispatch_jobs_(std::move(dispatch_jobs)), cancelled_(cancelled) {}

  void run(const std::string& shared_state, std::size_t job_count, const MakeJob& make_job,
           const TakeResult& on_result) override {
    const JobSet jobs{shared_state, job_count, make_job, on_result, cancelled_};
    dispatch_jobs_(&jobs);
  }

 private:
  JobDispatcher dispatch_jobs_;
  const std::atomic<bool>& cancelled_;
};

}  // namespace kinema::python
