#include "dataset/splits.h"

#include <algorithm>
#include <map>

#include "core/throw_error.h"
#include "dataset/text.h"

namespace kinema {

std::optional<Split> parse_split(std::string_view name) {
  static const std::map<std::string, Split> kNames = {
      {"train", Split::kTrain},    {"training", Split::kTrain},
      {"val", Split::kValidation}, {"valid", Split::kValidation},
      {"dev", Split::kValidation}, {"validation", Split::kValidation},
      {"test", Split::kTest},      {"testing", Split::kTest}};
  const auto found = kNames.find(fold_case(name));
  if (found == kNames.end()) return std::nullopt;
  return found->second;
}

void require_two_classes(const Dataset& data) {
  if (data.classes.empty())
    throw_error(ErrorCode::kInvalidDataset, "there are no clips to train on");
  if (data.classes.size() == 1 && (data.recordings.empty() || data.classes[0] == kBackground)) {
    throw_error(ErrorCode::kInvalidDataset,
                "the only class to train on is '{}'; at least two are needed",
                data.classes.front());
  }
}

std::vector<std::size_t> complement_clip_indices(const Dataset& data,
                                                 std::span<const std::size_t> indices) {
  std::vector<std::size_t> complement;
  for (std::size_t index = 0; index < data.clips.size(); ++index) {
    if (!std::ranges::binary_search(indices, index)) complement.push_back(index);
  }
  return complement;
}

std::vector<std::size_t> find_held_out_clips(const Dataset& data) {
  std::vector<std::size_t> held_out;
  for (const Split split : {Split::kTest, Split::kValidation}) {
    for (std::size_t index = 0; index < data.clips.size(); ++index) {
      if (data.clips[index].split == split) held_out.push_back(index);
    }
    if (!held_out.empty()) break;
  }
  return held_out;
}

Dataset training_part(const Dataset& data, Observer& observer) {
  const std::vector<std::size_t> held_out = find_held_out_clips(data);
  Dataset training_set = data.select_subset(complement_clip_indices(data, held_out));
  if (!held_out.empty()) {
    if (training_set.clips.empty())
      throw_error(ErrorCode::kInvalidDataset,
                  "there are no clips to train on: every split is held out");
    observer.warn(fmt::format("{} of {} clips are in the held-out split, and are not trained on",
                              held_out.size(), data.clips.size()));
  }
  require_two_classes(training_set);
  return training_set;
}

}  // namespace kinema
