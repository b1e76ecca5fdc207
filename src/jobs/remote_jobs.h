#pragma once

#include "jobs/jobs.h"

namespace kinema {

/// `run_jobs`, for options that have workers.
void run_jobs_remotely(const JobContext& context, std::size_t job_count,
                       const std::function<Job(std::size_t)>& make_job,
                       const std::function<void(std::size_t, JobResult)>& on_result);

}  // namespace kinema
