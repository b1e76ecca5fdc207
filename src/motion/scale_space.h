#pragma once

#include <vector>

#include "motion/blur_stack.h"
#include "motion/saliency.h"

namespace kinema {

struct ScaleSpaceOptions {
  const TemporalFilter* filter;
  double skew;
  const StructureMeasure* measure;
  /// In pixels and in frames, both ascending. Each (sigma, tau) pair is one scale.
  std::vector<double> sigmas;
  std::vector<double> taus;
  /// Keeps only maxima that are also larger than the neighbouring scales' responses.
  bool select_scale;
  /// Additional delay of the filters, including their peak lag (the thesis's eq. 3.34).
  int delay_frames = 0;
};

/// A local maximum of saliency.
struct Peak {
  /// As fractions of the frame's width and height.
  float x;
  float y;
  float strength;
  /// The motion energy at the peak. White noise of variance v has mean energy v / 4 pi at any
  /// scale.
  float energy;
};

/// The peaks and statistics of one frame at one scale.
struct PeakSlice {
  std::vector<Peak> peaks;
  /// The saliency sampled on a regular grid, and the median of the motion energy.
  std::vector<float> samples;
  float median_energy = 0;
};

/// Finds the maxima of saliency in a stream of frames, at several scales in space and time.
class ScaleSpace {
 public:
  /// Both arguments must outlive this object. `blurs` must be empty and use `options.sigmas`.
  ScaleSpace(const ScaleSpaceOptions& options, BlurStack& blurs);

  /// Output lag in frames: the filters' peak lag, plus one frame for non-maximum suppression.
  int get_delay() const { return response_delay_ + 1; }
  /// Called once per frame pushed to `blurs`. Returns one slice per scale, ordered by sigma and
  /// then tau, for the frame at lag `get_delay()`.
  std::vector<PeakSlice> process_frame();
  /// The motion energy of that frame at `scale`, at the resolution of the BlurStack.
  const Image& get_energy(std::size_t scale) const { return scales_[scale].energies.get_image(1); }

 private:
  struct Scale {
    std::size_t sigma_index;
    std::size_t tau_index;
    std::unique_ptr<Saliency> energy;
    std::unique_ptr<Saliency> structure;
    ImageRingBuffer energies{3};
    ImageRingBuffer structures{3};

    const ImageRingBuffer& get_responses() const { return structure ? structures : energies; }
  };

  PeakSlice extract_peak_slice(const Scale& scale) const;
  bool is_maximum_across_scales(const Scale& scale, simd::PixelPosition pixel) const;

  const ScaleSpaceOptions& options_;
  const BlurStack& blurs_;
  int response_delay_ = 0;
  std::vector<Scale> scales_;
};

}  // namespace kinema
