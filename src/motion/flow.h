#pragma once

#include <memory>

#include "core/image.h"
#include "core/settings.h"

namespace kinema {

/// Optical flow over a sequence of frames of equal size with extended edges. No estimate is carried
/// from one pair to the next, so a video may be split at any frame.
class FlowEstimator {
 public:
  virtual ~FlowEstimator() = default;

  virtual void set_first_frame(const Image& frame) = 0;
  /// Writes to `flow` the displacement of each pixel from the previous frame to `frame`, in pixels.
  virtual void estimate_flow(const Image& frame, VectorField& flow) = 0;
};

/// A recipe's [flow] table.
struct FlowOptions {
  explicit FlowOptions(Settings settings);

  std::unique_ptr<FlowEstimator> (*make_estimator)(const FlowOptions&);
  /// Subtracts the camera motion from the flow.
  bool remove_camera;
  /// Ignores changes of brightness that the flow does not explain.
  bool verify;

  // The remaining options apply to Horn-Schunck only. OpenCV's methods use fixed settings.

  /// Sweeps at the finest level; the default is the paper's. Coarser levels are cheaper and run
  /// more.
  int iteration_count;
  /// Horn and Schunck's alpha squared, for intensities from 0 to 1.
  double smoothness;
  /// Each additional level halves the frame size, and doubles the maximum trackable displacement.
  int level_count;
  /// Stopping at level 1 and upsampling the result costs about half as much.
  int finest_level;
};

std::unique_ptr<FlowEstimator> make_horn_schunck(const FlowOptions& options);
std::unique_ptr<FlowEstimator> make_dis(const FlowOptions& options);
std::unique_ptr<FlowEstimator> make_farneback(const FlowOptions& options);

}  // namespace kinema
