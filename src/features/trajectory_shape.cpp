#include <cmath>

#include "features/descriptor.h"

namespace kinema {
namespace {

/// The displacement of a tube's centre in each step, divided by the total path length.
class TrajectoryShape : public Descriptor {
 public:
  explicit TrajectoryShape(std::size_t displacement_count)
      : displacement_count_(displacement_count) {}

  Mirror build_mirror() const override {
    return nest_mirrors(make_identity_mirror(displacement_count_), {{0, -1}, {1}});
  }

  void describe_tubes(const StepHistory& history, std::span<const Tube> tubes,
                      Matrix& out) const override {
    for (std::size_t row = 0; row < tubes.size(); ++row) {
      const std::vector<Waypoint>& path = tubes[row].path;
      for (std::size_t index = 0; index < path.size(); ++index) {
        const Point displacement = history[path[index].step_index].compute_residual_displacement(
            tubes[row].level, path[index].centre);
        const std::size_t output_index =
            index * displacement_count_ / path.size();  // Downsamples a longer tube.
        out(row, 2 * output_index) += displacement.x;
        out(row, 2 * output_index + 1) += displacement.y;
      }
    }
  }

  float normalise_values(std::span<float> values) const override {
    constexpr float kMinPathLength = 1e-3F;
    float length = 0;
    for (std::size_t index = 0; index < values.size(); index += 2) {
      length += std::sqrt(values[index] * values[index] + values[index + 1] * values[index + 1]);
    }
    for (float& value : values) value /= std::max(length, kMinPathLength);
    return length;
  }

 private:
  std::size_t displacement_count_;
};

}  // namespace

std::unique_ptr<Descriptor> read_trajectory_shape(const Settings& /*settings*/,
                                                  const TubeLimits& tube_limits, MapPlan& plan) {
  plan.needs_motion = true;
  return std::make_unique<TrajectoryShape>(tube_limits.min_waypoint_count);
}

}  // namespace kinema
