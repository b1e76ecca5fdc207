#pragma once

#include <fmt/format.h>

#include <mutex>
#include <set>
#include <string>

#include "kinema/observer.h"

namespace kinema {

/// Prefixes each task name with the fold number, and forwards each distinct warning only once.
class FoldObserver : public Observer {
 public:
  explicit FoldObserver(Observer& delegate) : delegate_(delegate) {}

  /// Must be called only between tasks.
  void set_fold(std::size_t fold_index, std::size_t fold_count) {
    if (fold_count > 1) prefix_ = fmt::format("fold {}/{}: ", fold_index + 1, fold_count);
  }
  void set_prefix(std::string prefix) { prefix_ = std::move(prefix); }

  void begin(std::string_view task, std::size_t steps) override {
    delegate_.begin(prefix_ + std::string(task), steps);
  }
  void advance(double steps, std::size_t frames) override { delegate_.advance(steps, frames); }
  void warn(std::string_view message) override {
    const std::lock_guard lock(mutex_);
    if (reported_warnings_.emplace(message).second) delegate_.warn(message);
  }

 private:
  Observer& delegate_;
  std::string prefix_;
  std::mutex mutex_;
  std::set<std::string> reported_warnings_;
};

}  // namespace kinema
