#include "video/luma.h"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "core/throw_error.h"

namespace kinema {
namespace {

/// Whether the first plane contains only luma, as `Sample` values in native byte order.
template <class Sample>
bool has_luma_plane(const AVPixFmtDescriptor& format) {
  constexpr auto kNonLumaFlags =
      AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_FLOAT;
  const bool is_big_endian = (format.flags & AV_PIX_FMT_FLAG_BE) != 0;
  const bool is_native = is_big_endian == (std::endian::native == std::endian::big);
  const AVComponentDescriptor& luma = format.comp[0];
  return (format.flags & kNonLumaFlags) == 0 && luma.step == sizeof(Sample) &&
         (sizeof(Sample) == 1 ? luma.depth == 8 : luma.depth > 8 && is_native);
}

/// Rounds high-bit-depth luma to 8 bits. swscale is several times slower, and adds dither.
void reduce_bit_depth(const AVFrame& frame, int extra_bits, AVFrame& grey) {
  const int width = frame.width;
  for (std::ptrdiff_t y = 0; y < frame.height; ++y) {
    const auto* source_row =
        reinterpret_cast<const std::uint16_t*>(frame.data[0] + y * frame.linesize[0]);
    std::uint8_t* destination_row = grey.data[0] + y * grey.linesize[0];
    for (int x = 0; x < width; ++x) {
      const auto nine_bit_value = static_cast<std::int16_t>(source_row[x] >> (extra_bits - 1));
      destination_row[x] =
          static_cast<std::uint8_t>((std::min<std::int16_t>(nine_bit_value, 510) + 1) >> 1);
    }
  }
}

/// For YUV layouts without a native luma plane. swscale would treat them as limited range.
void unpack_luma(const AVFrame& frame, const AVPixFmtDescriptor& format, AVFrame& grey) {
  std::vector<std::uint16_t> row(frame.width);
  const int extra_bits = std::max(format.comp[0].depth - 8, 0);
  for (int y = 0; y < frame.height; ++y) {
    read_component_row(frame, 0, y, row.data());
    std::ranges::transform(row, grey.data[0] + std::ptrdiff_t{y} * grey.linesize[0],
                           [&](std::uint16_t value) { return value >> extra_bits; });
  }
}

LumaFrame wrap_luma_plane(ffmpeg::UniqueHandle<AVFrame> frame, simd::IntensityTransform levels,
                          const DisplayParameters& presentation) {
  const ByteImageView luma{frame->data[0], {frame->width, frame->height}, frame->linesize[0]};
  return {luma, std::shared_ptr<AVFrame>(std::move(frame)), levels, presentation};
}

}  // namespace

void read_component_row(const AVFrame& frame, int component, int y, std::uint16_t* row) {
  const std::uint8_t* planes[] = {frame.data[0], frame.data[1], frame.data[2], frame.data[3]};
  av_read_image_line(row, planes, frame.linesize,
                     av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format)), 0, y, component,
                     frame.width, 0);
}

bool has_full_range(const AVFrame& frame) {
  if (frame.color_range != AVCOL_RANGE_UNSPECIFIED) return frame.color_range == AVCOL_RANGE_JPEG;
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  return format.nb_components < 3 || std::string_view(format.name).starts_with("yuvj");
}

LumaFrame LumaExtractor::extract(ffmpeg::UniqueHandle<AVFrame> frame,
                                 const DisplayParameters& presentation) {
  const AVPixFmtDescriptor& format =
      *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame->format));
  const simd::IntensityTransform levels = has_full_range(*frame) ? kFullRange : kLimitedRange;
  if (has_luma_plane<std::uint8_t>(format))
    return wrap_luma_plane(std::move(frame), levels, presentation);

  auto grey = ffmpeg::allocate_frame(AV_PIX_FMT_GRAY8, frame->width, frame->height);
  if (has_luma_plane<std::uint16_t>(format)) {
    reduce_bit_depth(*frame, format.comp[0].depth + format.comp[0].shift - 8, *grey);
    return wrap_luma_plane(std::move(grey), levels, presentation);
  }
  if (format.nb_components >= 3 && (format.flags & AV_PIX_FMT_FLAG_RGB) == 0 &&
      has_full_range(*frame)) {
    unpack_luma(*frame, format, *grey);
  } else {
    convert_to_grey(*frame, *grey);
  }
  return wrap_luma_plane(std::move(grey), kFullRange, presentation);
}

void LumaExtractor::convert_to_grey(const AVFrame& frame, AVFrame& grey) {
  const auto format = static_cast<AVPixelFormat>(frame.format);
  scaler_.reset(sws_getCachedContext(scaler_.release(), frame.width, frame.height, format,
                                     grey.width, grey.height, AV_PIX_FMT_GRAY8, SWS_POINT, nullptr,
                                     nullptr, nullptr));
  if (!scaler_) {
    throw_error(ErrorCode::kInvalidVideo, "{}: its pixel format ({}) cannot be read",
                path_.string(), av_get_pix_fmt_name(format));
  }
  ffmpeg::check_status(sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height,
                                 grey.data, grey.linesize),
                       path_, "a frame cannot be converted to greyscale");
}

}  // namespace kinema
