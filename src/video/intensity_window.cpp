#include "video/intensity_window.h"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "video/luma.h"

namespace kinema {
namespace {

/// Empty by default.
struct SampleRange {
  float low = INFINITY;
  float high = -INFINITY;

  float get_width() const { return high - low; }
  /// Ignores a blank frame, which says nothing about the scene.
  void merge(SampleRange other) {
    if (other.get_width() > 0) *this = {std::min(low, other.low), std::max(high, other.high)};
  }
};

const AVPixFmtDescriptor& get_format(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

bool is_float(const AVFrame& frame) { return frame.format == AV_PIX_FMT_GRAYF32; }

/// 10-bit colour is graded for display, and is not sensor data.
bool has_high_bit_depth(const AVFrame& frame) {
  const AVPixFmtDescriptor& format = get_format(frame);
  return is_float(frame) ||
         ((format.flags & AV_PIX_FMT_FLAG_FLOAT) == 0 && format.comp[0].depth <= 16 &&
          format.comp[0].depth > (format.nb_components < 3 ? 8 : 10));
}

/// Returns the luma of row `y`, in the frame's own units.
std::vector<float> read_luma_row(const AVFrame& frame, int y) {
  if (is_float(frame)) {
    const auto* row =
        reinterpret_cast<const float*>(frame.data[0] + std::ptrdiff_t{y} * frame.linesize[0]);
    return {row, row + frame.width};
  }
  constexpr float kRgbWeights[] = {0.299F, 0.587F, 0.114F};
  const bool is_rgb = (get_format(frame).flags & AV_PIX_FMT_FLAG_RGB) != 0;
  std::vector<float> luma(frame.width);
  std::vector<std::uint16_t> samples(frame.width);
  for (int component = 0; component < (is_rgb ? 3 : 1); ++component) {
    read_component_row(frame, component, y, samples.data());
    const float weight = is_rgb ? kRgbWeights[component] : 1;
    for (int x = 0; x < frame.width; ++x) luma[x] += weight * samples[x];
  }
  return luma;
}

/// Excludes 0.1% of the samples at each end, so that defective pixels have no effect.
SampleRange measure_range(const AVFrame& frame) {
  constexpr int kSamplesPerSide = 96;
  std::vector<float> samples;
  for (int y = 0; y < frame.height; y += 1 + frame.height / kSamplesPerSide) {
    const std::vector<float> row = read_luma_row(frame, y);
    for (int x = 0; x < frame.width; x += 1 + frame.width / kSamplesPerSide) {
      if (std::isfinite(row[x])) samples.push_back(row[x]);
    }
  }
  if (samples.empty()) return {};
  const auto select_rank = [&](std::ptrdiff_t rank) {
    std::ranges::nth_element(samples, samples.begin() + rank);
    return samples[rank];
  };
  const std::ptrdiff_t excluded_count = std::ssize(samples) / 1000;
  return {select_rank(excluded_count), select_rank(std::ssize(samples) - 1 - excluded_count)};
}

/// Whether plain rounding to 8 bits preserves the contrast of `range`.
bool is_well_exposed(SampleRange range, const AVFrame& frame) {
  constexpr float kMinUsedFraction = 0.3F;  // 14-bit data in 16 bits is below it.
  if (is_float(frame))
    return range.low >= 0 && range.high <= 1 && range.get_width() > kMinUsedFraction;
  return range.get_width() > std::ldexp(kMinUsedFraction, get_format(frame).comp[0].depth);
}

ffmpeg::UniqueHandle<AVFrame> stretch_to_grey(const AVFrame& frame, SampleRange range) {
  // The margins hold outliers. A gain above 1 would only amplify quantization noise.
  constexpr float kWindowLevelCount = 219;
  const float gain =
      kWindowLevelCount / std::max(range.get_width(), is_float(frame) ? 0 : kWindowLevelCount);
  const float centre = range.low + range.get_width() / 2;
  auto grey = ffmpeg::allocate_frame(AV_PIX_FMT_GRAY8, frame.width, frame.height);
  for (int y = 0; y < frame.height; ++y) {
    std::ranges::transform(read_luma_row(frame, y),
                           grey->data[0] + std::ptrdiff_t{y} * grey->linesize[0], [&](float value) {
                             // This argument order maps NaN to 0.
                             return static_cast<std::uint8_t>(
                                 std::min(std::max(0.F, (value - centre) * gain + 128), 255.F));
                           });
  }
  return grey;
}

class WindowedSource final : public FrameSource {
 public:
  WindowedSource(std::unique_ptr<FrameSource> source, ReopenSource reopen)
      : source_(std::move(source)), reopen_(std::move(reopen)) {}

  Header get_header() const override { return source_->get_header(); }
  double get_elapsed_seconds() const override { return source_->get_elapsed_seconds(); }

  DecodedFrame read_frame() override {
    DecodedFrame decoded = source_->read_frame();
    if (!decoded || !has_high_bit_depth(*decoded.frame) || is_well_exposed(window_, *decoded.frame))
      return decoded;
    update_window(measure_range(*decoded.frame));
    if (reopen_ && !is_well_exposed(window_, *decoded.frame))
      sample_video(std::exchange(reopen_, nullptr));
    if (window_.get_width() > 0 && !is_well_exposed(window_, *decoded.frame))
      decoded.frame = stretch_to_grey(*decoded.frame, window_);
    return decoded;
  }

 private:
  void update_window(SampleRange range) {
    constexpr int kMaxExceedingFrameCount = 2;
    const float tolerance = window_.get_width() / 4;
    const bool is_exceeded =
        range.low < window_.low - tolerance || range.high > window_.high + tolerance;
    exceeding_frame_count_ = is_exceeded ? exceeding_frame_count_ + 1 : 0;
    if (!(window_.get_width() > 0) || exceeding_frame_count_ > kMaxExceedingFrameCount)
      window_.merge(range);
  }

  /// Samples the start of the video, where a source does not seek, and then evenly spaced times.
  void sample_video(const ReopenSource& reopen) {
    constexpr int kInitialFrameCount = 64;
    constexpr int kSeekCount = 16;
    const auto sample_frames = [&](double time, int frame_count) {
      const auto source = reopen(time);
      for (int index = 0; index < frame_count; ++index) {
        const DecodedFrame decoded = source->read_frame();
        if (!decoded) return;
        if (has_high_bit_depth(*decoded.frame)) window_.merge(measure_range(*decoded.frame));
      }
    };
    sample_frames(0, kInitialFrameCount);
    const Header header = get_header();
    if (header.duration * header.rate <= kInitialFrameCount) return;
    for (int index = 1; index <= kSeekCount; ++index)
      sample_frames(header.duration * index / kSeekCount, 2);
  }

  std::unique_ptr<FrameSource> source_;
  ReopenSource reopen_;
  SampleRange window_;
  int exceeding_frame_count_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> apply_intensity_window(std::unique_ptr<FrameSource> source,
                                                    ReopenSource reopen) {
  return std::make_unique<WindowedSource>(std::move(source), std::move(reopen));
}

}  // namespace kinema
