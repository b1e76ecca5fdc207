#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace kinema {

/// Sends jobs to other processes or machines, and returns their results. A job processes one video.
/// Jobs are idempotent, and the order of results has no effect.
class Workers {
 public:
  using MakeJob = std::function<std::string(std::size_t)>;
  using TakeResult = std::function<void(std::size_t, std::string_view)>;

  virtual ~Workers() = default;

  /// For each index below `job_count`, runs `JobRunner(shared_context).run(make_job(index))` on a
  /// worker, and calls `on_result(index, result)` once. All three strings are binary.
  virtual void run(const std::string& shared_context, std::size_t job_count,
                   const MakeJob& make_job, const TakeResult& on_result) = 0;
};

/// The worker side of `Workers`. It needs the same release of Kinema, and the videos at the same
/// paths.
class JobRunner {
 public:
  explicit JobRunner(std::string_view shared_context);
  JobRunner(const JobRunner&) = delete;
  JobRunner& operator=(const JobRunner&) = delete;
  ~JobRunner();

  /// Runs on the calling thread only, and is thread-safe. An unreadable video gives a failure
  /// result, not an exception.
  std::string run(std::string_view job) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kinema
