#pragma once

#include <array>
#include <span>
#include <string_view>

namespace kinema::demo {

/// The direction of a bone, in radians from vertically downward.
struct Bone {
  double forward = 0;
  double outward = 0;
};

struct Limb {
  Bone upper;
  Bone lower;
};

struct Pose {
  std::array<Limb, 2> arms;
  std::array<Limb, 2> legs;
  /// The trunk's forward lean, in radians.
  double lean = 0;
  /// The lower foot's height over the ground, in body heights.
  double lift = 0;
};

struct Action {
  std::string_view name;
  /// `phase` is in radians, 2 pi per cycle. `amplitude`, about 1, scales the movement.
  Pose (*compute_pose)(double phase, double amplitude);
  double cycles_per_second;
  /// Body heights travelled in a cycle.
  double stride;
  /// The default view angle in radians: 0 is from the side, and pi/2 from the front.
  double view_angle;
};

/// Sorted by name.
std::span<const Action> list_actions();

}  // namespace kinema::demo
