#include <algorithm>
#include <array>
#include <utility>

#include "api/stage_inputs.h"
#include "core/threads.h"
#include "core/throw_error.h"
#include "extraction/frame_loop.h"
#include "extraction/location_table.h"
#include "kinema/frame_array.h"
#include "motion/pyramid.h"
#include "simd/temporal.h"

namespace kinema {
namespace {

void check_primitive(VolumeView primitive, const VideoInput& video, const Recipe::Stages& recipe,
                     const RunOptions& options) {
  const auto [height, width, components] = primitive.shape;
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxFrameDimension) {
    throw_error(ErrorCode::kInvalidArgument,
                "the primitive is {}x{}, but a side must be from 1 to {}", width, height,
                kMaxFrameDimension);
  }
  if (recipe.format.zoom > 1 || options.video.roi) {
    throw_error(ErrorCode::kInvalidArgument,
                "a primitive covers the entire frame, so it requires video.zoom = 1 and no region "
                "of interest");
  }
  if (recipe.features.plan.requests().empty())
    throw_error(ErrorCode::kInvalidArgument, "no channel of this recipe has a primitive");
  for (const auto& [kind, levels] : recipe.features.plan.requests()) {
    const bool is_temporal = kind.separation->has_time_component;
    if (is_temporal ? components == 3 : components == 1 || components == 2) continue;
    throw_error(ErrorCode::kInvalidArgument,
                "the primitive has {} components, but the separation {} takes {}", components,
                kind.separation->name, is_temporal ? "3" : "1 or 2");
  }
  const std::int64_t frame_count = video.frames
                                       ? video.frames->frame_count
                                       : inspect_video(video.path, options.video).frame_count;
  const std::size_t entry_count = primitive.values.rows;
  if (std::cmp_not_equal(entry_count, frame_count) &&
      std::cmp_not_equal(entry_count + 1, frame_count)) {
    throw_error(
        ErrorCode::kInvalidArgument,
        "the primitive has {} entries, but needs one for each of the video's {} frames, or for "
        "each but the last",
        entry_count, frame_count);
  }
  check_values(primitive.values, "the primitive's values");
}

/// The mean of `component` over the entries in [first_index, end_index).
Image compute_mean_plane(VolumeView primitive, std::int64_t first_index, std::int64_t end_index,
                         int component) {
  Image mean({primitive.shape.width, primitive.shape.height});
  const std::array weights = {1.0F, 1.0F / static_cast<float>(end_index - first_index)};
  for (std::int64_t entry = first_index;
       entry < end_index && component < primitive.shape.components; ++entry) {
    const Image plane = extract_plane(primitive, entry, component);
    simd::blend_frames(std::array<const Image*, 2>{&mean, &plane}, weights, mean);
  }
  return mean;
}

void attach_primitive(VolumeView primitive, const FeatureOptions& features, FrameChunk& chunk) {
  constexpr std::array kComponents = {&VectorField::x, &VectorField::y, &VectorField::t};
  for (std::size_t index = 1; index < chunk.frames.size(); ++index) {
    WorkingFrame& frame = chunk.frames[index];
    if (std::cmp_greater(frame.index, primitive.values.rows)) {
      throw_error(ErrorCode::kInvalidArgument, "the primitive has {} entries, expected at least {}",
                  primitive.values.rows, frame.index);
    }
    frame.custom_fields.resize(features.plan.level_count);
    for (int component = 0; component < std::max(primitive.shape.components, 2); ++component) {
      const Image mean =
          compute_mean_plane(primitive, chunk.frames[index - 1].index, frame.index, component);
      for (int level = 0; level < features.plan.level_count; ++level) {
        Image& plane = frame.custom_fields[level].*kComponents[component];
        plane.ensure_size(compute_level_size(frame.image.size(), features.level_factor, level));
        simd::resize_image(mean, {}, plane);
      }
    }
  }
}

}  // namespace

std::vector<ChannelDescriptors> describe_video(const VideoInput& video, const Recipe& recipe,
                                               std::optional<VolumeView> primitive,
                                               const RunOptions& options) {
  const FeatureOptions& features = recipe.stages().features;
  if (primitive) check_primitive(*primitive, video, recipe.stages(), options);
  std::vector<ChannelDescriptors> results;
  results.reserve(features.channels.size());
  for (const Channel& channel : features.channels) {
    results.push_back({channel.name(), {0, channel.size()}, make_location_table({})});
  }
  const auto append_block = [&](const FeatureBlock& block) {
    for (std::size_t index = 0; index < results.size(); ++index) {
      results[index].descriptors.append_rows(block.descriptors[index]);
      results[index].sites.append_rows(
          make_location_table(block.locations[features.channels[index].sampler_index()]));
    }
  };
  options.observer->begin("Describing", 1);
  run_in_thread_arena(options, [&] {
    FrameChunkReader chunks(video, recipe.stages(), options, resolve_thread_count(options));
    const auto modify_chunk = [&](FrameChunk& chunk) {
      if (primitive) attach_primitive(*primitive, features, chunk);
    };
    FrameLoop loop({.pooling = &features, .modify_chunk = modify_chunk},
                   [&](const AnalysedChunk& chunk) -> OrderedContinuation {
                     return [&, block = compute_features(features, chunk.tubes.front())] {
                       append_block(block);
                     };
                   });
    loop.read_all(chunks, *options.observer);
  });
  return results;
}

}  // namespace kinema
