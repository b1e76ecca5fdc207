#pragma once

// Reserved labels, and the options that rename or ignore labels.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kinema/dataset.h"
#include "kinema/events.h"

namespace kinema {

/// Returns the reserved label of which `label` is a spelling, such as `kBackground` for
/// "Background".
std::optional<std::string_view> find_reserved_label(std::string_view label);

/// Whether `clip` marks an annotated interval of its video rather than an event.
inline bool is_annotated_range_marker(const Clip& clip) {
  return clip.labels.size() == 1 && clip.labels.front() == kAnnotatedRangeLabel;
}

/// Whether `clip` marks unknown time rather than an event.
inline bool is_gap_marker(const Clip& clip) {
  return clip.labels.size() == 1 && clip.labels.front() == kUnobservedLabel;
}

inline bool is_marker(const Clip& clip) {
  return is_annotated_range_marker(clip) || is_gap_marker(clip);
}

/// Replaces every ignored label until its time is removed. Validation rejects control characters,
/// so no input can have this label.
inline constexpr std::string_view kIgnoredLabel = "\x01ignored";

/// Applies `DatasetOptions::label_map` and `ignored_labels`, and spells reserved labels uniformly.
class LabelMapper {
 public:
  explicit LabelMapper(const DatasetOptions& options);

  /// Returns nullopt if `label` is ignored, under its old or its new name.
  std::optional<std::string> map_label(const std::string& label);
  /// Throws if an option names a label that `map_label` has not seen.
  void check_all_used() const;

 private:
  std::map<std::string, std::string> new_names_;
  std::set<std::string> ignored_labels_;
  std::set<std::string> seen_labels_;
};

}  // namespace kinema
