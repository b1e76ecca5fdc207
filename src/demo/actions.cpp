#include "demo/actions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kinema::demo {
namespace {

using std::numbers::pi;

/// A raised cosine: 0 at `phase` 0, and 1 at pi.
double compute_raised_cosine(double phase) { return (1 - std::cos(phase)) / 2; }
/// 1 at `phase` 0, and 0 for half of the cycle.
double compute_pulse(double phase) { return std::pow(std::max(std::cos(phase), 0.0), 2); }

Limb make_arm(double swing, double elbow) { return {{swing, 0.14}, {swing + elbow, 0.05}}; }
Limb make_leg(double swing, double knee, double spread = 0.04) {
  return {{swing, spread}, {swing - knee, spread}};
}

Pose make_symmetric_pose(Limb each_arm, Limb each_leg, double lean = 0, double lift = 0) {
  return {{each_arm, each_arm}, {each_leg, each_leg}, lean, lift};
}

Pose compute_walk_pose(double phase, double amplitude) {
  Pose pose{{}, {}, 0.04};
  for (const int side : {0, 1}) {
    const double limb_phase = phase + side * pi;
    const double swing = amplitude * std::sin(limb_phase);
    pose.legs[side] = make_leg(0.1 + 0.36 * swing, 0.1 + 0.95 * compute_pulse(limb_phase + 0.4), 0);
    pose.arms[side] = make_arm(-0.05 - 0.36 * swing, 0.35 - 0.2 * swing);
  }
  return pose;
}

Pose compute_run_pose(double phase, double amplitude) {
  Pose pose{{}, {}, 0.18, 0.06 * compute_raised_cosine(2 * phase)};
  for (const int side : {0, 1}) {
    const double limb_phase = phase + side * pi;
    const double swing = amplitude * std::sin(limb_phase);
    pose.legs[side] = make_leg(
        0.27 + 0.55 * swing, 0.35 + 1.35 * std::pow(compute_raised_cosine(limb_phase + 3.5), 2), 0);
    pose.arms[side] = make_arm(-0.25 - 0.6 * swing, 1.55 - 0.2 * swing);
  }
  return pose;
}

Pose compute_wave_pose(double phase, double amplitude) {
  const double sway = amplitude * std::sin(phase);
  Pose pose = make_symmetric_pose(make_arm(0, 0.15), make_leg(0, 0, 0.06));
  pose.arms[0] = {{0.2, 2.05 + 0.22 * sway}, {0.1, 2.85 + 0.6 * sway}};
  return pose;
}

Pose compute_jump_pose(double phase, double amplitude) {
  const double crouch = amplitude * compute_pulse(phase);
  const double flight = std::max(-std::cos(phase), 0.0);
  return make_symmetric_pose(make_arm(-0.7 + 3 * compute_raised_cosine(phase), 0.4),
                             make_leg(0.1 + 0.7 * crouch, 0.15 + 1.2 * crouch), 0.5 * crouch,
                             0.17 * amplitude * flight);
}

Pose compute_jumping_jack_pose(double phase, double amplitude) {
  const double open = compute_raised_cosine(phase);
  const double landing = 1 - compute_raised_cosine(2 * phase);
  return make_symmetric_pose({{0.05, 0.2 + 2.5 * open}, {0.1, 0.15 + 3.05 * open}},
                             make_leg(0.2 * landing, 0.4 * landing, 0.02 + 0.33 * amplitude * open),
                             0, 0.04 * (1 - landing));
}

Pose compute_squat_pose(double phase, double amplitude) {
  const double depth = amplitude * compute_raised_cosine(phase);
  return make_symmetric_pose(make_arm(0.2 + 1.25 * compute_raised_cosine(phase), 0.15),
                             make_leg(1.35 * depth, 1.95 * depth, 0.14), 0.6 * depth);
}

Pose compute_boxing_pose(double phase, double amplitude) {
  const double bob = 0.1 * compute_raised_cosine(2 * phase);
  Pose pose{
      {}, {make_leg(0.35 + bob, 0.35 + 2 * bob), make_leg(-0.12 + bob, 0.25 + 2 * bob)}, 0.08};
  for (const int side : {0, 1}) {
    const double punch = compute_pulse(phase + side * pi);
    pose.arms[side] = make_arm(0.4 + 1.15 * punch, 2.15 - 2.05 * punch);
    pose.lean += 0.1 * amplitude * punch;
  }
  return pose;
}

Pose compute_bend_pose(double phase, double amplitude) {
  const double depth = compute_raised_cosine(phase);
  return make_symmetric_pose(make_arm(0.2 * depth, 0.12), make_leg(0.3 * depth, 0.2 * depth),
                             1.7 * amplitude * depth);
}

constexpr Action kActions[] = {
    {"bend", compute_bend_pose, 0.45, 0, 0.2},
    {"box", compute_boxing_pose, 1.1, 0, 0.25},
    {"jump", compute_jump_pose, 0.95, 0, 0.45},
    {"jumping-jack", compute_jumping_jack_pose, 0.95, 0, pi / 2},
    {"run", compute_run_pose, 1.35, 0.9, 0},
    {"squat", compute_squat_pose, 0.55, 0, 0.35},
    {"walk", compute_walk_pose, 0.9, 0.68, 0},
    {"wave", compute_wave_pose, 1.4, 0, pi / 2},
};

}  // namespace

std::span<const Action> list_actions() { return kActions; }

}  // namespace kinema::demo
