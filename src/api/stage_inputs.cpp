#include "api/stage_inputs.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "core/throw_error.h"
#include "video/luma_frame.h"

namespace kinema {
namespace {

void check_range(MatrixView values, std::string_view description, float max_magnitude,
                 std::string_view rule) {
  for (std::size_t row = 0; row < values.rows; ++row) {
    for (const float value : values.row(row)) {
      if (!(std::abs(value) <= max_magnitude))
        throw_error(ErrorCode::kInvalidArgument, "invalid value {} in {}: {}", value, description,
                    rule);
    }
  }
}

}  // namespace

Settings parse_stage_settings(const std::string& stage, const Assignments& assignments) {
  Settings settings = Settings::parse("", stage);
  for (const std::string& assignment : assignments) settings.apply_assignment(assignment);
  return settings;
}

void check_values(MatrixView values, std::string_view description) {
  check_range(values, description, 1e9F, "values must be from -1e9 to 1e9");
}

void check_frames(VolumeView frames, std::size_t min_frame_count) {
  constexpr int kMinFrameSide = 16;
  const auto [height, width, components] = frames.shape;
  if (components != 1)
    throw_error(ErrorCode::kInvalidArgument, "frames must be grey, but these have {} components",
                components);
  if (std::min(width, height) < kMinFrameSide || std::max(width, height) > kMaxFrameDimension) {
    throw_error(ErrorCode::kInvalidArgument,
                "the frames are {}x{}, but a side must be from {} to {}", width, height,
                kMinFrameSide, kMaxFrameDimension);
  }
  if (frames.values.rows < min_frame_count) {
    throw_error(ErrorCode::kInvalidArgument, "the frame count is {}, expected at least {}",
                frames.values.rows, min_frame_count);
  }
  check_range(frames.values, "the frames' grey levels", 2, "values must be from 0 to 1");
}

Image extract_plane(VolumeView volume, std::size_t frame_index, int component) {
  assert(volume.values.cols == volume.shape.count_floats());
  const auto [height, width, components] = volume.shape;
  Image plane({width, height});
  const std::span<const float> values = volume.values.row(frame_index);
  for (std::size_t index = component, y = 0; index < values.size(); ++y) {
    float* row = plane.row(static_cast<int>(y));
    for (int x = 0; x < width; ++x, index += components) row[x] = values[index];
  }
  return plane;
}

void store_plane(const Image& plane, Volume& volume, std::size_t frame_index, int component) {
  const std::span<float> values = volume.values.row(frame_index);
  std::size_t index = component;
  for (int y = 0; y < plane.height(); ++y) {
    const float* row = plane.row(y);
    for (int x = 0; x < plane.width(); ++x, index += volume.shape.components)
      values[index] = row[x];
  }
}

}  // namespace kinema
