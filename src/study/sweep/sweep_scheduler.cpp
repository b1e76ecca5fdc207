#include "study/sweep/sweep_scheduler.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "api/classifier_training.h"
#include "api/prediction.h"
#include "api/split_checks.h"
#include "core/throw_error.h"

namespace kinema {
namespace {

std::vector<std::vector<std::size_t>> group_candidates(
    std::span<const CandidateRecipe> candidates) {
  std::map<std::tuple<std::string, int, std::string, std::string, bool>, std::vector<std::size_t>>
      by_signatures;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    const Recipe::Stages& recipe = candidates[index].recipe.stages();
    // Wide windows come first, since narrower ones can reuse their frames.
    by_signatures[{recipe.steps_toml, -recipe.features.get_min_side_pixels(), recipe.features_toml,
                   Settings::parse(recipe.toml).get_table("encoder").to_toml(),
                   recipe.mirroring != Mirroring::kOff}]
        .push_back(index);
  }
  std::vector<std::vector<std::size_t>> groups;
  groups.reserve(by_signatures.size());
  for (auto& [key, group] : by_signatures) groups.push_back(std::move(group));
  return groups;
}

double compute_min_clip_seconds(const Recipe& recipe) {
  const Recipe::Stages& stages = recipe.stages();
  return stages.get_step_seconds() *
         (stages.features.get_min_step_count() + 1.0 / stages.features.resampled_frames_per_step);
}

bool has_predictions(const FoldResult& fold_result) { return !fold_result.predictions.empty(); }

}  // namespace

SweepScheduler::SweepScheduler(Dataset data, std::vector<CandidateRecipe> candidates,
                               const RunOptions& options,
                               const std::function<std::vector<Fold>(RecordingSet&)>& plan_folds)
    : candidates_(std::move(candidates)),
      groups_(group_candidates(candidates_)),
      observer_(*options.observer),
      options_(options) {
  options_.observer = &observer_;
  descriptor_cache_ = std::make_shared<DescriptorCache>(options_);
  // A clip that is long enough for this recipe is long enough for all recipes.
  const Recipe& strictest =
      get_group_recipe(*std::ranges::max_element(groups_, {}, [&](const CandidateGroup& group) {
        return compute_min_clip_seconds(get_group_recipe(group));
      }));
  DescriptorStore store(strictest.stages(), options_, make_sharing_options(strictest, groups_));
  const JobContext context{strictest, options_, store};
  set_ = check_recordings(std::move(data), context);
  const auto replan_folds = [&] {
    folds_ = plan_folds(set_);
    check_folds(folds_, set_.recordings, strictest.stages(), options_);
  };
  replan_folds();
  run_first_pass(set_, context);
  replan_folds();
  result_cache_.emplace(set_, options_);
}

CacheSharing SweepScheduler::make_sharing_options(
    const Recipe& recipe, std::span<const CandidateGroup> later_groups) const {
  CacheSharing sharing{descriptor_cache_, {}};
  std::set<std::string_view> seen_feature_configs = {recipe.stages().features_toml};
  for (const CandidateGroup& group : later_groups) {
    const Recipe& follower = get_group_recipe(group);
    if (seen_feature_configs.insert(follower.stages().features_toml).second)
      sharing.followers.push_back(follower);
  }
  return sharing;
}

std::vector<std::vector<FoldResult>> SweepScheduler::run() && {
  load_cached_results();
  for (std::size_t index = 0; index < groups_.size(); ++index) {
    try {
      run_group(index);
    } catch (const Error& error) {
      throw Error(error.code(), candidates_[groups_[index].front()].name + ": " + error.what(),
                  error.parameter());
    }
    const Digest features = hash_feature_settings(get_group_recipe(groups_[index]).stages());
    if (index + 1 < groups_.size() &&
        features != hash_feature_settings(get_group_recipe(groups_[index + 1]).stages())) {
      descriptor_cache_->release(features);
    }
  }
  return std::move(fold_results_);
}

void SweepScheduler::load_cached_results() {
  std::size_t cache_hit_count = 0;
  for (const CandidateRecipe& candidate : candidates_) {
    std::vector<FoldResult>& candidate_results = fold_results_.emplace_back();
    for (const Fold& fold : folds_) {
      std::optional<FoldResult> cached_result = result_cache_->find(candidate.recipe, fold);
      cache_hit_count += cached_result ? 1 : 0;
      candidate_results.push_back(std::move(cached_result).value_or(FoldResult()));
    }
  }
  std::erase_if(groups_, [&](const CandidateGroup& group) {
    return std::ranges::all_of(group, [&](std::size_t candidate) {
      return std::ranges::all_of(fold_results_[candidate], has_predictions);
    });
  });
  if (cache_hit_count == 0) return;
  observer_.warn(fmt::format("the cache has the results of {} of the {} models", cache_hit_count,
                             candidates_.size() * folds_.size()));
}

void SweepScheduler::run_group(std::size_t index) {
  const CandidateGroup& group = groups_[index];
  const std::string step_label = fmt::format("step {}/{}", index + 1, groups_.size());
  observer_.set_prefix(step_label + ": ");
  const Recipe& recipe = get_group_recipe(group);
  // Longer windows extend further beyond a short interval.
  check_folds(folds_, set_.recordings, recipe.stages(), options_);
  DescriptorStore store(recipe.stages(), options_,
                        make_sharing_options(recipe, std::span(groups_).subspan(index + 1)));
  const JobContext context{recipe, options_, store};
  const std::size_t clip_count = set_.data.clips.size();
  const FirstPass first_pass = run_first_pass(set_, context, folds_);
  if (set_.data.clips.size() != clip_count) {
    throw_error(ErrorCode::kInvalidDataset,
                "this recipe rejects clips that the other recipes accept, so the results are not "
                "comparable");
  }
  for (std::size_t fold = 0; fold < folds_.size(); ++fold) {
    CandidateGroup pending = group;
    std::erase_if(pending, [&](std::size_t candidate_index) {
      return has_predictions(fold_results_[candidate_index][fold]);
    });
    if (pending.empty()) continue;
    observer_.set_prefix(fmt::format("{}, fold {}/{}: ", step_label, fold + 1, folds_.size()));
    run_fold(first_pass, context, pending, fold);
  }
}

void SweepScheduler::run_fold(const FirstPass& first_pass, const JobContext& context,
                              const CandidateGroup& pending, std::size_t fold) {
  const std::vector<Recording> train = set_.select(folds_[fold].train);
  Encoding encoding = fit_encoding(train, first_pass, context);
  const bool use_mirroring = encoding.recipe.stages().mirroring != Mirroring::kOff;
  const SegmentSignatures train_signatures =
      encode_segments(train, encoding, context, use_mirroring);
  const SegmentSignatures test_signatures =
      encode_segments(set_.select(folds_[fold].test), encoding, context);
  for (const std::size_t candidate_index : pending) {
    encoding.recipe = candidates_[candidate_index].recipe;
    const auto model = fit_classifier(encoding, train, train_signatures, options_);
    fold_results_[candidate_index][fold] = {predict_segments(*model, test_signatures, options_),
                                            model->summary.clip_count, model->summary.mirrored};
    result_cache_->store(encoding.recipe, folds_[fold], fold_results_[candidate_index][fold]);
  }
}

}  // namespace kinema
