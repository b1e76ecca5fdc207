#include "features/channel.h"

#include <algorithm>
#include <cmath>

#include "simd/vectors.h"

namespace kinema {
namespace {

const Mirror kPositionMirror = {{0, -1}, {1}};

}  // namespace

Channel::Channel(std::string name, std::size_t sampler_index, Settings settings,
                 const TubeLimits& tube_limits, MapPlan& plan)
    : name_(std::move(name)),
      sampler_index_(sampler_index),
      descriptor_(read_descriptor(settings, tube_limits, plan)),
      mirror_(descriptor_->build_mirror()),
      value_count_(mirror_.size()),
      has_frame_position_(settings.get_bool("frame_position", false)),
      has_motion_position_(settings.get_bool("motion_position", false)),
      has_strength_(settings.get_bool("strength", false)) {
  if (has_frame_position_) append_mirror(mirror_, kPositionMirror);
  if (has_motion_position_) append_mirror(mirror_, kPositionMirror);
  if (has_strength_) append_mirror(mirror_, make_identity_mirror(1));
  if (settings.get_bool("scale", false)) {
    scale_counts_ = {tube_limits.level_count, tube_limits.time_scale_count};
    append_mirror(mirror_, make_identity_mirror(2));
  }
  if (has_motion_position_) plan.needs_motion = true;
}

Matrix Channel::describe_tubes(const StepHistory& history, std::span<const Tube> tubes,
                               std::span<const DescriptorLocation> locations) const {
  Matrix rows(tubes.size(), size());
  descriptor_->describe_tubes(history, tubes, rows);
  for (std::size_t row = 0; row < tubes.size(); ++row) {
    const float norm = descriptor_->normalise_values(rows.row(row).first(value_count_));
    float* auxiliary = rows.row(row).data() + value_count_;
    if (has_frame_position_) {
      *auxiliary++ = locations[row].frame_position.x - 0.5F;
      *auxiliary++ = locations[row].frame_position.y - 0.5F;
    }
    if (has_motion_position_) {
      *auxiliary++ = locations[row].motion_position.x;
      *auxiliary++ = locations[row].motion_position.y;
    }
    // Descriptors vary by about 0.1 per dimension; doubling `norm` changes this feature as much.
    constexpr float kMaxLog2Norm = 10;
    if (has_strength_) *auxiliary++ = std::clamp(std::log2(norm) / kMaxLog2Norm, -1.0F, 1.0F);
    if (scale_counts_[0] > 0) {
      *auxiliary++ = tubes[row].level * simd::kScaleStep;
      *auxiliary = tubes[row].time_scale * simd::kScaleStep;
    }
  }
  return rows;
}

}  // namespace kinema
