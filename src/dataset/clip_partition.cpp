#include "dataset/clip_partition.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/throw_error.h"
#include "dataset/splits.h"
#include "dataset/text.h"

namespace kinema {
namespace {

/// Returns the groups in ascending key order.
template <class Key>
std::vector<Fold> partition_by_key(const Dataset& data, Key get_key) {
  std::map<std::string, std::vector<std::size_t>> indices_by_key;
  for (std::size_t index = 0; index < data.clips.size(); ++index) {
    indices_by_key[get_key(data.clips[index])].push_back(index);
  }
  std::vector<Fold> groups;
  groups.reserve(indices_by_key.size());
  for (auto& [name, clip_indices] : indices_by_key)
    groups.push_back({name, std::move(clip_indices)});
  return groups;
}

}  // namespace

std::vector<Fold> partition_by_group(const Dataset& data) {
  return partition_by_key(data, [](const Clip& clip) { return clip.group; });
}

std::vector<Fold> partition_by_recording(const Dataset& data) {
  return partition_by_key(data,
                          [](const Clip& clip) { return clip.path.string() + '\n' + clip.group; });
}

ClassCounts count_classes(const Dataset& data, std::span<const std::size_t> clip_indices) {
  ClassCounts counts;
  for (const std::size_t index : clip_indices) {
    for (const std::string& label : data.clips[index].labels) ++counts[label];
  }
  return counts;
}

std::vector<std::string> find_untrained_classes(const Dataset& data,
                                                const std::vector<Fold>& folds) {
  const ClassCounts totals = count_classes(data, complement_clip_indices(data, {}));
  std::vector<std::string> classes;
  for (const Fold& fold : folds) {
    for (const auto& [label, count] : count_classes(data, fold.test)) {
      if (count == totals.at(label)) classes.push_back(label);
    }
  }
  return classes;
}

std::vector<Fold> partition_by_group_checked(const Dataset& data) {
  if (data.grouping.source == Grouping::Source::kNone) {
    throw Error(
        ErrorCode::kInvalidDataset,
        "this protocol needs groups; give them with a manifest's group column or a group pattern",
        "group_by");
  }
  std::vector<Fold> groups = partition_by_group(data);
  if (const auto untrained_classes = find_untrained_classes(data, groups);
      !untrained_classes.empty()) {
    const bool by_recording = data.grouping.source == Grouping::Source::kRecording;
    throw_error(
        ErrorCode::kInvalidDataset,
        "a class must be in at least two groups, one to train and one to test, but these are in "
        "one: {}. {}{}",
        format_quoted_list(untrained_classes), data.grouping.description,
        by_recording ? " A group column can divide a recording." : "");
  }
  return groups;
}

std::vector<Fold> partition_by_recording_checked(const Dataset& data) {
  std::vector<Fold> recordings = partition_by_recording(data);
  if (const auto untrained_classes = find_untrained_classes(data, recordings);
      !untrained_classes.empty()) {
    throw_error(
        ErrorCode::kInvalidDataset,
        "a class needs at least two videos, one to train and one to test, but these have one: {}",
        format_quoted_list(untrained_classes));
  }
  return recordings;
}

std::vector<Fold> merge_duplicate_groups(const Dataset& data, std::vector<Fold> groups,
                                         std::span<const std::string> content_keys) {
  if (content_keys.empty()) return groups;
  std::vector<std::size_t> group_index_by_clip(data.clips.size());
  for (std::size_t index = 0; index < groups.size(); ++index) {
    for (const std::size_t clip : groups[index].test) group_index_by_clip[clip] = index;
  }
  std::map<std::string_view, std::size_t> first_clip_by_content;
  for (std::size_t clip = 0; clip < data.clips.size(); ++clip) {
    const std::size_t first_clip =
        first_clip_by_content.emplace(content_keys[clip], clip).first->second;
    if (data.clips[first_clip].path == data.clips[clip].path) continue;
    for (const std::size_t moved_clip : std::exchange(groups[group_index_by_clip[clip]].test, {})) {
      groups[group_index_by_clip[moved_clip] = group_index_by_clip[first_clip]].test.push_back(
          moved_clip);
    }
  }
  std::erase_if(groups, [](const Fold& group) { return group.test.empty(); });
  return groups;
}

void assign_training_indices(const Dataset& data, std::vector<Fold>& folds) {
  for (Fold& fold : folds) fold.train = complement_clip_indices(data, fold.test);
}

}  // namespace kinema
