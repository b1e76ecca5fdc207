#pragma once

#include <cstddef>
#include <string_view>

namespace kinema {

/// Receives progress reports and warnings. Calls come from any thread, and may overlap. An
/// exception thrown by a call cancels the work and propagates to the caller.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Starts a task of `step_count` steps, and ends the previous task.
  virtual void begin(std::string_view /*task*/, std::size_t /*step_count*/) {}
  /// Adds `step_count` completed steps, possibly fractional, which processed `frame_count` frames.
  virtual void advance(double /*step_count*/, std::size_t /*frame_count*/) {}
  /// Reports a non-fatal problem.
  virtual void warn(std::string_view /*message*/) {}

  static Observer& get_null_observer() {
    static Observer null_observer;
    return null_observer;
  }
};

}  // namespace kinema
