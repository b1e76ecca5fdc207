#include <cmath>

#include "core/throw_error.h"
#include "kinema/video.h"

namespace kinema {

std::optional<Roi> VideoOptions::scale_roi(int frame_width, int frame_height,
                                           const std::string& video_name) const {
  if (!roi || roi_frame_width <= 0 || roi_frame_height <= 0) return roi;
  const double x_factor = static_cast<double>(frame_width) / roi_frame_width;
  const double y_factor = static_cast<double>(frame_height) / roi_frame_height;
  constexpr double kAspectTolerance = 0.03;
  if (std::abs(x_factor / y_factor - 1) > kAspectTolerance) {
    throw Error(
        ErrorCode::kInvalidArgument,
        fmt::format("{}: the model's region {},{},{},{} is of {}x{} frames, and this video is "
                    "{}x{}, another shape; it needs a region of its own",
                    video_name, roi->left, roi->top, roi->width, roi->height, roi_frame_width,
                    roi_frame_height, frame_width, frame_height),
        "roi");
  }
  const auto scale = [](double pixels, double factor) {
    return static_cast<int>(std::lround(pixels * factor));
  };
  const int left = scale(roi->left, x_factor);
  const int top = scale(roi->top, y_factor);
  return Roi{left, top, scale(1.0 * roi->left + roi->width, x_factor) - left,
             scale(1.0 * roi->top + roi->height, y_factor) - top};
}

}  // namespace kinema
