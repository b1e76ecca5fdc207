#include "dataset/clip_validation.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "core/throw_error.h"
#include "dataset/published_sets.h"
#include "dataset/text.h"

namespace kinema {
namespace {

constexpr std::size_t kMaxLabelBytes = 1000;

/// `text` is UTF-8, in which the C1 controls are the bytes C2 80 to C2 9F.
bool has_control_character(std::string_view text) {
  unsigned char previous = 0;
  return std::ranges::any_of(text, [&](unsigned char byte) {
    return (std::exchange(previous, byte) == 0xC2 && byte < 0xA0) || byte < ' ' || byte == 0x7F;
  });
}

}  // namespace

std::vector<std::string> collect_classes(const std::vector<Clip>& clips) {
  std::set<std::string> classes;
  for (const Clip& clip : clips) classes.insert(clip.labels.begin(), clip.labels.end());
  constexpr std::size_t kMaxClassCount = 10'000;
  if (classes.size() > kMaxClassCount) {
    throw_error(ErrorCode::kLimitExceeded,
                "the data has {} different labels, and the limit is {} classes", classes.size(),
                kMaxClassCount);
  }
  return {classes.begin(), classes.end()};
}

void LabelChecker::check_label(const std::string& label, const Clip& clip) {
  if (!seen_labels_.insert(label).second) return;
  errors_.set_current_file(clip.source_file);
  if (label.size() > kMaxLabelBytes) {
    return errors_.add(clip.source_line, "a label of {} has {} bytes, and the limit is {}",
                       clip.name, label.size(), kMaxLabelBytes);
  }
  if (has_control_character(label))
    return errors_.add(clip.source_line, "the label {:?} contains a control character", label);
  const auto [entry, is_new] =
      first_by_spelling_key_.try_emplace(make_spelling_key(label), label, &clip);
  if (is_new) return;
  const auto& [other_label, other_clip] = entry->second;
  errors_.add(clip.source_line, "the label '{}' differs only in {} from '{}' of {}", label,
              fold_case(label) == fold_case(other_label)
                  ? "case"
                  : "spaces, punctuation, case or Unicode form",
              other_label, other_clip->describe());
}

void check_group_case_conflicts(const std::vector<Clip>& clips, ErrorList& errors) {
  std::set<std::string_view> seen_groups;
  std::map<std::string, const Clip*> first_by_folded_group;
  for (const Clip& clip : clips) {
    if (!seen_groups.insert(clip.group).second) continue;
    const Clip& first =
        *first_by_folded_group.try_emplace(fold_case(clip.group), &clip).first->second;
    if (&first == &clip || has_case_sensitive_group(clip.path)) continue;
    errors.set_current_file(clip.source_file);
    errors.add(clip.source_line, "the group '{}' differs only in case from '{}' of {}", clip.group,
               first.group, first.describe());
  }
}

void sort_clips(std::vector<Clip>& clips) {
  std::ranges::stable_sort(clips, {}, [](const Clip& clip) {
    const ClipInterval interval = clip.interval.value_or(ClipInterval());
    return std::tuple<const std::string&, double, double>(clip.path.native(), interval.start,
                                                          interval.end);
  });
}

}  // namespace kinema
