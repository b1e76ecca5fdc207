#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string_view>

#include "cli/progress.h"
#include "kinema/observer.h"

namespace kinema::cli {

/// Writes results to standard output. Writes warnings, errors and, on a terminal, a progress bar to
/// standard error. Thread-safe.
class Console : public Observer {
 public:
  Console();
  ~Console() override;

  /// Suppresses all later progress output and warnings.
  void enable_quiet_mode() { is_quiet_ = true; }

  /// Writes and flushes `results`, and throws on failure. User text in it must already be escaped.
  void print(std::string_view results);
  /// For a command that writes files: from now on `print` does not throw and SIGPIPE is ignored, so
  /// that a closed standard output discards no file. `check_print_error` reports the failure.
  void defer_print_errors();
  /// Throws if a `print` has failed.
  void check_print_error() const;

  void print_error(std::string_view message);
  /// Returns the number of columns available for results.
  static std::size_t get_terminal_width();

  void begin(std::string_view task, std::size_t step_count) override;
  void advance(double completed_steps, std::size_t frame_count) override;
  void warn(std::string_view message) override;

 private:
  using Clock = std::chrono::steady_clock;

  void print_diagnostic(std::string_view severity, std::string_view message);
  void draw_progress_bar();
  void erase_progress_bar();

  const bool is_terminal_;
  bool is_quiet_ = false;
  bool defers_print_errors_ = false;
  /// The `errno` of the first failed `print`, or 0.
  int print_errno_ = 0;

  std::mutex mutex_;
  Progress progress_;
  Clock::time_point start_time_ = Clock::now();
  /// Empty while no progress bar is displayed.
  std::optional<Clock::time_point> last_draw_time_;
};

}  // namespace kinema::cli
