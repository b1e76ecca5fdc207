#include "kinema/dataset.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "core/throw_error.h"
#include "dataset/clip_validation.h"
#include "dataset/groups.h"
#include "dataset/labels.h"
#include "dataset/recordings.h"
#include "kinema/clip_list.h"

namespace kinema {

std::string Clip::describe() const {
  std::string text = name.empty() ? path.string() : name;
  if (interval && std::isinf(interval->end)) {
    text += fmt::format(", from {} s", interval->start);
  } else if (interval) {
    text += fmt::format(", {} to {} s", interval->start, interval->end);
  }
  if (source_line > 0) text += fmt::format(" ({}:{})", source_file.string(), source_line);
  if (source_line == 0 && !source_file.empty()) text += fmt::format(" ({})", source_file.string());
  return text;
}

Dataset Dataset::select_subset(std::span<const std::size_t> indices) const {
  Dataset result{{}, {}, grouping, description, {}, published};
  result.clips.reserve(indices.size());
  for (const std::size_t index : indices) result.clips.push_back(clips[index]);
  result.classes = collect_classes(result.clips);
  result.recordings = compute_remaining_recordings(*this, result.clips);
  return result;
}

Dataset make_dataset(std::vector<Clip> clips) {
  if (clips.empty()) throw_error(ErrorCode::kInvalidDataset, "there are no clips");
  ErrorList errors("the list of clips");
  for (Clip& clip : clips) {
    clip.labels = collect_classes({clip});
    if (clip.labels.empty() || clip.labels.front().empty())
      errors.add(0, "{} has no label", clip.describe());
    if (clip.group.empty() != clips.front().group.empty()) {
      errors.add(0, "only one of {} and {} has a group", clips.front().describe(), clip.describe());
    }
    if (clip.interval && !(clip.interval->start < clip.interval->end)) {
      errors.add(0, "{} must end after it starts", clip.describe());
    }
  }
  LabelChecker checker(errors);
  for (const Clip& clip : clips) {
    for (const std::string& label : clip.labels) checker.check_label(label, clip);
  }
  std::vector<std::string> classes = collect_classes(clips);
  for (const std::string& label : classes) {
    const std::optional<std::string_view> reserved = find_reserved_label(label);
    if (!reserved || label == kBackground) continue;
    errors.add(0, "the label '{}' cannot be a class, because the name '{}' is reserved", label,
               *reserved);
  }
  check_group_case_conflicts(clips, errors);
  errors.throw_if_any();

  sort_clips(clips);
  Grouping grouping = assign_groups(clips, "");
  return {std::move(clips), std::move(classes), std::move(grouping), "a list of clips"};
}

std::vector<std::filesystem::path> Dataset::list_files() const {
  std::set<std::filesystem::path> paths;
  for (const Clip& clip : clips) {
    if (!clip.frames) paths.insert(clip.path);
    if (!clip.source_file.empty()) paths.insert(clip.source_file);
  }
  return {paths.begin(), paths.end()};
}

}  // namespace kinema
