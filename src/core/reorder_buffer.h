#pragma once

#include <functional>
#include <map>
#include <mutex>

namespace kinema {

/// Accepts indexed results from any thread, and calls `on_result` serially, in index order.
template <class Result>
class ReorderBuffer {
 public:
  explicit ReorderBuffer(std::function<void(const Result&)> on_result)
      : on_result_(std::move(on_result)) {}

  void push(std::size_t index, Result result) {
    const std::lock_guard lock(mutex_);
    pending_.emplace(index, std::move(result));
    // If `on_result_` throws, its result is already removed, so no later result is reported.
    for (; const auto node = pending_.extract(next_index_); ++next_index_)
      on_result_(node.mapped());
  }

 private:
  std::function<void(const Result&)> on_result_;
  std::mutex mutex_;
  std::map<std::size_t, Result> pending_;
  std::size_t next_index_ = 0;
};

}  // namespace kinema
