#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "kinema/error.h"

namespace kinema {

/// Collects the errors in a file or directory, so that all are reported in one exception.
class ErrorList {
 public:
  explicit ErrorList(const std::filesystem::path& root)
      : root_(root.string()), current_file_(root_) {}

  /// Attributes subsequent errors to `file`, or to the root path if `file` is empty.
  void set_current_file(const std::filesystem::path& file) {
    current_file_ = file.empty() ? root_ : file.string();
  }
  const std::string& current_file() const { return current_file_; }

  /// `line` 0 refers to the entire file or directory.
  template <class... Args>
  void add(std::size_t line, fmt::format_string<Args...> format, Args&&... args) {
    if (++error_count_ > kMaxListedErrors) return;
    messages_.emplace(std::pair(current_file_, line),
                      fmt::format(format, std::forward<Args>(args)...));
  }

  bool empty() const { return error_count_ == 0; }

  void throw_if_any() const {
    if (error_count_ == 0) return;
    std::string message =
        error_count_ > 1 ? fmt::format("{} has {} errors:", root_, error_count_) : "";
    for (const auto& [location, text] : messages_) {
      message += fmt::format("{}{}{}: {}", error_count_ > 1 ? "\n  " : "", location.first,
                             location.second > 0 ? fmt::format(":{}", location.second) : "", text);
    }
    if (error_count_ > kMaxListedErrors)
      message += fmt::format("\n  and {} more", error_count_ - kMaxListedErrors);
    throw Error(ErrorCode::kInvalidDataset, message);
  }

 private:
  static constexpr std::size_t kMaxListedErrors = 100;

  std::string root_;
  std::string current_file_;
  std::multimap<std::pair<std::string, std::size_t>, std::string> messages_;
  std::size_t error_count_ = 0;
};

}  // namespace kinema
