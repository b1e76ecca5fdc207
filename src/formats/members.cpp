#include "formats/members.h"

#include <algorithm>

#include "dataset/text.h"
#include "formats/kth.h"
#include "formats/ucf_sports.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

std::string get_parent_name(const fs::path& video) {
  return normalize_nfc(video.parent_path().filename().string());
}

DatasetMembership match_by_file_name(const PublishedDataset& set, const std::vector<Clip>& clips) {
  const VideoNameParser parser(set);
  DatasetMembership membership;
  for (const Clip& clip : clips) {
    const std::optional<VideoNameParser::ParsedName> name = parser.parse(clip.path);
    if (!name) continue;
    // UCF101 has HandstandPushups/v_HandStandPushups_g01_c01.avi; the directory name is correct.
    std::string label = get_parent_name(clip.path);
    if (!name->label.empty() && fold_case(label) != fold_case(name->label)) label = name->label;
    PublishedVideo& member = membership.members[clip.path] = {name->video_id, {}};
    if (!label.empty() && is_utf8(label)) member.labels = {label};
    if (set.protocol == Protocol::kKth)
      member.split_assignments = {{1, get_kth_split(name->group)}};
  }
  return membership;
}

/// Hollywood2 file names do not encode a class. Its automatic samples and scenes are separate
/// datasets.
DatasetMembership match_hollywood2_videos(const std::vector<Clip>& clips) {
  DatasetMembership membership;
  for (const Clip& clip : clips) {
    const std::string name = fold_case(clip.path.stem().string());
    if (name.starts_with("actionclipauto") || name.starts_with("sceneclip")) {
      membership.auxiliary_files.insert(clip.path);
    } else if (get_parent_name(clip.path).starts_with("AVIClips")) {
      membership.members[clip.path] = {name, {}};
    }
  }
  return membership;
}

/// Maps case-folded keys to the keys of the lists. Case differs between copies and lists, but it
/// also distinguishes videos of HMDB51, so an ambiguous key maps to an empty one.
using FoldedKeys = std::map<std::string, std::string>;

FoldedKeys fold_list_keys(const ListedVideos& lists) {
  FoldedKeys keys;
  for (const auto& [key, classes] : lists) {
    const auto [entry, is_new] = keys.try_emplace(fold_case(key), key);
    if (!is_new) entry->second.clear();
  }
  return keys;
}

std::optional<PublishedVideo> find_listed_video(Protocol set, const fs::path& video,
                                                const ListedVideos& lists,
                                                const FoldedKeys& folded_keys) {
  auto entry = lists.find(make_list_key(video));
  if (entry == lists.end()) {
    const auto folded = folded_keys.find(fold_case(make_list_key(video)));
    if (folded != folded_keys.end()) entry = lists.find(folded->second);
  }
  if (entry == lists.end()) return std::nullopt;
  const auto& [key, classes] = *entry;
  PublishedVideo member{key, {}};
  for (const auto& [label, split_assignments] : classes) {
    if (set == Protocol::kHollywood2) {
      if (!label.empty()) member.labels.push_back(label);
      member.split_assignments = split_assignments;
    } else if (classes.size() == 1 || fold_case(label) == fold_case(get_parent_name(video))) {
      return PublishedVideo{fmt::format("{}/{}", label, key), {label}, split_assignments};
    }
  }
  if (set != Protocol::kHollywood2) return std::nullopt;
  return member;
}

/// Uses the first of `directories` whose lists contain any of `clips`.
DatasetMembership apply_split_lists(DatasetMembership membership, Protocol set,
                                    const std::vector<Clip>& clips,
                                    std::span<const SplitListDirectory> directories) {
  for (const SplitListDirectory& directory : directories) {
    ErrorList errors(directory.path);
    const std::optional<ListedVideos> lists = read_split_lists(set, directory.files, errors);
    if (!lists) continue;
    const FoldedKeys folded_keys = fold_list_keys(*lists);
    for (const Clip& clip : clips) {
      if (std::optional<PublishedVideo> member =
              find_listed_video(set, clip.path, *lists, folded_keys)) {
        membership.members[clip.path] = std::move(*member);
        membership.list_directory = directory.path;
      }
    }
    // Errors in the lists of a different dataset are ignored.
    if (!membership.members.empty()) errors.throw_if_any();
    if (!membership.list_directory.empty()) break;
  }
  return membership;
}

}  // namespace

DatasetMembership find_published_videos(const PublishedDataset& set, const std::vector<Clip>& clips,
                                        std::span<const SplitListDirectory> directories,
                                        bool has_explicit_lists, Observer& observer) {
  if (set.protocol == Protocol::kUcfSports) return match_ucf_sports_videos(clips);
  const bool is_hollywood2 = set.protocol == Protocol::kHollywood2;
  DatasetMembership membership =
      is_hollywood2 ? match_hollywood2_videos(clips) : match_by_file_name(set, clips);
  if (set.list_example.empty()) return membership;
  // Custom datasets use the same list file names, so the names alone do not identify the dataset.
  const bool has_standard_directory =
      std::ranges::any_of(directories, [&](const SplitListDirectory& directory) {
        return directory.path.filename() == fs::path(set.list_example).parent_path();
      });
  if (!has_explicit_lists && !has_standard_directory && membership.members.empty())
    return membership;
  try {
    return apply_split_lists(membership, set.protocol, clips, directories);
  } catch (const Error& error) {
    if (has_explicit_lists || is_hollywood2) throw;
    observer.warn(fmt::format("the split lists are not used: {}", error.what()));
    return membership;
  }
}

}  // namespace kinema
