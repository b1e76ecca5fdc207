#include "features/pooled_step.h"

#include <algorithm>
#include <array>

#include "simd/pool.h"
#include "simd/temporal.h"

namespace kinema {
namespace {

void add_weighted_ramp(simd::LinearRamp& sum, const simd::LinearRamp& ramp, float weight) {
  sum.constant += weight * ramp.constant;
  sum.per_column += weight * ramp.per_column;
  sum.per_row += weight * ramp.per_row;
}

}  // namespace

std::size_t MapPlan::request_map(MapKind kind, int required_level_count) {
  auto found = std::ranges::find(requests_, kind, &Request::kind);
  if (found == requests_.end()) found = requests_.insert(found, {kind, 0});
  found->level_count = std::max(found->level_count, required_level_count);
  return found - requests_.begin();
}

Point PooledStep::map_to_frame(int level, Point position) const {
  const Size size = levels[level].size;
  return {static_cast<float>(view.left + view.width * position.x / size.width),
          static_cast<float>(view.top + view.height * position.y / size.height)};
}

Point PooledStep::map_from_frame(int level, Point normalised_position) const {
  const Size size = levels[level].size;
  return {static_cast<float>((normalised_position.x - view.left) / view.width * size.width),
          static_cast<float>((normalised_position.y - view.top) / view.height * size.height)};
}

Point PooledStep::compute_residual_displacement(int level, Point position) const {
  const Point velocity = levels[level].motion.interpolate_velocity(position);
  const auto time_factor = static_cast<float>(duration_seconds / kVelocitySeconds);
  return {velocity.x * time_factor, velocity.y * time_factor};
}

Point PooledStep::compute_camera_displacement(int level, Point position) const {
  const float scale_x = static_cast<float>(levels[level].size.width) / levels[0].size.width;
  const float scale_y = static_cast<float>(levels[level].size.height) / levels[0].size.height;
  const auto compute_displacement = [&](const simd::LinearRamp& ramp) {
    const float velocity = ramp.constant + ramp.per_column * (position.x / scale_x - 0.5F) +
                           ramp.per_row * (position.y / scale_y - 0.5F);
    return velocity * static_cast<float>(duration_seconds / kVelocitySeconds);
  };
  return {compute_displacement(camera.x) * scale_x, compute_displacement(camera.y) * scale_y};
}

PooledStepBuilder::PooledStepBuilder(const MapPlan& plan, FramePair& frames, double start_seconds,
                                     float gain)
    : plan_(plan) {
  step_.start_seconds = start_seconds;
  for (int index = 0; index < plan.level_count; ++index) {
    PooledStep::Level& level = step_.levels.emplace_back();
    level.size = frames.get_level_size(index);
    for (const auto& [kind, level_count] : plan.requests()) {
      level.maps.push_back(index < level_count
                               ? simd::TileMap(level.size, kind.separation->count_channels())
                               : simd::TileMap());
    }
    if (!plan.needs_motion) continue;
    motion_.emplace_back(level.size, 3);
    simd::pool_products(frames.get_gradient(index), 1, structure_.emplace_back(level.size, 3));
  }
  if (plan.needs_motion && frames.options().verify)
    verifier_.emplace(frames.get_level_size(0), gain);
}

void PooledStepBuilder::add_frame_pair(FramePair& frames, float weight, double duration_seconds,
                                       float phase, std::span<const VectorField> custom_fields,
                                       std::vector<VectorField>& scratch) {
  scratch.resize(plan_.level_count);
  for (int level = 0; level < plan_.level_count; ++level) {
    if (plan_.needs_motion) {
      simd::pool_motion(frames.get_velocity(level), frames.get_previous_frame(level),
                        frames.get_current_frame(level), weight, motion_[level]);
    }
    auto map = step_.levels[level].maps.begin();
    for (const auto& [kind, level_count] : plan_.requests()) {
      if (level < level_count) {
        const VectorField& field = custom_fields.empty()
                                       ? kind.field->compute(frames, level, scratch[level])
                                       : custom_fields[level];
        kind.separation->pool(field, weight, *map);
      }
      ++map;
    }
  }
  if (plan_.needs_motion) {
    add_weighted_ramp(step_.camera.x, frames.get_camera_motion().x, weight);
    add_weighted_ramp(step_.camera.y, frames.get_camera_motion().y, weight);
  }
  if (verifier_)
    verifier_->add_frame_pair(frames, motion_[0], compute_min_change(motion_[0], structure_[0]));
  if (plan_.needs_frames) {
    step_.frame.ensure_size(frames.get_level_size(0));
    simd::blend_frames(std::array<const Image*, 3>{&step_.frame, &frames.get_previous_frame(0),
                                                   &frames.get_current_frame(0)},
                       std::array{1.0F, weight * (1 - phase), weight * phase}, step_.frame);
  }
  step_.duration_seconds += duration_seconds;
}

PooledStep PooledStepBuilder::finish(std::int64_t last_frame_index) && {
  const DisplacementScores scores = verifier_ ? verifier_->compute_scores() : DisplacementScores();
  for (int level = 0; level < std::ssize(motion_); ++level) {
    step_.levels[level].motion = {std::move(motion_[level]), std::move(structure_[level]), scores};
  }
  step_.last_frame_index = last_frame_index;
  return std::move(step_);
}

}  // namespace kinema
