#include "formats/published.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/throw_error.h"
#include "dataset/text.h"
#include "formats/kth.h"
#include "formats/members.h"
#include "formats/ucf_sports.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

/// KTH's ranges redefine the clips, so a list in an external directory is ignored.
std::optional<fs::path> find_kth_sequences(std::span<const SplitListDirectory> directories) {
  for (const SplitListDirectory& directory : directories) {
    const fs::path file = directory.path / kKthSequencesFile;
    if (!directory.is_external && std::ranges::count(directory.files, file) > 0) return file;
  }
  return std::nullopt;
}

/// User-defined class directories take precedence over published labels, but a single directory
/// with videos of several classes is only the archive's root directory.
bool are_directories_classes(const std::vector<Clip>& clips, const DatasetMembership& membership) {
  std::set<std::vector<std::string>> directory_labels;
  std::set<std::vector<std::string>> published_labels;
  for (const Clip& clip : clips) {
    const auto member = membership.members.find(clip.path);
    if (member == membership.members.end()) continue;
    if (!clip.labels.empty()) directory_labels.insert(clip.labels);
    published_labels.insert(member->second.labels);
  }
  return directory_labels.size() > 1 || published_labels.size() < 2;
}

void relabel_clips(std::vector<Clip>& clips, const PublishedDataset& set,
                   const DatasetMembership& membership) {
  const bool keeps_directory_labels = set.protocol != Protocol::kUcfSports &&
                                      set.protocol != Protocol::kHollywood2 &&
                                      are_directories_classes(clips, membership);
  std::set<std::vector<std::string>> wrapper_labels;
  for (const Clip& clip : clips) {
    if (!keeps_directory_labels && membership.members.contains(clip.path))
      wrapper_labels.insert(clip.labels);
  }
  for (Clip& clip : clips) {
    if (const auto member = membership.members.find(clip.path);
        member != membership.members.end()) {
      if (!keeps_directory_labels || clip.labels.empty()) clip.labels = member->second.labels;
    } else if (wrapper_labels.contains(clip.labels)) {
      clip.labels.clear();
    }
  }
}

/// Removes the auxiliary files, and the videos that have no class in the split lists.
void drop_unused_clips(std::vector<Clip>& clips, const PublishedDataset& set,
                       DatasetMembership& membership, Observer& observer) {
  std::vector<std::string> names;
  std::erase_if(clips, [&](const Clip& clip) {
    const bool is_unlabelled = clip.labels.empty() && membership.members.erase(clip.path) > 0;
    if (!is_unlabelled && !membership.auxiliary_files.contains(clip.path)) return false;
    names.push_back(clip.name);
    return true;
  });
  if (names.empty()) return;
  observer.warn(fmt::format("these are not among the labelled clips of {} and are skipped: {}",
                            set.name, format_quoted_list(names)));
}

PublishedCopy make_published_copy(const PublishedDataset& set,
                                  const DatasetMembership& membership) {
  PublishedCopy copy;
  copy.protocol = set.protocol;
  copy.name = set.name;
  copy.published_video_count = set.video_count;
  std::set<std::string> distinct_video_ids;
  for (const auto& [path, member] : membership.members) {
    if (!membership.list_directory.empty() && member.split_assignments.empty()) continue;
    copy.videos.insert(path);
    distinct_video_ids.insert(member.video_id);
    for (const auto& [split_number, partition] : member.split_assignments) {
      auto& partitions = copy.splits[split_number];
      if (partition != Split::kNone) partitions[path] = partition;
    }
  }
  copy.found_video_count = distinct_video_ids.size();
  return copy;
}

std::string describe_published_copy(const PublishedCopy& copy, const fs::path& list_directory,
                                    std::size_t video_count) {
  std::string text = copy.found_video_count < copy.published_video_count
                         ? fmt::format("a subset of {} ({} of {} videos)", copy.name,
                                       copy.found_video_count, copy.published_video_count)
                         : copy.name;
  if (video_count > copy.videos.size()) {
    text += fmt::format(" and {} more besides", video_count - copy.videos.size());
  }
  if (!list_directory.empty()) {
    const int split_count = get_published_dataset(copy.protocol).split_count;
    const std::string split_summary =
        std::ssize(copy.splits) < split_count
            ? fmt::format(" of {} of its {} splits", copy.splits.size(), split_count)
            : "";
    text += fmt::format(", with the lists{} in {}", split_summary, list_directory.string());
  }
  return copy.partial ? "a partial copy: " + text : text;
}

void apply_published_dataset(const PublishedDataset& set, DatasetMembership membership,
                             Dataset& data, const DatasetOptions& options, Observer& observer) {
  const bool has_explicit_lists = !options.split_lists.empty();
  const bool is_hollywood2 = set.protocol == Protocol::kHollywood2;
  if (!set.list_example.empty() && membership.list_directory.empty()) {
    if (has_explicit_lists) {
      throw Error(ErrorCode::kInvalidArgument,
                  fmt::format("{}: no list there, such as {}, names these videos of {}",
                              options.split_lists.string(), set.list_example, set.name),
                  "split_lists");
    }
    if (is_hollywood2) throw_missing_lists_error(set);
  }
  relabel_clips(data.clips, set, membership);
  drop_unused_clips(data.clips, set, membership, observer);

  PublishedCopy& copy = data.published.emplace(make_published_copy(set, membership));
  const bool lacks_lists =
      !membership.list_directory.empty() && std::ssize(copy.splits) < set.split_count;
  copy.partial =
      copy.found_video_count < copy.published_video_count || (lacks_lists && !options.split);
  copy.splits_apply = has_explicit_lists || is_hollywood2;
  const auto labelled_count =
      std::ranges::count_if(data.clips, [](const Clip& clip) { return !clip.labels.empty(); });
  data.description = describe_published_copy(copy, membership.list_directory, labelled_count);
  if (set.protocol != Protocol::kUcfSports) return;
  for (Clip& clip : data.clips) clip.image_rate = kUcfSportsFrameRate;
}

void apply_kth_ranges(Dataset& data, const std::optional<fs::path>& sequences_file,
                      bool whole_videos, Observer& observer) {
  if (whole_videos) {
    data.description += ", as whole videos";
  } else if (sequences_file) {
    split_into_kth_ranges(*sequences_file, data.clips, observer);
    data.description += ", cut into its ranges";
  } else {
    data.description += fmt::format(", as whole videos for want of {}", kKthSequencesFile);
  }
}

}  // namespace

void detect_published_dataset(Dataset& data, const fs::path& root, const DatasetOptions& options,
                              Observer& observer) {
  const std::vector<SplitListDirectory> directories =
      find_split_list_directories(root, data.clips, options.split_lists);
  const std::optional<fs::path> sequences_file = find_kth_sequences(directories);
  const bool has_explicit_lists = !options.split_lists.empty();
  for (const PublishedDataset& set : kPublishedDatasets) {
    if (has_explicit_lists && set.split_count == 0) continue;
    DatasetMembership membership =
        find_published_videos(set, data.clips, directories, has_explicit_lists, observer);
    const bool is_kth = set.protocol == Protocol::kKth;
    const bool is_certain = is_kth ? fs::exists(root / kKthSequencesFile)
                                   : has_explicit_lists && !membership.list_directory.empty();
    if (!is_certain && (membership.members.empty() || 2 * membership.size() <= data.clips.size()))
      continue;
    if (is_kth && has_explicit_lists && !sequences_file) {
      throw Error(ErrorCode::kInvalidArgument,
                  fmt::format("{}: has no {}", options.split_lists.string(), kKthSequencesFile),
                  "split_lists");
    }
    apply_published_dataset(set, std::move(membership), data, options, observer);
    if (is_kth) apply_kth_ranges(data, sequences_file, options.whole_videos, observer);
    return;
  }
  if (has_explicit_lists) {
    throw Error(
        ErrorCode::kInvalidArgument,
        fmt::format("{}: no list of UCF101, HMDB51, Hollywood2 or KTH there names a video in {}",
                    options.split_lists.string(), root.string()),
        "split_lists");
  }
}

}  // namespace kinema
