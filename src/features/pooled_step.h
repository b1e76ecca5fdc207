#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "features/motion_map.h"
#include "features/motion_verifier.h"
#include "features/primitives.h"
#include "features/separations.h"

namespace kinema {

/// The content of a tile map: one field of a primitive with one separation.
struct MapKind {
  const PrimitiveField* field;
  const Separation* separation;

  bool operator==(const MapKind&) const = default;
};

/// The tile maps that a recipe's channels require. Identical requests share one map.
class MapPlan {
 public:
  /// Requests `kind` on the first `required_level_count` levels. Returns its index in
  /// PooledStep::Level::maps.
  std::size_t request_map(MapKind kind, int required_level_count);

  struct Request {
    MapKind kind;
    int level_count;
  };
  const std::vector<Request>& requests() const { return requests_; }
  /// Maximum number of levels that any map is requested on.
  int level_count = 1;
  /// Whether steps store motion maps, which require optical flow, and whether they store frames.
  bool needs_motion = false;
  bool needs_frames = false;

 private:
  std::vector<Request> requests_;
};

/// Consecutive resampled frames, pooled into tiles. A window covers several steps.
struct PooledStep {
  struct Level {
    Size size;
    MotionMap motion;
    /// Means over the step. A map is empty if the plan does not request it on this level.
    std::vector<simd::TileMap> maps;
  };

  std::vector<Level> levels;
  /// The mean image at the start times of the step's resampled frames, if MapPlan::needs_frames.
  Image frame;
  /// The mean over the step, in pixels of level 0.
  CameraMotion camera;
  double start_seconds = 0;
  double duration_seconds = 0;
  /// Source index of the step's last frame.
  std::int64_t last_frame_index = 0;
  /// The region of the video that the levels show.
  Region view;
  /// The time of a scene cut in this step, or in a later step of its chunk.
  std::optional<double> cut_time;

  /// Convert between pixels of `level` and fractions of the full frame's width and height.
  Point map_to_frame(int level, Point position) const;
  Point map_from_frame(int level, Point normalised_position) const;
  /// Converts `position` from the view of `other` to the view of this step.
  Point map_from_view(const PooledStep& other, int level, Point position) const {
    return view == other.view ? position
                              : map_from_frame(level, other.map_to_frame(level, position));
  }

  /// The displacement at `position` during this step, excluding camera motion.
  Point compute_residual_displacement(int level, Point position) const;
  /// The displacement at `position` during this step that is due to camera motion.
  Point compute_camera_displacement(int level, Point position) const;
};

/// Pools frame pairs into one PooledStep.
class PooledStepBuilder {
 public:
  /// `gain` is as in FrameChunk.
  PooledStepBuilder(const MapPlan& plan, FramePair& frames, double start_seconds, float gain);

  /// Adds the current frame pair, which covers the fraction `weight` of the step and lasts
  /// `duration_seconds`. `phase` is the mean start of its resampled frames, from 0 (earlier frame)
  /// to 1 (later frame). `custom_fields` is as in WorkingFrame.
  void add_frame_pair(FramePair& frames, float weight, double duration_seconds, float phase,
                      std::span<const VectorField> custom_fields,
                      std::vector<VectorField>& scratch);
  PooledStep finish(std::int64_t last_frame_index) &&;

 private:
  const MapPlan& plan_;
  PooledStep step_;
  std::vector<simd::TileMap> motion_;
  std::vector<simd::TileMap> structure_;
  std::optional<MotionVerifier> verifier_;
};

/// The most recent steps of a video, indexed from its start. Copies share the steps.
class StepHistory {
 public:
  std::int64_t end_index() const { return first_index_ + std::ssize(steps_); }
  const PooledStep& operator[](std::int64_t step_index) const {
    return *steps_[step_index - first_index_];
  }
  const PooledStep& back() const { return *steps_.back(); }
  const PooledStep& front() const { return *steps_.front(); }

  void push(std::shared_ptr<const PooledStep> step) { steps_.push_back(std::move(step)); }
  void trim_to_size(std::int64_t count) {
    for (; std::ssize(steps_) > count; ++first_index_) steps_.pop_front();
  }

 private:
  std::int64_t first_index_ = 0;
  std::deque<std::shared_ptr<const PooledStep>> steps_;
};

}  // namespace kinema
