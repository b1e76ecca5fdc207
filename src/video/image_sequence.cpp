#include "video/image_sequence.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/throw_error.h"
#include "video/frame_rate_resampler.h"
#include "video/timeline.h"

namespace kinema {
namespace {

class SequenceSource final : public FrameSource {
 public:
  SequenceSource(std::filesystem::path path, ImageSequence sequence, const ReadOptions& options)
      : path_(std::move(path)),
        sequence_(std::move(sequence)),
        options_(options),
        rate_(options.video.fps.value_or(sequence_.rate.value_or(options.video.default_fps))),
        resampler_(options.rate) {
    check_frame_rate(rate_);
    if (sequence_.declared_count) {
      std::string description =
          fmt::format("is truncated: it contains {} frames", sequence_.image_count);
      if (*sequence_.declared_count > 0)
        description +=
            fmt::format(" of the {} that its header declares", *sequence_.declared_count);
      report_partial_video(path_, description, options_);
    }
    if (sequence_.image_count == 0) check_frames_decoded(path_, 0, 0, options_);
    const double gap_seconds = get_end_time(sequence_.image_count) - sequence_.image_count / rate_;
    if (gap_seconds > kMaxTotalGapSeconds) {
      throw_error(ErrorCode::kLimitExceeded,
                  "{}: the gaps between its images total {:.0f} s; the limit is {} s",
                  path_.string(), gap_seconds, kMaxTotalGapSeconds);
    }
  }

  Header get_header() const override {
    return {get_end_time(sequence_.image_count), rate_, sequence_.codec};
  }
  double get_elapsed_seconds() const override { return get_end_time(next_index_); }

  DecodedFrame read_frame() override {
    while (next_index_ < sequence_.image_count) {
      const std::int64_t index = next_index_++;
      if (!should_decode(index)) continue;
      ++attempted_count_;
      if (DecodedFrame image = decode_or_warn(index)) {
        ++decoded_count_;
        image.time = get_frame_time(index);
        image.index = index;
        return image;
      }
    }
    check_frames_decoded(path_, decoded_count_, attempted_count_, options_);
    return {};
  }

 private:
  double get_position(std::int64_t index) const {
    return sequence_.positions.empty() ? static_cast<double>(index) : sequence_.positions[index];
  }
  double get_frame_time(std::int64_t index) const { return get_position(index) / rate_; }
  double get_end_time(std::int64_t image_count) const {
    return image_count == 0 ? 0 : (get_position(image_count - 1) + 1) / rate_;
  }

  bool should_decode(std::int64_t index) const {
    if (decoded_count_ < attempted_count_ || index == 0 || index + 2 >= sequence_.image_count)
      return true;
    return get_frame_time(index + 2) > options_.read_first_frame &&
           resampler_.can_select(get_frame_time(index - 1), get_frame_time(index),
                                 get_frame_time(index + 1));
  }

  /// The first image defines the clip's size and time 0, so its corruption is fatal.
  DecodedFrame decode_or_warn(std::int64_t index) {
    try {
      return sequence_.decode_image(index);
    } catch (const Error& error) {
      if (index == 0 || !sequence_.skips_damaged_images ||
          error.code() == ErrorCode::kLimitExceeded)
        throw;
      if (!std::exchange(has_warned_, true))
        options_.observer->warn(fmt::format("{}; skipping damaged images", error.what()));
      return {};
    }
  }

  std::filesystem::path path_;
  ImageSequence sequence_;
  ReadOptions options_;
  double rate_;
  FrameRateResampler resampler_;
  std::int64_t next_index_ = 0;
  std::int64_t attempted_count_ = 0;
  std::int64_t decoded_count_ = 0;
  bool has_warned_ = false;
};

}  // namespace

void ImageSequence::set_timestamps(const std::vector<double>& timestamps) {
  if (timestamps.size() < 2) return;
  std::vector<double> intervals(timestamps.size() - 1);
  for (std::size_t index = 0; index < intervals.size(); ++index)
    intervals[index] = timestamps[index + 1] - timestamps[index];
  std::ranges::sort(intervals);
  if (!(intervals.front() > 0)) return;
  const auto compute_positions = [&](double period) {
    rate = 1 / period;
    positions = timestamps;
    for (double& position : positions) position = (position - timestamps[0]) / period;
  };
  // Timestamps within half a period of a constant rate differ from it only by the clock's jitter.
  compute_positions((timestamps.back() - timestamps[0]) / static_cast<double>(intervals.size()));
  for (double index = 0; const double position : positions) {
    if (std::abs(position - index++) < 0.5) continue;
    compute_positions(intervals[intervals.size() / 2]);
    return;
  }
  positions.clear();
}

std::unique_ptr<FrameSource> make_sequence_source(const std::filesystem::path& path,
                                                  ImageSequence sequence,
                                                  const ReadOptions& options) {
  return std::make_unique<SequenceSource>(path, std::move(sequence), options);
}

}  // namespace kinema
