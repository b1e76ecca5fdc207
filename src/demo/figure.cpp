#include "demo/figure.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace kinema::demo {
namespace {

/// In body heights from the middle of the hips: x is forward, y up, and z to the figure's right.
using Joint = cv::Point3d;

struct Capsule {
  Joint from;
  double from_radius;
  Joint to;
  double to_radius;
  Colour colour;
};

/// Capsules that are painted in order. Parts are depth-sorted by `anchor`.
struct BodyPart {
  Joint anchor;
  std::vector<Capsule> capsules;
};

Joint compute_bone_direction(Bone bone, double side) {
  const double across = std::cos(bone.forward);
  return {std::sin(bone.forward), -across * std::cos(bone.outward),
          side * across * std::sin(bone.outward)};
}

Joint compute_up_vector(double lean) { return {std::sin(lean), std::cos(lean), 0}; }
Joint compute_shoulder_centre(const Figure& figure, double lean) {
  return (0.8 - figure.leg_length) * compute_up_vector(lean);
}

BodyPart make_arm_part(const Figure& figure, Limb limb, double lean, double side) {
  const double radius = 0.026 * figure.width_scale;
  const Joint shoulder =
      compute_shoulder_centre(figure, lean) + Joint(0, 0, side * 0.085 * figure.width_scale);
  const Joint elbow = shoulder + 0.165 * compute_bone_direction(limb.upper, side);
  const Joint wrist = elbow + 0.145 * compute_bone_direction(limb.lower, side);
  const Joint hand = wrist + 0.035 * compute_bone_direction(limb.lower, side);
  const Colour sleeve = figure.shirt * 0.86;
  const Colour arm = figure.long_sleeves ? sleeve : figure.skin;
  return {elbow + Joint(0.1, 0, 0),
          {{shoulder, radius, elbow, 0.85 * radius, arm},
           {wrist, 0.013, hand, 0.019, figure.skin},
           {elbow, 0.85 * radius, wrist, 0.6 * radius, arm},
           {shoulder, 1.15 * radius, (shoulder + elbow) / 2, 1.05 * radius, sleeve}}};
}

/// The last capsule is the shoe.
BodyPart make_leg_part(const Figure& figure, Limb limb, double side) {
  const double radius = 0.045 * figure.width_scale;
  const double bone_length = (figure.leg_length - 0.02) / 2;
  const Joint hip(0, 0, side * 0.04 * figure.width_scale);
  const Joint knee = hip + bone_length * compute_bone_direction(limb.upper, side);
  const Joint ankle = knee + bone_length * compute_bone_direction(limb.lower, side);
  // The foot stays flat until the shin tilts further than an ankle bends.
  const double pitch = limb.lower.forward - std::clamp(limb.lower.forward, -0.65, 0.15);
  const Joint toe = ankle + 0.075 * Joint(std::cos(pitch), std::sin(pitch), side * 0.25);
  return {
      hip,
      {{knee, 0.66 * radius, ankle, 0.4 * radius, figure.shorts ? figure.skin : figure.trousers},
       {hip, radius, knee, 0.72 * radius, figure.trousers},
       {ankle, 0.02, toe, 0.014, figure.shoes}}};
}

BodyPart make_trunk_part(const Figure& figure, double lean) {
  const double radius = 0.053 * figure.width_scale;
  const Joint neck = compute_shoulder_centre(figure, lean);
  const Joint up = compute_up_vector(0.85 * lean);
  const Joint forward(up.y, -up.x, 0);
  const Joint head = neck + 0.125 * up + 0.008 * forward;
  BodyPart part{{}, {{neck, 0.021, head, 0.021, figure.skin * 0.9}}};
  for (const double side : {-1, 0, 1}) {
    const Joint across(0, 0, side * figure.width_scale);
    part.capsules.push_back({0.16 * neck + 0.03 * across, 0.95 * radius,
                             0.92 * neck + 0.04 * across, radius, figure.shirt});
  }
  const Joint crown = head + 0.016 * up - 0.008 * forward;
  const Joint face = head + 0.008 * forward;
  part.capsules.push_back({crown, 0.052, crown, 0.052, figure.hair});
  part.capsules.push_back(
      {face - 0.002 * up, 0.041, face - 0.026 * up + 0.006 * forward, 0.033, figure.skin});
  return part;
}

}  // namespace

Figure::Figure(Random random)
    : height_scale(random.sample_uniform(0.9, 1.1)),
      width_scale(random.sample_uniform(0.85, 1.25)),
      speed_scale(random.sample_uniform(0.85, 1.15)),
      amplitude(random.sample_uniform(0.88, 1.12)),
      leg_length(random.sample_uniform(0.48, 0.53)),
      skin(sample_colour_between(random, {110, 70, 48}, {238, 194, 162})),
      hair(sample_colour_between(random, {18, 14, 12}, {110, 72, 36})),
      shirt(sample_colour(random, 20, 225)),
      trousers(sample_colour_between(random, {15, 18, 30}, {50, 66, 104}) +
               sample_colour(random, 0, 25)),
      shoes(Colour::all(random.sample_index(2) == 0 ? 28 : 235)),
      long_sleeves(random.sample_index(2) == 0),
      shorts(random.sample_index(3) == 0) {}

void paint_figure(cv::Mat& canvas, const Figure& figure, const Pose& pose,
                  const Placement& placement) {
  std::vector<BodyPart> parts{
      make_leg_part(figure, pose.legs[0], 1), make_leg_part(figure, pose.legs[1], -1),
      make_trunk_part(figure, pose.lean), make_arm_part(figure, pose.arms[0], pose.lean, 1),
      make_arm_part(figure, pose.arms[1], pose.lean, -1)};
  const Capsule& right = parts[0].capsules.back();
  const Capsule& left = parts[1].capsules.back();
  const double sole = std::min({right.from.y, right.to.y, left.from.y, left.to.y}) - 0.018;
  const Joint ground(placement.feet_planted ? (right.from.x + left.from.x) / 2 : 0,
                     sole - pose.lift, 0);

  const Joint right_axis(std::cos(placement.heading), 0, -std::sin(placement.heading));
  const Joint depth_axis(std::sin(placement.heading), 0, std::cos(placement.heading));
  const auto project_joint = [&](const Joint& joint) {
    const Joint offset = placement.height * (joint - ground);
    return placement.ground + cv::Point2d(offset.dot(right_axis), -offset.y);
  };
  // The shirt occludes both legs, so they are sorted behind the trunk.
  for (BodyPart& leg : std::span(parts).first(2))
    leg.anchor = 0.01 * leg.anchor - 0.001 * depth_axis;
  std::ranges::stable_sort(parts, {},
                           [&](const BodyPart& part) { return part.anchor.dot(depth_axis); });

  for (const BodyPart& part : parts) {
    const bool is_far = part.capsules.back().from.z * depth_axis.z < -0.02;
    for (const Capsule& capsule : part.capsules) {
      paint_capsule(canvas, project_joint(capsule.from), placement.height * capsule.from_radius,
                    project_joint(capsule.to), placement.height * capsule.to_radius,
                    capsule.colour * (is_far ? 0.8 : 1));
    }
  }
}

}  // namespace kinema::demo
