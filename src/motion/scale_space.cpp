#include "motion/scale_space.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "simd/median.h"

namespace kinema {
namespace {

/// Returns the values of `image` at the centres of `side` by `side` cells.
std::vector<float> sample_on_grid(const Image& image, int side) {
  std::vector<float> samples;
  samples.reserve(side * side);
  for (int row_index = 1; row_index < 2 * side; row_index += 2) {
    const float* row = image.row(row_index * image.height() / (2 * side));
    for (int column_index = 1; column_index < 2 * side; column_index += 2) {
      samples.push_back(row[column_index * image.width() / (2 * side)]);
    }
  }
  return samples;
}

/// Returns the vertex offset of the parabola through `peak_value` and its neighbours at +-`stride`.
float interpolate_peak_offset(const float* peak_value, std::ptrdiff_t stride) {
  const float left_difference = peak_value[0] - peak_value[-stride];
  const float right_difference = peak_value[0] - peak_value[stride];
  return (left_difference - right_difference) / (2 * (left_difference + right_difference));
}

}  // namespace

ScaleSpace::ScaleSpace(const ScaleSpaceOptions& options, BlurStack& blurs)
    : options_(options), blurs_(blurs) {
  assert(blurs.sigmas() == options.sigmas);
  int max_lookback = 0;  // In frames, from the evaluated frame.
  for (std::size_t sigma_index = 0; sigma_index < options.sigmas.size(); ++sigma_index) {
    for (std::size_t tau_index = 0; tau_index < options.taus.size(); ++tau_index) {
      const double sigma = options.sigmas[sigma_index];
      const double tau = options.taus[tau_index];
      const auto make = options.measure->make;
      // This gain makes a blob's response peak at its own scale, and white noise's equal at all
      // scales.
      Scale scale{sigma_index, tau_index,
                  make_motion_energy(delay_filters(options.filter->design(tau, options.skew),
                                                   options.delay_frames),
                                     static_cast<float>(sigma * sigma)),
                  make != nullptr ? make(sigma / blurs_.spacing(), tau) : nullptr};
      for (const Saliency* saliency : {scale.energy.get(), scale.structure.get()}) {
        if (saliency == nullptr) continue;
        response_delay_ = std::max(response_delay_, saliency->get_delay());
        max_lookback = std::max(max_lookback, saliency->get_frame_count() - saliency->get_delay());
      }
      scales_.push_back(std::move(scale));
    }
  }
  blurs.reserve_history(response_delay_ + max_lookback);
}

std::vector<PeakSlice> ScaleSpace::process_frame() {
  for (Scale& scale : scales_) {
    // Filters with less delay read older frames, so that all responses refer to the same frame.
    const auto update_response = [&](Saliency& saliency, ImageRingBuffer& responses) {
      saliency.compute_response(
          blurs_[scale.sigma_index].get_images(response_delay_ - saliency.get_delay(),
                                               saliency.get_frame_count()),
          responses.acquire_slot());
    };
    update_response(*scale.energy, scale.energies);
    if (scale.structure) update_response(*scale.structure, scale.structures);
  }
  std::vector<PeakSlice> slices;
  slices.reserve(scales_.size());
  for (const Scale& scale : scales_) slices.push_back(extract_peak_slice(scale));
  return slices;
}

PeakSlice ScaleSpace::extract_peak_slice(const Scale& scale) const {
  const ImageRingBuffer& responses = scale.get_responses();
  const Image& current = responses.get_image(1);
  const Image& energy = scale.energies.get_image(1);
  PeakSlice slice{{}, sample_on_grid(current, 6), simd::compute_median(sample_on_grid(energy, 10))};
  // Near the edge the blur averages fewer pixels, so noise is stronger.
  const int border =
      static_cast<int>(std::ceil(options_.sigmas[scale.sigma_index] / blurs_.spacing()));
  for (const simd::PixelPosition pixel :
       simd::find_local_maxima(responses.get_image(2), current, responses.get_image(0), border)) {
    if (options_.select_scale && !is_maximum_across_scales(scale, pixel)) continue;
    const float* peak_value = current.row(pixel.y) + pixel.x;
    slice.peaks.push_back(
        {(pixel.x + 0.5F + interpolate_peak_offset(peak_value, 1)) / current.width(),
         (pixel.y + 0.5F + interpolate_peak_offset(peak_value, current.stride())) /
             current.height(),
         *peak_value, energy.row(pixel.y)[pixel.x]});
  }
  return slice;
}

bool ScaleSpace::is_maximum_across_scales(const Scale& scale, simd::PixelPosition pixel) const {
  const float strength = scale.get_responses().get_image(1).row(pixel.y)[pixel.x];
  const auto is_adjacent = [](std::size_t a, std::size_t b) { return a <= b + 1 && b <= a + 1; };
  for (const Scale& other : scales_) {
    if (!is_adjacent(other.sigma_index, scale.sigma_index) ||
        !is_adjacent(other.tau_index, scale.tau_index))
      continue;
    for (const Image* response : other.get_responses().get_images(0, 3)) {
      for (int y = pixel.y - 1; y <= pixel.y + 1; ++y) {
        if (std::ranges::max(std::span(response->row(y) + pixel.x - 1, 3)) > strength) return false;
      }
    }
  }
  return true;
}

}  // namespace kinema
