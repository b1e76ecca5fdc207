#include "dataset/leakage.h"

#include <map>
#include <tuple>

#include "core/item_list.h"
#include "core/throw_error.h"
#include "store/digest.h"

namespace kinema {
namespace {

/// `a` and `b` must have the same content key.
bool is_disjoint_pair(const ClipFingerprint& a, const ClipFingerprint& b) {
  return a.group_hash != b.group_hash && a.interval && b.interval &&
         (a.interval->end <= b.interval->start || b.interval->end <= a.interval->start);
}

std::string describe_split_member(const SplitMember& training_member) {
  return training_member.clip != nullptr ? training_member.clip->describe()
                                         : "a clip that the model was trained on";
}

}  // namespace

std::string hash_group_name(std::string_view name) {
  return name.empty() ? "" : hash_text(name).to_hex();
}

void check_no_split_leakage(std::span<const SplitMember> train, std::span<const SplitMember> test) {
  std::multimap<std::string_view, const SplitMember&> by_content;
  std::map<std::string_view, const SplitMember&> by_group;
  for (const SplitMember& member : train) {
    by_content.emplace(member.content_key, member);
    if (!member.fingerprint.group_hash.empty())
      by_group.emplace(member.fingerprint.group_hash, member);
  }

  std::vector<std::string> errors;
  for (const auto& [fingerprint, clip, content_key] : test) {
    auto [duplicate, end] = by_content.equal_range(content_key);
    while (duplicate != end && is_disjoint_pair(fingerprint, duplicate->second.fingerprint))
      ++duplicate;
    if (duplicate != end) {
      const bool is_exact = duplicate->second.fingerprint.content_hash == fingerprint.content_hash;
      errors.push_back(fmt::format("{} is {} {}", clip->describe(),
                                   is_exact ? "the same video as" : "a near-duplicate of",
                                   describe_split_member(duplicate->second)));
    } else if (const auto same_group = by_group.find(fingerprint.group_hash);
               same_group != by_group.end()) {
      errors.push_back(fmt::format("{} is in the group \"{}\", as is {}", clip->describe(),
                                   clip->group, describe_split_member(same_group->second)));
    }
  }
  if (!errors.empty()) {
    throw Error(ErrorCode::kDataLeakage,
                "test clips overlap with training clips, which would inflate the metrics:" +
                    format_item_list(errors, 20),
                "allow_overlap");
  }
}

void check_no_model_leakage(std::span<const ClipFingerprint> train,
                            std::span<const SplitMember> test) {
  std::map<std::string, std::string> test_keys_by_hash;
  for (const SplitMember& member : test) {
    test_keys_by_hash[member.fingerprint.content_hash] = member.content_key;
    if (member.fingerprint.sketch.values.empty()) continue;
    for (const ClipFingerprint& fingerprint : train) {
      if (is_near_duplicate(fingerprint.sketch, member.fingerprint.sketch))
        test_keys_by_hash.emplace(fingerprint.content_hash, member.content_key);
    }
  }
  std::vector<SplitMember> training_members;
  for (const ClipFingerprint& fingerprint : train) {
    const auto entry =
        test_keys_by_hash.emplace(fingerprint.content_hash, fingerprint.content_hash).first;
    training_members.push_back({fingerprint, nullptr, entry->second});
  }
  check_no_split_leakage(training_members, test);
}

void warn_conflicting_duplicates(std::span<const SplitMember> clips, Observer& observer) {
  std::map<std::tuple<std::string_view, double, double>, const Clip*> seen;
  std::vector<std::string> conflicts;
  for (const auto& [fingerprint, clip, content_key] : clips) {
    const ClipInterval interval = clip->interval.value_or(ClipInterval());
    const Clip* first =
        seen.try_emplace({fingerprint.content_hash, interval.start, interval.end}, clip)
            .first->second;
    if (first->labels == clip->labels || first->vector != clip->vector) continue;
    conflicts.push_back(fmt::format("{} and {}", first->describe(), clip->describe()));
  }
  if (conflicts.empty()) return;
  observer.warn("these clips are copies of one video with conflicting labels:" +
                format_item_list(conflicts, 20));
}

}  // namespace kinema
