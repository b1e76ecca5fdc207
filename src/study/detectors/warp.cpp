#include "study/detectors/warp.h"

#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "simd/resize.h"

namespace kinema::detectors {
namespace {

cv::Mat wrap_as_mat(const Image& image) {
  return {image.height(), image.width(), CV_32F, const_cast<float*>(image.row(0)),
          image.stride() * sizeof(float)};
}

}  // namespace

Warp Warp::make_rotation(double degrees) {
  const double angle = degrees * std::numbers::pi / 180;
  return {std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle)};
}

Size Warp::compute_canvas_size(Size original) const {
  // Sides are even, so that blurs sample complete pixel pairs, as they do in the original.
  const auto compute_side = [&](double width_coefficient, double height_coefficient) {
    const double length = std::abs(width_coefficient) * original.width +
                          std::abs(height_coefficient) * original.height;
    return 2 * static_cast<int>(std::lround(length / 2));
  };
  return {compute_side(xx, xy), compute_side(yx, yy)};
}

Image Warp::apply(const Image& original) const {
  Image warped(compute_canvas_size(original.size()));
  if (is_axis_aligned()) {
    simd::resize_image(original, {}, warped);  // Averages, whereas a warp would alias.
    return warped;
  }
  // OpenCV's origin is the centre of the first pixel.
  const auto compute_centre = [](const Image& image) {
    return cv::Vec2d(image.width() - 1, image.height() - 1) / 2;
  };
  const cv::Vec2d offset =
      compute_centre(warped) - cv::Matx22d(xx, xy, yx, yy) * compute_centre(original);
  cv::Mat target = wrap_as_mat(warped);
  cv::warpAffine(wrap_as_mat(original), target, cv::Matx23d(xx, xy, offset[0], yx, yy, offset[1]),
                 target.size());
  return warped;
}

Box Warp::apply_inverse(Box box, Size original) const {
  const auto [width, height] = compute_canvas_size(original);
  // Resizing fills the canvas, whose sides are rounded.
  const cv::Matx22d linear = is_axis_aligned() ? cv::Matx22d(1.0 * width / original.width, 0, 0,
                                                             1.0 * height / original.height)
                                               : cv::Matx22d(xx, xy, yx, yy);
  const cv::Vec2d position = linear.inv() * cv::Vec2d(box.x - width / 2.0, box.y - height / 2.0);
  box.x = static_cast<float>(position[0] + original.width / 2.0);
  box.y = static_cast<float>(position[1] + original.height / 2.0);
  box.radius /= static_cast<float>(std::sqrt(cv::determinant(linear)));
  return box;
}

}  // namespace kinema::detectors
