#include "features/extractor.h"

#include <algorithm>
#include <optional>

#include "features/cuts.h"
#include "features/memory_limits.h"

namespace kinema {

std::vector<PooledStep> pool_steps(const FeatureOptions& options, FrameChunk chunk) {
  std::vector<PooledStep> steps;
  const int frames_per_step = options.resampled_frames_per_step;
  const int target_count = chunk.resampled_frame_count / frames_per_step * frames_per_step;
  if (target_count == 0) return steps;
  check_map_memory_limit(options, chunk.frames.front().image.size());

  const std::optional<double> cut_time = find_scene_cut(chunk.frames);
  FramePair pair(options.flow, options.level_factor, std::move(chunk.frames.front().image));
  std::vector<VectorField> scratch;
  std::optional<PooledStepBuilder> builder;
  int pooled_count = 0;
  for (std::size_t index = 1; pooled_count < target_count; ++index) {
    WorkingFrame& frame = chunk.frames[index];
    const double start = chunk.frames[index - 1].time;
    const double resampled_frame_seconds = (frame.time - start) / frame.resampled_frame_count;
    pair.push_frame(std::move(frame.image), frame.time - start);
    for (int resampled_index = index == 1 ? chunk.resampled_frame_offset : 0;
         resampled_index < frame.resampled_frame_count && pooled_count < target_count;) {
      if (!builder)
        builder.emplace(options.plan, pair, start + resampled_index * resampled_frame_seconds,
                        chunk.gain);
      const int added_count = std::min(frame.resampled_frame_count - resampled_index,
                                       frames_per_step - pooled_count % frames_per_step);
      builder->add_frame_pair(
          pair, static_cast<float>(added_count) / frames_per_step,
          added_count * resampled_frame_seconds,
          (resampled_index + (added_count - 1) / 2.0F) / frame.resampled_frame_count,
          frame.custom_fields, scratch);
      resampled_index += added_count;
      pooled_count += added_count;
      if (pooled_count % frames_per_step == 0) {
        steps.push_back(std::move(*builder).finish(frame.index));
        steps.back().view = chunk.view;
        builder.reset();
      }
    }
  }
  steps.front().cut_time = cut_time;
  return steps;
}

SharedSteps make_shared_steps(std::vector<PooledStep> steps) {
  SharedSteps shared;
  shared.reserve(steps.size());
  for (PooledStep& step : steps)
    shared.push_back(std::make_shared<const PooledStep>(std::move(step)));
  return shared;
}

TubeFinder::TubeFinder(const FeatureOptions& options) : options_(&options) {
  for (const auto& factory : options.samplers) samplers_.push_back(factory->create_sampler());
  // Salient points have their own test, and may end before the latest step.
  if (options.flow.verify && !options.plan.needs_frames) motion_history_.emplace();
}

void TubeFinder::verify_tubes(std::span<Tube> tubes) const {
  if (!motion_history_) return;
  for (Tube& tube : tubes)
    tube.is_moving = tube.is_moving && motion_history_->has_verified_motion(history_, tube);
}

void TubeFinder::collect_statistics(const PooledStep& step) {
  for (const auto& sampler : samplers_) sampler->collect_statistics(step);
}

TubeBlock TubeFinder::process_steps(const SharedSteps& steps, bool is_last) {
  std::vector<std::vector<Tube>> tubes(samplers_.size());
  std::vector<double> cut_times;
  for (const std::shared_ptr<const PooledStep>& step : steps) {
    if (step->cut_time) cut_times.push_back(*step->cut_time);
    history_.push(step);
    if (motion_history_) motion_history_->add_step(history_);
    for (std::size_t index = 0; index < samplers_.size(); ++index) {
      const std::size_t first_new = tubes[index].size();
      samplers_[index]->process_step(history_, tubes[index]);
      verify_tubes(std::span(tubes[index]).subspan(first_new));
      check_tube_memory_limit(*options_, tubes);
    }
  }
  for (std::size_t index = 0; index < samplers_.size(); ++index) {
    const std::size_t first_new = tubes[index].size();
    if (is_last) samplers_[index]->finish(history_, tubes[index]);
    verify_tubes(std::span(tubes[index]).subspan(first_new));
    check_tube_memory_limit(*options_, tubes);
    // Tubes of the same level and shape are described in one batch.
    std::ranges::stable_sort(tubes[index], {}, [](const Tube& tube) {
      return std::tuple(tube.level, tube.side_tiles, tube.path.size());
    });
  }
  TubeBlock block{history_, std::move(tubes), 0, std::move(cut_times)};
  history_.trim_to_size(options_->get_history_step_count());
  if (history_.end_index() == 0) return block;
  block.watermark_seconds = history_.back().start_seconds;
  for (const auto& sampler : samplers_) {
    block.watermark_seconds =
        std::min(block.watermark_seconds, sampler->compute_watermark(history_));
  }
  return block;
}

FeatureBlock locate_tubes(const TubeBlock& block) {
  FeatureBlock features{{}, {}, block.watermark_seconds, block.cut_times};
  for (const std::vector<Tube>& tubes : block.tubes) {
    std::vector<DescriptorLocation>& locations = features.locations.emplace_back();
    locations.reserve(tubes.size());
    for (const Tube& tube : tubes)
      locations.push_back(compute_descriptor_location(block.history, tube));
  }
  return features;
}

std::vector<Matrix> compute_descriptors(
    const FeatureOptions& options, const TubeBlock& block,
    const std::vector<std::vector<DescriptorLocation>>& locations) {
  std::vector<Matrix> descriptors;
  descriptors.reserve(options.channels.size());
  for (const Channel& channel : options.channels) {
    descriptors.push_back(channel.describe_tubes(
        block.history, block.tubes[channel.sampler_index()], locations[channel.sampler_index()]));
  }
  return descriptors;
}

FeatureBlock compute_features(const FeatureOptions& options, const TubeBlock& block) {
  FeatureBlock features = locate_tubes(block);
  features.descriptors = compute_descriptors(options, block, features.locations);
  return features;
}

}  // namespace kinema
