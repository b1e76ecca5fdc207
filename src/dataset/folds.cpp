#include "dataset/folds.h"

#include <algorithm>
#include <utility>

#include "core/random.h"
#include "core/throw_error.h"
#include "dataset/background.h"
#include "dataset/clip_partition.h"
#include "dataset/published_folds.h"
#include "dataset/published_sets.h"
#include "dataset/splits.h"
#include "dataset/text.h"

namespace kinema {
namespace {

constexpr std::size_t kDefaultFoldCount = 5;
constexpr std::size_t kMaxLeaveOneOutGroupCount = 10;
constexpr int kDefaultRepeatCount = 10;
constexpr int kMaxRepeatCount = 1000;
constexpr double kDefaultTestFraction = 0.3;

bool has_groups(const Dataset& data) { return data.grouping.source != Grouping::Source::kNone; }

std::vector<ClassCounts> count_classes_per_group(const Dataset& data,
                                                 const std::vector<Fold>& groups) {
  std::vector<ClassCounts> counts;
  counts.reserve(groups.size());
  for (const Fold& group : groups) counts.push_back(count_classes(data, group.test));
  return counts;
}

/// Parameters for assigning groups to folds.
struct FoldAssignmentOptions {
  std::optional<int> fold_count;
  std::uint64_t seed;
  std::span<const std::string> content_keys;
};

std::vector<Fold> assign_groups_to_folds(const Dataset& data, std::vector<Fold> groups,
                                         std::string_view unit_name,
                                         const FoldAssignmentOptions& assignment) {
  const auto [requested_count, seed, content_keys] = assignment;
  if (requested_count && (*requested_count < 2 || *requested_count > std::ssize(groups))) {
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("the fold count is {}, but must be from 2 to {}, the number of {}",
                            *requested_count, groups.size(), unit_name),
                "folds");
  }
  std::vector<Fold> folds(requested_count ? *requested_count
                                          : std::min(kDefaultFoldCount, groups.size()));
  // If merging leaves fewer groups than folds, copies stay separate and the leakage check reports
  // them.
  if (auto merged_groups = merge_duplicate_groups(data, groups, content_keys);
      merged_groups.size() >= folds.size())
    groups = std::move(merged_groups);
  const std::vector<std::size_t> fold_indices =
      assign_stratified_folds(count_classes_per_group(data, groups), folds.size(), seed);
  for (std::size_t index = 0; index < groups.size(); ++index) {
    std::ranges::copy(groups[index].test, std::back_inserter(folds[fold_indices[index]].test));
  }
  for (std::size_t index = 0; index < folds.size(); ++index) {
    folds[index].name = std::to_string(index + 1);
    std::ranges::sort(folds[index].test);
  }
  if (const auto untrained_classes = find_untrained_classes(data, folds);
      !untrained_classes.empty()) {
    throw_error(ErrorCode::kInvalidDataset,
                "these classes are in too few {} for {} folds: {}; try more folds", unit_name,
                folds.size(), format_quoted_list(untrained_classes));
  }
  return folds;
}

FoldPlan plan_split(const Dataset& data) {
  const std::vector<std::size_t> test = find_held_out_clips(data);
  if (test.empty())
    throw_error(ErrorCode::kInvalidDataset,
                "the protocol 'split' needs clips whose split is test or val");
  const bool uses_validation_split = data.clips[test.front()].split == Split::kValidation;
  const std::vector<Fold> folds = {{uses_validation_split ? "validation" : "test", test}};
  if (const auto untrained_classes = find_untrained_classes(data, folds);
      !untrained_classes.empty()) {
    throw_error(ErrorCode::kInvalidDataset,
                "these classes are in the {} split only, with nothing to train on: {}",
                folds[0].name, format_quoted_list(untrained_classes));
  }
  return {Protocol::kSplit,
          fmt::format("The data's own splits: {} clips train, and the {} split's {} are tested.",
                      data.clips.size() - test.size(), folds[0].name, test.size()),
          folds};
}

FoldPlan plan_leave_one_group_out(const Dataset& data) {
  const std::vector<Fold> folds = partition_by_group_checked(data);
  return {Protocol::kLeaveOneGroupOut,
          fmt::format("{} folds, each with one {} left out.", folds.size(),
                      data.grouping.groups_are_persons ? "person" : "group"),
          folds};
}

FoldPlan plan_group_folds(const Dataset& data, const FoldAssignmentOptions& assignment) {
  const std::vector<Fold> folds =
      assign_groups_to_folds(data, partition_by_group_checked(data), "groups", assignment);
  return {Protocol::kGroupFolds,
          fmt::format("{} folds of whole groups, balanced by class.", folds.size()), folds};
}

FoldPlan plan_stratified_folds(const Dataset& data, const FoldAssignmentOptions& assignment) {
  const std::vector<Fold> folds =
      assign_groups_to_folds(data, partition_by_recording_checked(data), "videos", assignment);
  return {Protocol::kStratifiedFolds,
          fmt::format("{} stratified folds, so related clips could leak.", folds.size()), folds,
          false, true};
}

FoldPlan plan_repeated_splits(const Dataset& data, const EvaluateOptions& options,
                              const FoldAssignmentOptions& assignment) {
  const int repeat_count = options.repeat_count.value_or(kDefaultRepeatCount);
  const double test_fraction = options.test_fraction.value_or(kDefaultTestFraction);
  if (repeat_count < 1 || repeat_count > kMaxRepeatCount) {
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("the repeat count is {}, but must be from 1 to {}", repeat_count,
                            kMaxRepeatCount),
                "repeats");
  }
  if (!(test_fraction > 0 && test_fraction < 1))
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("the test fraction is {}, but must be between 0 and 1", test_fraction),
                "test_share");
  std::vector<Fold> groups =
      has_groups(data) ? partition_by_group_checked(data) : partition_by_recording_checked(data);
  // If merging leaves a class in one group, copies stay separate and the leakage check reports
  // them.
  if (auto merged_groups = merge_duplicate_groups(data, groups, assignment.content_keys);
      find_untrained_classes(data, merged_groups).empty())
    groups = std::move(merged_groups);

  const std::vector<ClassCounts> counts = count_classes_per_group(data, groups);
  std::vector<Fold> folds;
  for (int repeat = 1; repeat <= repeat_count; ++repeat) {
    Fold& fold = folds.emplace_back(Fold{std::to_string(repeat), {}});
    for (const std::size_t group_index :
         sample_groups(counts, test_fraction, hash_with_seed(assignment.seed, repeat))) {
      std::ranges::copy(groups[group_index].test, std::back_inserter(fold.test));
    }
    std::ranges::sort(fold.test);
  }
  return {Protocol::kRepeatedSplits,
          fmt::format("{} random split{} of whole {}, testing about {:.3g}% of each class.",
                      repeat_count, repeat_count == 1 ? "" : "s",
                      has_groups(data) ? "groups" : "videos", 100 * test_fraction),
          folds, true, !has_groups(data)};
}

Protocol select_default_protocol(const Dataset& data, const EvaluateOptions& options) {
  if (options.repeat_count || options.test_fraction) return Protocol::kRepeatedSplits;
  if (!options.fold_count) {
    if (data.published && data.published->splits_apply) return data.published->protocol;
    if (!find_held_out_clips(data).empty()) return Protocol::kSplit;
  }
  if (!has_groups(data)) return Protocol::kStratifiedFolds;
  const bool prefers_leave_one_out = data.grouping.groups_are_persons ||
                                     partition_by_group(data).size() <= kMaxLeaveOneOutGroupCount;
  return prefers_leave_one_out && !options.fold_count ? Protocol::kLeaveOneGroupOut
                                                      : Protocol::kGroupFolds;
}

Protocol select_protocol(const Dataset& data, const EvaluateOptions& options) {
  const Protocol protocol =
      options.protocol ? *options.protocol : select_default_protocol(data, options);
  if (options.fold_count && protocol != Protocol::kGroupFolds &&
      protocol != Protocol::kStratifiedFolds) {
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("a fold count does not apply to the protocol '{}'",
                            get_protocol_name(protocol)),
                "folds");
  }
  if ((options.repeat_count || options.test_fraction) && protocol != Protocol::kRepeatedSplits) {
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("a repeat count and a test fraction do not apply to the protocol '{}'",
                            get_protocol_name(protocol)),
                options.repeat_count ? "repeats" : "test_share");
  }
  return protocol;
}

/// Plans the test sets of the generic protocols, in which a fold trains on all other clips.
FoldPlan plan_test_sets(const Dataset& data, Protocol protocol, const EvaluateOptions& options,
                        const FoldAssignmentOptions& assignment) {
  if (protocol == Protocol::kSplit) return plan_split(data);
  FoldPlan plan = protocol == Protocol::kLeaveOneGroupOut ? plan_leave_one_group_out(data)
                  : protocol == Protocol::kGroupFolds     ? plan_group_folds(data, assignment)
                  : protocol == Protocol::kRepeatedSplits
                      ? plan_repeated_splits(data, options, assignment)
                      : plan_stratified_folds(data, assignment);
  if (!find_held_out_clips(data).empty())
    plan.description += " The data's own splits are not used.";
  return plan;
}

/// Returns `data` without the classes that cannot be both trained on and tested. If too few classes
/// would remain, returns it unchanged, and planning the folds reports them.
Dataset remove_single_group_classes(Dataset data, Protocol protocol, Observer& observer) {
  const bool by_group = has_groups(data) && protocol != Protocol::kStratifiedFolds;
  std::vector<std::string> removed = find_untrained_classes(
      data, by_group ? partition_by_group(data) : partition_by_recording(data));
  std::ranges::sort(removed);
  const auto is_removed = [&](const std::string& label) {
    return std::ranges::binary_search(removed, label);
  };
  const auto is_kept = [&](const std::string& label) {
    return !is_removed(label) && (data.recordings.empty() || label != kBackground);
  };
  if (removed.empty() ||
      std::ranges::count_if(data.classes, is_kept) < (data.recordings.empty() ? 2 : 1))
    return data;
  std::vector<std::size_t> kept_indices;
  for (std::size_t index = 0; index < data.clips.size(); ++index) {
    std::erase_if(data.clips[index].labels, is_removed);
    if (!data.clips[index].labels.empty()) kept_indices.push_back(index);
  }
  const std::string explanation =
      fmt::format("classes that are in only one {} are not evaluated: {}",
                  by_group ? "group" : "video", format_quoted_list(removed));
  observer.warn(explanation);
  data.description += "; " + explanation;
  return data.select_subset(kept_indices);
}

}  // namespace

Protocol parse_protocol(std::string_view name) {
  const auto* const found = std::ranges::find(kProtocolNames, name);
  if (found == kProtocolNames.end()) {
    throw_error(ErrorCode::kInvalidArgument, "there is no protocol '{}'; the choices are {}", name,
                format_quoted_list({kProtocolNames.begin(), kProtocolNames.end()}));
  }
  return static_cast<Protocol>(found - kProtocolNames.begin());
}

Dataset prepare_for_protocol(const Dataset& data, const EvaluateOptions& options,
                             Observer& observer) {
  const Protocol protocol = select_protocol(data, options);
  if (is_published(protocol)) return select_published_clips(data, protocol, observer);
  Dataset prepared = add_background_class(
      protocol == Protocol::kSplit ? data : remove_single_group_classes(data, protocol, observer));
  for (Clip& clip : prepared.clips) {
    // Folds that ignore the dataset's splits must not tune on its validation split.
    if (protocol != Protocol::kSplit && clip.split == Split::kValidation) clip.split = Split::kTest;
  }
  return prepared;
}

FoldPlan plan_folds(const Dataset& data, const EvaluateOptions& options, std::uint64_t seed,
                    std::span<const std::string> content_keys) {
  require_two_classes(data);
  const Protocol protocol = select_protocol(data, options);
  if (is_published(protocol)) return plan_published_folds(data, protocol);
  FoldPlan plan = plan_test_sets(data, protocol, options, {options.fold_count, seed, content_keys});
  assign_training_indices(data, plan.folds);
  return plan;
}

}  // namespace kinema
