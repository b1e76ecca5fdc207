#pragma once

#include "core/image.h"
#include "simd/stencil.h"

namespace kinema {

/// The flow that the camera causes, as an affine function of a pixel's position.
struct CameraMotion {
  simd::LinearRamp x;
  simd::LinearRamp y;
};

/// Robustly fits an affine model to `flow`. Independently moving objects are treated as outliers,
/// provided that they cover less than about half of the frame.
CameraMotion fit_camera_motion(const VectorField& flow);

}  // namespace kinema
