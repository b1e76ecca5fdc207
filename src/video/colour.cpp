#include "video/colour.h"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <algorithm>

#include "core/throw_error.h"
#include "video/luma.h"

namespace kinema {
namespace {

/// If `frame.colorspace` is unspecified, infers the matrix from the frame size, as players do.
int select_colour_matrix(const AVFrame& frame) {
  if (frame.colorspace != AVCOL_SPC_UNSPECIFIED) return frame.colorspace;
  return frame.width >= 1280 || frame.height > 576 ? SWS_CS_ITU709 : SWS_CS_ITU601;
}

RgbImage orient_rgb_image(const AVFrame& rgb, Orientation orientation, Size size) {
  RgbImage oriented{size, std::vector<std::uint8_t>(3 * std::size_t{1} * size.area())};
  const std::ptrdiff_t x_stride = orientation.transpose ? rgb.linesize[0] : 3;
  const std::ptrdiff_t y_stride = orientation.transpose ? 3 : rgb.linesize[0];
  std::uint8_t* destination = oriented.pixels.data();
  for (int y = 0; y < size.height; ++y) {
    const std::uint8_t* source_row =
        rgb.data[0] + (orientation.flip_y ? size.height - 1 - y : y) * y_stride;
    if (!orientation.transpose && !orientation.flip_x) {
      destination = std::copy_n(source_row, 3 * size.width, destination);
      continue;
    }
    for (int x = 0; x < size.width; ++x) {
      destination = std::copy_n(
          source_row + (orientation.flip_x ? size.width - 1 - x : x) * x_stride, 3, destination);
    }
  }
  return oriented;
}

}  // namespace

RgbImage ColourConverter::convert(const AVFrame& frame, const DisplayParameters& presentation,
                                  Size target) {
  // Like the analysis, uses one field of an interlaced frame, so that all rows have the same
  // capture time.
  const int row_step = presentation.interlaced && frame.height >= 4 ? 2 : 1;
  const Size source_size{frame.width, frame.height / row_step};
  const Size target_size =
      presentation.orientation.transpose ? Size{target.height, target.width} : target;
  configure_scaler(
      {source_size, target_size, frame.format, select_colour_matrix(frame), has_full_range(frame)});

  int strides[4];
  for (int plane = 0; plane < 4; ++plane) strides[plane] = row_step * frame.linesize[plane];
  const auto rgb = ffmpeg::allocate_frame(AV_PIX_FMT_RGB24, target_size.width, target_size.height);
  ffmpeg::check_status(sws_scale(scaler_.get(), frame.data, strides, 0, source_size.height,
                                 rgb->data, rgb->linesize),
                       path_, "a frame cannot be converted to RGB");
  return orient_rgb_image(*rgb, presentation.orientation, target);
}

void ColourConverter::configure_scaler(const ScalerParameters& parameters) {
  if (parameters == scaler_parameters_) return;
  const auto [source_size, target_size, format, colour_matrix, is_full_range] = parameters;
  // Full chroma interpolation is several times slower, and visible only in small images.
  const int flags = target_size.area() <= 320 * 240
                        ? SWS_BICUBIC | SWS_FULL_CHR_H_INT | SWS_ACCURATE_RND
                        : SWS_BILINEAR;
  scaler_.reset(sws_getContext(
      source_size.width, source_size.height, static_cast<AVPixelFormat>(format), target_size.width,
      target_size.height, AV_PIX_FMT_RGB24, flags, nullptr, nullptr, nullptr));
  if (!scaler_) {
    throw_error(ErrorCode::kInvalidVideo, "{}: its {}x{} frames ({}) cannot be scaled to {}x{}",
                path_.string(), source_size.width, source_size.height,
                av_get_pix_fmt_name(static_cast<AVPixelFormat>(format)), target_size.width,
                target_size.height);
  }
  constexpr int kFixedPointOne = 1 << 16;  // Leaves contrast and saturation unchanged.
  const int* coefficients = sws_getCoefficients(colour_matrix);
  sws_setColorspaceDetails(scaler_.get(), coefficients, is_full_range, coefficients, 1, 0,
                           kFixedPointOne, kFixedPointOne);
  scaler_parameters_ = parameters;
}

}  // namespace kinema
