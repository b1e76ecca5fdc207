#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "motion/temporal_filter.h"
#include "simd/temporal.h"

namespace kinema {

/// A per-pixel saliency measure of a blurred video, at one scale.
class Saliency {
 public:
  virtual ~Saliency() = default;

  /// The number of frames that `compute_response` reads, and the lag of its output in frames.
  virtual int get_frame_count() const = 0;
  virtual int get_delay() const = 0;
  /// Called once per frame. `frames` is ordered newest first.
  virtual void compute_response(simd::FrameSpan frames, Image& response) = 0;
};

/// The sum of the squared responses to both filters, times `gain`.
std::unique_ptr<Saliency> make_motion_energy(QuadraturePair filters, float gain);

/// The thesis's baseline measures, based on the local spatio-temporal structure.
struct StructureMeasure {
  std::string_view name;
  /// For frames blurred by `sigma` pixels, and a scale of `tau` frames. Null for the energy itself.
  std::unique_ptr<Saliency> (*make)(double sigma, double tau);
};
std::span<const StructureMeasure> list_structure_measures();

/// Applies a Gaussian of standard deviation `deviation`, in several passes if its radius exceeds
/// the Image margin. Extends the edges of `source`, which must not be `target`.
void apply_gaussian_blur(Image& source, double deviation, Image& target);

}  // namespace kinema
