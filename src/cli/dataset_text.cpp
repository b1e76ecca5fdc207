#include "cli/dataset_text.h"

#include <fmt/format.h>

#include "cli/table.h"
#include "cli/text.h"

namespace kinema::cli {

DatasetCounts::DatasetCounts(const Dataset& data) {
  for (const Clip& clip : data.clips) {
    for (const std::string& label : clip.labels) {
      ++classes[label].clip_count;
      if (!clip.group.empty()) classes[label].groups.insert(clip.group);
    }
    if (!clip.group.empty()) ++clips_per_group[clip.group];
    if (clip.split == Split::kTrain) ++clips_per_split["train"];
    if (clip.split == Split::kValidation) ++clips_per_split["validation"];
    if (clip.split == Split::kTest) ++clips_per_split["test"];
  }
}

std::string format_dataset(const Dataset& data) {
  const DatasetCounts counts(data);
  TextTable summary_table("ll");
  summary_table.add_row({"Data", data.description});
  summary_table.add_row(
      {"Clips", fmt::format("{} of {}", data.clips.size(),
                            format_count(data.classes.size(), "class", "classes"))});
  summary_table.add_row({"Groups", data.grouping.description});
  for (const auto& [name, clip_count] : counts.clips_per_split) {
    summary_table.add_row(
        {"Split", fmt::format("{}: {}", name, format_count(clip_count, "clip", "clips"))});
  }

  const bool has_groups = !counts.clips_per_group.empty();
  TextTable class_table("lrr");
  class_table.add_row({"Class", "Clips", has_groups ? "Groups" : ""});
  for (const auto& [name, class_counts] : counts.classes) {
    class_table.add_row({name, std::to_string(class_counts.clip_count),
                         has_groups ? std::to_string(class_counts.groups.size()) : ""});
  }
  return summary_table.to_string() + '\n' + class_table.to_string();
}

}  // namespace kinema::cli
