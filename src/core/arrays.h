#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "kinema/matrix.h"

namespace kinema {

/// The fitted parameters of a stage as named matrices, in the form that is saved and loaded.
class NamedArrays {
 public:
  /// An expected row or column count; kAny accepts any stored count.
  using Extent = std::optional<std::size_t>;
  static constexpr Extent kAny = std::nullopt;

  void insert(std::string name, Matrix values);
  /// Inserts every array of `nested` under the key `prefix/name`.
  void insert_with_prefix(std::string_view prefix, NamedArrays nested);

  /// Removes and returns the array `name`. Throws if it is missing, is not `rows` by `cols`, or has
  /// a non-finite value.
  Matrix extract(const std::string& name, Extent rows, Extent cols);
  /// Removes and returns the arrays under `prefix/`. The inverse of `insert_with_prefix`.
  NamedArrays extract_by_prefix(std::string_view prefix);

  bool contains(const std::string& name) const { return entries_.contains(name); }
  const std::map<std::string, Matrix>& entries() const { return entries_; }

 private:
  std::map<std::string, Matrix> entries_;
  std::string key_prefix_;  // Prepended to array names in error messages.
};

}  // namespace kinema
