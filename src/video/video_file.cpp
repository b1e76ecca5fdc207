#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/throw_error.h"
#include "video/decoder.h"
#include "video/file_layout.h"
#include "video/frame_skipper.h"
#include "video/source.h"
#include "video/timeline.h"

namespace kinema {
namespace {

class VideoFileSource final : public FrameSource {
 public:
  VideoFileSource(const std::filesystem::path& path, const ReadOptions& options)
      : options_(options),
        layout_(read_file_layout(path)),
        container_(path, layout_.damaged_ranges),
        decoder_(container_, options),
        decoded_stream_index_(container_.stream().index),
        skipper_(container_, options.video.fps ? 0 : options.rate),
        stated_rate_(container_.get_frame_rate()),
        declared_duration_(layout_.declared_duration > 0 ? layout_.declared_duration
                                                         : container_.get_expected_duration()) {
    if (layout_.end_status == FileEndStatus::kMissing)
      report_truncation(measure_duration(Container::StreamSelection::kVideo));
  }

  Header get_header() const override {
    const double rate = options_.video.fps.value_or(stated_rate_);
    return {declared_duration_ * (stated_rate_ / rate), rate,
            avcodec_get_name(container_.stream().codecpar->codec_id)};
  }

  DecodedFrame read_frame() override {
    auto frame = lookahead_ ? std::move(lookahead_) : decode_frame();
    if (!frame) {
      check_all_decoded();
      return {};
    }
    warn_if_corrupt();
    if (frame_count_ == 1) warn_if_rate_is_assumed();
    const DisplayParameters presentation = decoder_.presentation();
    if (presentation.interlaced) skipper_.stop();  // A packet may be a single field.
    frame_count_ += skipper_.count_skipped_before(*frame);
    const auto timestamp = reject_outlier(container_.to_seconds(frame->best_effort_timestamp));
    if (!timeline_) {
      start_timeline(timestamp);
      if (timestamp && !options_.video.fps) seek_to_start(*timestamp);
    }
    const double stated_time = assign_frame_time(timestamp);
    const double time = options_.video.fps ? frame_count_ / *options_.video.fps : stated_time;
    return {std::move(frame), presentation, time, frame_count_++};
  }

  double get_elapsed_seconds() const override {
    return options_.video.fps ? frame_count_ / *options_.video.fps : get_stated_end_time();
  }

 private:
  double get_stated_end_time() const { return timeline_ ? timeline_->get_end_time() : 0; }

  ffmpeg::UniqueHandle<AVFrame> decode_frame() {
    while (true) {
      auto frame = decoder_.receive_frame();
      if (frame || is_input_exhausted_) return frame;
      if (next_stream_packet_) {
        decoder_ = Decoder(container_, options_);
        decoder_.send_packet(std::exchange(next_stream_packet_, nullptr).get());
        continue;
      }
      auto [packet, is_discardable] = skipper_.read();
      is_input_exhausted_ = !packet;
      if (packet && (packet->flags & AV_PKT_FLAG_DISCARD) == 0) ++packet_count_;
      if (packet && packet->stream_index != decoded_stream_index_) {
        // The new stream may have another codec. The null packet drains the old decoder first.
        decoded_stream_index_ = packet->stream_index;
        next_stream_packet_.swap(packet);
      }
      decoder_.send_packet(packet.get(), is_discardable);
    }
  }

  /// A damaged timestamp looks like a gap or a clock reset, except that the next frame reverses it.
  std::optional<double> reject_outlier(std::optional<double> timestamp) {
    if (timestamp && last_timestamp_ &&
        std::abs(*timestamp - *last_timestamp_) > kClockResetSeconds) {
      lookahead_ = decode_frame();
      const auto next =
          container_.to_seconds(lookahead_ ? lookahead_->best_effort_timestamp : AV_NOPTS_VALUE);
      if (next && *next > *last_timestamp_ && (*timestamp > *next || *timestamp < *last_timestamp_))
        return std::nullopt;
    }
    if (timestamp) last_timestamp_ = timestamp;
    return timestamp;
  }

  void start_timeline(std::optional<double> first_timestamp) {
    // Without timestamps, the container's frame rate is only a default.
    if (!first_timestamp && decoder_.get_bitstream_frame_rate() > 0) {
      stated_rate_ = decoder_.get_bitstream_frame_rate();
    } else if (!container_.has_timestamps()) {
      stated_rate_ = options_.video.default_fps;
    }
    const double delay = first_timestamp ? *first_timestamp - container_.get_origin() : 0;
    timeline_.emplace(1 / stated_rate_, compute_first_frame_time(delay, 1 / stated_rate_));
  }

  void warn_if_rate_is_assumed() const {
    if (options_.video.fps || container_.has_timestamps() ||
        decoder_.get_bitstream_frame_rate() > 0)
      return;
    options_.observer->warn(fmt::format("{}: states no frame rate; assuming {} fps",
                                        container_.path().string(), stated_rate_));
  }

  double assign_frame_time(std::optional<double> timestamp) {
    const bool had_discontinuity = timeline_->removed_seconds() > 0;
    const double time = timeline_->assign_frame_time(timestamp);
    if (had_discontinuity || timeline_->removed_seconds() == 0) return time;
    skipper_.stop();  // It relies on the file's uncorrected timestamps.
    options_.observer->warn(
        fmt::format("{}: the timestamp jumps by {:.0f} s at {:.1f} s; frame times exclude that gap",
                    container_.path().string(), timeline_->removed_seconds(), time));
    return time;
  }

  /// The first frame defines the timeline, so it is decoded before any seek.
  void seek_to_start(double first_timestamp) {
    // Frames displayed just before a key frame may reference packets stored before it.
    constexpr double kSeekMarginSeconds = 1;
    const double distance = options_.read_first_frame - get_stated_end_time();
    if (distance <= 2 * kSeekMarginSeconds || is_input_exhausted_) return;
    if (!container_.seek(first_timestamp + distance - kSeekMarginSeconds)) return;
    skipper_.discard_buffered_packets();
    decoder_.flush();
  }

  double measure_duration(Container::StreamSelection streams) const {
    return Container(container_.path(), layout_.damaged_ranges).measure_duration(streams);
  }

  bool has_corruption() const { return container_.has_corruption() || decoder_.has_corruption(); }

  void warn_if_corrupt() {
    if (!has_corruption() || std::exchange(has_warned_, true)) return;
    options_.observer->warn(fmt::format("{}: has damaged frames, first near {:.1f} s; continuing",
                                        container_.path().string(), get_elapsed_seconds()));
  }

  bool is_far_below_declared_duration(double seconds) const {
    return (layout_.declared_duration > 0 || container_.has_declared_duration()) &&
           declared_duration_ - seconds > std::clamp(declared_duration_ / 10, 0.2, 10.0);
  }

  void report_truncation(double seconds) {
    std::string description = fmt::format("is truncated: it contains {:.2f} s", seconds);
    if (declared_duration_ > seconds)
      description += fmt::format(" of the {:.2f} s that its header declares", declared_duration_);
    if (is_far_below_declared_duration(seconds)) {
      report_partial_video(container_.path(), description, options_);
    } else {
      options_.observer->warn(fmt::format("{}: {}", container_.path().string(), description));
    }
    has_warned_ = true;
  }

  /// A header can overstate the duration, and audio can be longer than video, so a short video
  /// stream alone does not prove truncation.
  bool has_ended_early() const {
    if (!is_far_below_declared_duration(get_stated_end_time() + timeline_->removed_seconds()))
      return false;
    if (has_corruption()) return true;
    return layout_.end_status == FileEndStatus::kUnknown &&
           is_far_below_declared_duration(measure_duration(Container::StreamSelection::kAll));
  }

  void check_all_decoded() {
    if (frame_count_ > 0 && layout_.end_status != FileEndStatus::kMissing && has_ended_early()) {
      report_truncation(get_stated_end_time());
      return;
    }
    // Without corruption, a packet that yields no frame is not counted as a lost frame.
    const std::int64_t stored_count = packet_count_ / (decoder_.may_have_field_packets() ? 2 : 1);
    check_frames_decoded(container_.path(), frame_count_,
                         has_corruption() ? stored_count : frame_count_, options_);
    warn_if_corrupt();
  }

  ReadOptions options_;
  FileLayout layout_;
  Container container_;
  Decoder decoder_;
  int decoded_stream_index_;
  FrameSkipper skipper_;
  /// These two and `timeline_` describe the file's own timing, regardless of `VideoOptions::fps`.
  double stated_rate_;
  double declared_duration_;
  ffmpeg::UniqueHandle<AVPacket> next_stream_packet_;
  ffmpeg::UniqueHandle<AVFrame> lookahead_;
  std::optional<double> last_timestamp_;
  std::optional<Timeline> timeline_;
  std::int64_t packet_count_ = 0;
  std::int64_t frame_count_ = 0;
  bool is_input_exhausted_ = false;
  bool has_warned_ = false;
};

}  // namespace

std::unique_ptr<FrameSource> open_video_file(const std::filesystem::path& path,
                                             const ReadOptions& options) {
  return std::make_unique<VideoFileSource>(path, options);
}

}  // namespace kinema
