// Optical flow, temporal filters and salient points on caller-owned frames.

#include <algorithm>

#include "api/stage_inputs.h"
#include "core/threads.h"
#include "core/throw_error.h"
#include "features/salient_detector.h"
#include "motion/frame_pair.h"
#include "motion/image_ring_buffer.h"

namespace kinema {
namespace {

SalientOptions parse_salient_options(const std::string& stage, const Assignments& assignments) {
  Settings settings = parse_stage_settings(stage, assignments);
  SalientOptions options(settings, kDefaultLevelFactor);
  settings.reject_unread_keys();
  return options;
}

}  // namespace

Volume compute_optical_flow(VolumeView frames, const Assignments& assignments,
                            const RunOptions& options) {
  const Settings settings = parse_stage_settings("flow", assignments);
  const FlowOptions flow_options(settings);
  settings.reject_unread_keys();
  check_frames(frames, 2);

  const std::size_t pair_count = frames.values.rows - 1;
  const FrameShape shape{frames.shape.height, frames.shape.width, 2};
  Volume flow{{pair_count, shape.count_floats()}, shape};
  constexpr std::size_t kPairsPerChunk = 12;  // The pairs of a chunk share frame pyramids.
  const auto compute_chunk_flow = [&](std::size_t chunk_index) {
    FramePair pair(flow_options, kDefaultLevelFactor,
                   extract_plane(frames, chunk_index * kPairsPerChunk));
    for (std::size_t index = chunk_index * kPairsPerChunk;
         index < std::min(pair_count, (chunk_index + 1) * kPairsPerChunk); ++index) {
      pair.push_frame(extract_plane(frames, index + 1), kVelocitySeconds);
      store_plane(pair.get_velocity(0).x, flow, index, 0);
      store_plane(pair.get_velocity(0).y, flow, index, 1);
      options.observer->advance(1, 1);
    }
  };
  options.observer->begin("Flow", pair_count);
  run_in_thread_arena(options, [&] {
    parallel_for_each_index((pair_count + kPairsPerChunk - 1) / kPairsPerChunk, compute_chunk_flow);
  });
  return flow;
}

FilterTaps compute_temporal_filter_taps(const Assignments& assignments) {
  const ScaleSpaceOptions space = parse_salient_options("temporal filter", assignments).scale_space;
  QuadraturePair pair = space.filter->design(space.taus.front(), space.skew);
  return {std::move(pair.even), std::move(pair.odd), pair.peak_lag};
}

Volume compute_motion_energy(VolumeView frames, const FilterTaps& filter,
                             const RunOptions& options) {
  check_frames(frames, 1);
  const auto tap_count = static_cast<int>(filter.even.size());
  if (filter.odd.size() != filter.even.size() || filter.peak < 0 || filter.peak >= tap_count) {
    throw_error(ErrorCode::kInvalidArgument,
                "the filter has {} even and {} odd taps and peak index {}; the tap counts must be "
                "equal, and the peak must be a valid tap index",
                tap_count, filter.odd.size(), filter.peak);
  }
  for (const auto& coefficients : {filter.even, filter.odd})
    check_values(Matrix::from_row(coefficients), "the taps");

  const std::size_t frame_count = frames.values.rows;
  const auto lag = static_cast<std::size_t>(filter.peak);
  Volume energy{{frame_count, frames.shape.count_floats()}, frames.shape};
  ImageRingBuffer history(tap_count);
  Image response({frames.shape.width, frames.shape.height});
  options.observer->begin("Filtering", frame_count);
  for (std::size_t newest_index = 0; newest_index < frame_count + lag; ++newest_index) {
    history.acquire_slot() = extract_plane(frames, std::min(newest_index, frame_count - 1));
    if (newest_index < lag) continue;
    simd::compute_quadrature_energy(history.get_images(0, tap_count), filter.even, filter.odd,
                                    response);
    store_plane(response, energy, newest_index - lag);
    options.observer->advance(1, 1);
  }
  return energy;
}

std::vector<DetectedSalientPoint> salient_points(VolumeView frames, const Assignments& assignments,
                                                 const RunOptions& options) {
  const SalientOptions salient = parse_salient_options("salient points", assignments);
  check_frames(frames, 1);
  std::vector<DetectedSalientPoint> detected_points;
  const auto append_points = [&](const SalientDetectors::Points& points) {
    for (const SalientPoint& point : points.front()) {
      detected_points.push_back(
          {point.step, point.peak.x * frames.shape.width, point.peak.y * frames.shape.height,
           salient.scale_space.sigmas[salient.get_level(point.scale)],
           salient.scale_space.taus[salient.get_time_scale(point.scale)], point.peak.strength});
    }
  };
  const auto for_each_frame = [&](std::string_view task, auto on_frame) {
    options.observer->begin(task, frames.values.rows);
    for (std::size_t frame = 0; frame < frames.values.rows; ++frame) {
      on_frame(extract_plane(frames, frame));
      options.observer->advance(1, 1);
    }
  };
  run_in_thread_arena(options, [&] {
    SalientDetectors detector({&salient, 1});
    if (salient.has_first_pass())
      for_each_frame("Surveying", [&](const Image& frame) { detector.collect_statistics(frame); });
    for_each_frame("Finding points",
                   [&](const Image& frame) { append_points(detector.push(frame)); });
    append_points(detector.finish());
  });
  return detected_points;
}

}  // namespace kinema
