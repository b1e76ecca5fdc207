#include "dataset/labels.h"

#include <fmt/format.h>

#include "dataset/text.h"
#include "kinema/error.h"

namespace kinema {
namespace {

std::string normalize_label(std::string_view label) {
  const std::optional<std::string_view> reserved = find_reserved_label(label);
  return reserved ? std::string(*reserved) : normalize_nfc(trim_whitespace(label));
}

}  // namespace

std::optional<std::string_view> find_reserved_label(std::string_view label) {
  const std::string key = make_spelling_key(label);
  for (const std::string_view reserved : {kBackground, kAnnotatedRangeLabel, kUnobservedLabel}) {
    if (key == reserved) return reserved;
  }
  return std::nullopt;
}

LabelMapper::LabelMapper(const DatasetOptions& options) {
  for (const std::string& label : options.ignored_labels)
    ignored_labels_.insert(normalize_label(label));
  for (const auto& [old_name, new_name] : options.label_map)
    new_names_[normalize_label(old_name)] = normalize_label(new_name);
  for (const auto& [old_name, new_name] : new_names_) {
    if (!new_name.empty()) continue;
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("the new name of the label '{}' is empty", old_name), "merge");
  }
}

std::optional<std::string> LabelMapper::map_label(const std::string& label) {
  const std::string old_name = normalize_label(label);
  seen_labels_.insert(old_name);
  const auto entry = new_names_.find(old_name);
  const std::string& new_name = entry == new_names_.end() ? old_name : entry->second;
  if (ignored_labels_.contains(old_name) || ignored_labels_.contains(new_name)) return std::nullopt;
  return new_name;
}

void LabelMapper::check_all_used() const {
  std::set<std::string> known_labels = seen_labels_;
  const auto check_known = [&](const std::string& label, const char* parameter) {
    if (known_labels.contains(label)) return;
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("'{}' is not among the labels, which are {}", label,
                            format_quoted_list({seen_labels_.begin(), seen_labels_.end()})),
                parameter);
  };
  for (const auto& [old_name, new_name] : new_names_) check_known(old_name, "merge");
  for (const auto& [old_name, new_name] : new_names_) known_labels.insert(new_name);
  for (const std::string& label : ignored_labels_) check_known(label, "ignore");
}

}  // namespace kinema
