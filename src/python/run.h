#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "kinema/run_options.h"

namespace kinema::python {

/// The options and progress of one library call. The call runs on its own thread and Python polls
/// this object, so worker threads never wait for the GIL.
class Run final : private Observer {
 public:
  struct Progress {
    std::string task;
    std::size_t step_count = 0;
    double completed_steps = 0;
  };

  explicit Run(RunOptions options);

  const RunOptions& options() const { return options_; }
  void set_workers(std::shared_ptr<Workers> workers);

  /// The call throws when it next reports progress.
  void cancel() { cancelled_ = true; }
  const std::atomic<bool>& cancelled() const { return cancelled_; }

  Progress progress() const;
  std::vector<std::string> drain_warnings();

 private:
  void begin(std::string_view task, std::size_t steps) override;
  void advance(double steps, std::size_t frames) override;
  void warn(std::string_view message) override;
  void throw_if_cancelled() const;

  RunOptions options_;
  std::shared_ptr<Workers> workers_;
  std::atomic<bool> cancelled_ = false;
  mutable std::mutex mutex_;
  Progress progress_;
  std::vector<std::string> warnings_;
};

}  // namespace kinema::python
