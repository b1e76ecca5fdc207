#include "motion/blur_stack.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "motion/saliency.h"
#include "simd/resize.h"

namespace kinema {

BlurStack::BlurStack(std::vector<double> sigmas)
    : sigmas_(std::move(sigmas)), spacing_(std::floor(sigmas_.front())) {}

void BlurStack::reserve_history(int frame_count) {
  assert(blurred_.empty());
  history_length_ = std::max(history_length_, frame_count);
}

void BlurStack::push(const Image& frame) {
  while (blurred_.size() < sigmas_.size()) blurred_.emplace_back(history_length_);
  const auto downsample_length = [&](int length) {
    return std::max(static_cast<int>(length / spacing_), 1);
  };
  downsampled_.ensure_size({downsample_length(frame.width()), downsample_length(frame.height())});
  simd::resize_image(frame, {}, downsampled_);
  repeat_last_frame();
}

void BlurStack::repeat_last_frame() {
  double variance = (spacing_ * spacing_ - 1) / 12;  // Of the downsampling box filter.
  Image* finer = &downsampled_;
  for (std::size_t sigma_index = 0; sigma_index < blurred_.size(); ++sigma_index) {
    const double target_variance = sigmas_[sigma_index] * sigmas_[sigma_index];
    Image& coarser = blurred_[sigma_index].acquire_slot();
    apply_gaussian_blur(*finer, std::sqrt(target_variance - variance) / spacing_, coarser);
    finer = &coarser;
    variance = target_variance;
  }
}

}  // namespace kinema
