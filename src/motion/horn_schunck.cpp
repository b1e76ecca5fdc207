#include "simd/horn_schunck.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "motion/flow.h"
#include "motion/pyramid.h"
#include "simd/resize.h"
#include "simd/stencil.h"

namespace kinema {
namespace {

/// On a textureless background, as in synthetic or masked video, the flow is unconstrained: the
/// actor's motion would propagate over the frame and be fitted as camera motion. So if most pixels
/// are blank, their flow is set to zero.
void zero_flow_in_blank_regions(const simd::FlowConstraint& constraint, VectorField& flow) {
  const auto is_blank = [&](int x, int y) {
    constexpr float kMinGradient = 1e-4F;
    return std::abs(constraint.ix.row(y)[x]) + std::abs(constraint.iy.row(y)[x]) < kMinGradient;
  };
  constexpr int kStride = 8;
  const Size size = flow.x.size();
  int blank_majority = 0;
  for (int y = kStride / 2; y < size.height; y += kStride) {
    for (int x = kStride / 2; x < size.width; x += kStride)
      blank_majority += is_blank(x, y) ? 1 : -1;
  }
  for (int y = 0; blank_majority > 0 && y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      if (is_blank(x, y)) flow.x.row(y)[x] = flow.y.row(y)[x] = 0;
    }
  }
}

class HornSchunckEstimator : public FlowEstimator {
 public:
  explicit HornSchunckEstimator(const FlowOptions& options) : options_(options) {}

  void set_first_frame(const Image& frame) override {
    constexpr int kMinSide = 8;
    levels_.clear();
    Size size = frame.size();
    for (int level = 0; level < options_.level_count; ++level) {
      const Size half_size{(size.width + 1) / 2, (size.height + 1) / 2};
      const bool is_coarsest = std::min(half_size.width, half_size.height) < kMinSide;
      if (level >= options_.finest_level || is_coarsest)
        levels_.emplace_back().flow.ensure_size(size);
      if (is_coarsest) break;
      size = half_size;
    }
    build_pyramid(frame);
  }

  void estimate_flow(const Image& frame, VectorField& flow) override {
    build_pyramid(frame);
    levels_.back().flow.x.clear();
    levels_.back().flow.y.clear();
    for (int index = static_cast<int>(levels_.size()) - 1; index >= 0; --index) {
      Level& level = levels_[index];
      const Image* after = &level.after;
      if (&level != &levels_.back()) {
        resize_flow(levels_[index + 1].flow, level.flow);
        simd::warp_image(level.after, level.flow, level.scratch);
        level.scratch.extend_edges();
        after = &level.scratch;
      }
      simd::linearise_constraint(level.before, *after, level.flow, options_.smoothness,
                                 level.constraint);
      simd::relax_flow(level.constraint, options_.iteration_count * (index + 1), level.flow);
    }
    zero_flow_in_blank_regions(levels_.front().constraint, levels_.front().flow);
    flow.ensure_size(frame.size());
    if (VectorField& finest = levels_.front().flow; finest.x.size() == frame.size()) {
      std::swap(finest, flow);
    } else {
      resize_flow(finest, flow);
    }
  }

 private:
  struct Level {
    Image before;
    Image after;
    Image scratch;
    simd::FlowConstraint constraint;
    VectorField flow;
  };

  void build_pyramid(const Image& frame) {
    // A small blur widens the displacement range over which the linearised constraint holds.
    constexpr std::array kBlur = {0.25F, 0.5F, 0.25F};
    const Image* source = &frame;
    for (Level& level : levels_) {
      if (const Size size = level.flow.x.size(); source->size() != size) {
        level.scratch.ensure_size(size);
        simd::resize_image(*source, {}, level.scratch);
        level.scratch.extend_edges();
        source = &level.scratch;
      }
      std::swap(level.before, level.after);
      simd::filter_image(*source, kBlur, kBlur, level.after);
      level.after.extend_edges();
      source = &level.after;
    }
  }

  FlowOptions options_;
  std::vector<Level> levels_;  // Finest first.
};

}  // namespace

std::unique_ptr<FlowEstimator> make_horn_schunck(const FlowOptions& options) {
  return std::make_unique<HornSchunckEstimator>(options);
}

}  // namespace kinema
