#include "study/sweep/inner_folds.h"

#include <algorithm>

#include "core/throw_error.h"

namespace kinema {
namespace {

constexpr int kInnerFoldCount = 3;

FoldPlan split_training_clips(Dataset training, std::uint64_t seed,
                              std::span<const std::string> content_hashes) {
  // Hold out only the validation clips, regardless of the split of the other clips.
  for (Clip& clip : training.clips) {
    if (clip.split != Split::kValidation) clip.split = Split::kTrain;
  }
  if (!find_held_out_clips(training).empty()) {
    FoldPlan plan = plan_folds(training, {Protocol::kSplit, {}}, seed);
    plan.description = "its validation clips";
    return plan;
  }
  const auto plan_k_folds = [&](int fold_count) {
    FoldPlan plan = plan_folds(training, {std::nullopt, fold_count}, seed, content_hashes);
    plan.description = "folds of its training clips";
    return plan;
  };
  try {
    return plan_k_folds(kInnerFoldCount);
  } catch (const Error&) {
    return plan_k_folds(2);  // There may be only two groups.
  }
}

}  // namespace

FoldPlan plan_inner_folds(const Dataset& data, const Fold& outer, std::uint64_t seed,
                          std::span<const std::string> content_hashes) {
  std::vector<std::string> training_hashes;
  for (const std::size_t clip : outer.train) {
    if (!content_hashes.empty()) training_hashes.push_back(content_hashes[clip]);
  }
  FoldPlan plan;
  try {
    plan = split_training_clips(data.select_subset(outer.train), seed, training_hashes);
  } catch (const Error& error) {
    throw Error(
        error.code(),
        fmt::format("for model selection, the training clips of the fold \"{}\" must be split into "
                    "inner folds, but {}",
                    outer.name, error.what()),
        error.parameter());
  }
  for (Fold& fold : plan.folds) {
    for (std::size_t& clip : fold.train) clip = outer.train[clip];
    for (std::size_t& clip : fold.test) clip = outer.train[clip];
  }
  return plan;
}

}  // namespace kinema
