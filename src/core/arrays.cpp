#include "core/arrays.h"

#include <algorithm>
#include <cmath>

#include "core/throw_error.h"

namespace kinema {

void NamedArrays::insert(std::string name, Matrix values) {
  entries_.insert_or_assign(std::move(name), std::move(values));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): its arrays are moved out
void NamedArrays::insert_with_prefix(std::string_view prefix, NamedArrays nested) {
  for (auto& [name, values] : nested.entries_) {
    insert(fmt::format("{}/{}", prefix, name), std::move(values));
  }
}

Matrix NamedArrays::extract(const std::string& name, Extent rows, Extent cols) {
  auto entry = entries_.extract(name);
  if (!entry) throw_error(ErrorCode::kInvalidModel, "array {}{} is missing", key_prefix_, name);
  Matrix& array = entry.mapped();
  const std::size_t expected_rows = rows.value_or(array.rows());
  const std::size_t expected_cols = cols.value_or(array.cols());
  if (array.rows() != expected_rows || array.cols() != expected_cols) {
    throw_error(ErrorCode::kInvalidModel, "array {}{} has shape {} by {}, expected {} by {}",
                key_prefix_, name, array.rows(), array.cols(), expected_rows, expected_cols);
  }
  if (!std::ranges::all_of(array.values(), [](float value) { return std::isfinite(value); })) {
    throw_error(ErrorCode::kInvalidModel,
                "array {}{} contains a non-finite value (NaN or infinity)", key_prefix_, name);
  }
  return std::move(array);
}

NamedArrays NamedArrays::extract_by_prefix(std::string_view prefix) {
  const std::string full_prefix = fmt::format("{}/", prefix);
  NamedArrays nested;
  nested.key_prefix_ = key_prefix_ + full_prefix;
  auto entry = entries_.lower_bound(full_prefix);
  while (entry != entries_.end() && entry->first.starts_with(full_prefix)) {
    nested.insert(entry->first.substr(full_prefix.size()), std::move(entry->second));
    entry = entries_.erase(entry);
  }
  return nested;
}

}  // namespace kinema
