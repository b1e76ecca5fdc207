#include "api/split_checks.h"

#include "jobs/clip_intervals.h"

namespace kinema {

std::vector<SplitMember> list_split_members(std::span<const Recording> recordings,
                                            const Recipe::Stages& recipe) {
  std::vector<SplitMember> members;
  for (const Recording& recording : recordings) {
    for (const Segment& segment : recording.segments) {
      ClipFingerprint fingerprint{recording.content_hash->to_hex(), std::nullopt,
                                  recording.has_named_groups ? hash_group_name(segment.group) : ""};
      // Training uses the padded interval, which is longer than a short clip's own.
      const auto [start, end] = compute_clip_interval(segment, recipe);
      if (segment.interval) fingerprint.interval = {start, end};
      if (recording.sketch && &segment == recording.segments.data())
        fingerprint.sketch = *recording.sketch;
      members.resize(std::max(members.size(), segment.position + 1));
      members[segment.position] = {std::move(fingerprint), &segment, recording.content_key};
    }
  }
  return members;
}

void check_folds(std::span<const Fold> folds, std::span<const Recording> recordings,
                 const Recipe::Stages& recipe, const RunOptions& options) {
  const std::vector<SplitMember> members = list_split_members(recordings, recipe);
  const auto select_members = [&](std::span<const std::size_t> clip_indices) {
    std::vector<SplitMember> selected;
    for (const std::size_t index : clip_indices) selected.push_back(members[index]);
    return selected;
  };
  for (const Fold& fold : folds) {
    recipe.check_clip_count(fold.train.size());
    if (!options.allow_overlap)
      check_no_split_leakage(select_members(fold.train), select_members(fold.test));
  }
}

}  // namespace kinema
