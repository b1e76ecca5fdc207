#include "dataset/published_folds.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/throw_error.h"
#include "dataset/clip_partition.h"
#include "dataset/published_sets.h"
#include "dataset/text.h"

namespace kinema {
namespace {

/// "UCF101", or "this partial copy of UCF101 (528 of 13320 videos)".
std::string format_copy_name(const PublishedCopy& copy) {
  if (!copy.partial) return copy.name;
  return fmt::format("this partial copy of {} ({} of {} videos)", copy.name, copy.found_video_count,
                     copy.published_video_count);
}

const PublishedCopy& require_published_copy(const Dataset& data, Protocol protocol) {
  const PublishedDataset& set = get_published_dataset(protocol);
  if (!data.published || data.published->protocol != protocol) {
    throw_error(ErrorCode::kInvalidDataset,
                "the protocol '{}' needs the directory of {}, with {}; what was read is {}",
                get_protocol_name(protocol), set.name, set.layout_example, data.description);
  }
  if (set.split_count > 0 && data.published->splits.empty()) throw_missing_lists_error(set);
  return *data.published;
}

Split get_clip_partition(const Clip& clip, const PublishedCopy& copy, int split_number) {
  const auto& partitions = copy.splits.at(split_number);
  const auto found = partitions.find(clip.path);
  return found == partitions.end() ? Split::kNone : found->second;
}

bool is_used_by_protocol(const Clip& clip, const PublishedCopy& copy) {
  const auto contains_clip = [&](const auto& split) { return split.second.contains(clip.path); };
  return copy.splits.empty() ? copy.videos.contains(clip.path)
                             : std::ranges::any_of(copy.splits, contains_clip);
}

Fold make_split_fold(const Dataset& data, const PublishedCopy& copy, int split_number) {
  Fold fold{fmt::format("split {}", split_number), {}};
  for (std::size_t index = 0; index < data.clips.size(); ++index) {
    const Split partition = get_clip_partition(data.clips[index], copy, split_number);
    if (partition != Split::kNone)
      (partition == Split::kTest ? fold.test : fold.train).push_back(index);
  }
  const std::string hint = fmt::format(
      "Add the missing videos, {}or test on the available ones with the protocol {}",
      copy.splits.size() > 1 ? "choose another split, " : "",
      data.grouping.source == Grouping::Source::kNone ? "stratified-folds" : "group-folds");
  if (fold.test.empty()) {
    throw Error(ErrorCode::kInvalidDataset,
                fmt::format("{} has none of the test videos of {}. {}", format_copy_name(copy),
                            fold.name, hint),
                "protocol");
  }
  std::vector<std::string> untrained_classes = data.classes;
  std::erase_if(untrained_classes,
                [training_counts = count_classes(data, fold.train)](const std::string& label) {
                  return training_counts.contains(label);
                });
  if (!untrained_classes.empty()) {
    throw Error(ErrorCode::kInvalidDataset,
                fmt::format("{} has no training video in {} for {}. {}", format_copy_name(copy),
                            fold.name, format_quoted_list(untrained_classes), hint),
                "protocol");
  }
  return fold;
}

std::string describe_splits(const Dataset& data, const PublishedCopy& copy, const FoldPlan& plan) {
  if (plan.folds.size() > 1) {
    return fmt::format("{} published splits, each trained and tested on its own.",
                       plan.folds.size());
  }
  const Fold& fold = plan.folds.front();
  std::string text =
      fmt::format("published {}: {} clips train, and {} are tested.",
                  get_published_dataset(copy.protocol).split_count > 1 ? fold.name : "split",
                  fold.train.size(), fold.test.size());
  if (const auto validation_count =
          std::ranges::count(data.clips, Split::kValidation, &Clip::split);
      validation_count > 0 && validation_count < std::ssize(fold.train)) {
    text += fmt::format(" Parameters are first chosen on the validation persons' {}.",
                        validation_count);
  }
  return text;
}

FoldPlan plan_published_leave_one_out(const Dataset& data, const PublishedCopy& copy) {
  const bool by_video = copy.protocol == Protocol::kUcfSports;
  if (data.grouping.source == Grouping::Source::kPattern) {
    throw_error(ErrorCode::kInvalidArgument,
                "the protocol '{}' makes its own folds; for your groups, use leave-one-group-out",
                get_protocol_name(copy.protocol));
  }
  std::vector<Fold> folds =
      by_video ? partition_by_recording_checked(data) : partition_by_group_checked(data);
  assign_training_indices(data, folds);
  if (by_video) {
    for (Fold& fold : folds) fold.name = data.clips[fold.test.front()].name;
  }
  return {copy.protocol,
          fmt::format("{}'s protocol: {} folds, each with one {}.", copy.name, folds.size(),
                      by_video ? "video left out, and mirror images of the others added"
                               : "person left out"),
          folds};
}

}  // namespace

Dataset select_published_clips(const Dataset& data, Protocol protocol, Observer& observer) {
  const PublishedCopy& copy = require_published_copy(data, protocol);
  std::vector<std::size_t> used_indices;
  std::vector<std::string> unused_names;
  for (std::size_t index = 0; index < data.clips.size(); ++index) {
    const Clip& clip = data.clips[index];
    if (is_used_by_protocol(clip, copy)) {
      used_indices.push_back(index);
    } else {
      unused_names.push_back(clip.name);
    }
  }
  if (used_indices.empty())
    throw_error(ErrorCode::kInvalidDataset, "{} has none of the videos that its lists use",
                format_copy_name(copy));
  if (!unused_names.empty()) {
    observer.warn(fmt::format("{}'s protocol does not use these videos, so they are skipped: {}",
                              copy.name, format_quoted_list(unused_names)));
  }
  Dataset subset = data.select_subset(used_indices);
  for (Clip& clip : subset.clips) {
    clip.split = copy.splits.size() == 1
                     ? get_clip_partition(clip, copy, copy.splits.begin()->first)
                     : Split::kNone;
  }
  return subset;
}

FoldPlan plan_published_folds(const Dataset& data, Protocol protocol) {
  const PublishedCopy& copy = require_published_copy(data, protocol);
  if (copy.splits.empty()) return plan_published_leave_one_out(data, copy);
  FoldPlan plan{protocol, "", {}, true};
  for (const auto& [split_number, partitions] : copy.splits) {
    plan.folds.push_back(make_split_fold(data, copy, split_number));
  }
  plan.description = fmt::format("{}'s {}", copy.name, describe_splits(data, copy, plan));
  return plan;
}

Dataset apply_published_split(Dataset data, int split_number, Observer& observer) {
  if (!data.published || get_published_dataset(data.published->protocol).split_count == 0) {
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("a split number needs a set with published splits; what was read is {}",
                            data.description),
                "split");
  }
  PublishedCopy& copy = *data.published;
  if (!require_published_copy(data, copy.protocol).splits.contains(split_number)) {
    std::vector<int> split_numbers;
    for (const auto& split : copy.splits) split_numbers.push_back(split.first);
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("the split number is {}, but the splits found for {} are: {}",
                            split_number, copy.name, fmt::join(split_numbers, ", ")),
                "split");
  }
  std::erase_if(copy.splits, [&](const auto& split) { return split.first != split_number; });
  copy.splits_apply = true;
  return select_published_clips(data, copy.protocol, observer);
}

}  // namespace kinema
