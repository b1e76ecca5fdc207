#include <algorithm>
#include <utility>

#include "core/throw_error.h"
#include "video/intensity_window.h"
#include "video/receiver.h"
#include "video/source.h"
#include "video/timeline.h"

namespace kinema {
namespace {

class LiveVideoSource final : public FrameSource {
 public:
  LiveVideoSource(const LiveSource& source, const ReadOptions& options)
      : name_(get_display_name(source.address)),
        observer_(*options.observer),
        has_fixed_rate_(options.video.fps.has_value()),
        receiver_(source, options) {}

  Header get_header() const override { return {0, segment_ ? 1 / segment_->frame_period : 0, ""}; }
  double get_elapsed_seconds() const override {
    return timeline_ ? segment_start_ + timeline_->get_end_time() : segment_start_;
  }

  DecodedFrame read_frame() override {
    while (auto frame = decode_frame()) {
      const double time = assign_frame_time(*frame);
      warn_if_corrupt();
      const bool is_dropped = is_late_ && frame_count_ > 0;
      record_dropped_frames(is_dropped ? 1 : 0);
      ++frame_count_;
      if (!is_dropped)
        return {std::move(frame), segment_->decoder.presentation(), time, frame_count_ - 1};
    }
    if (dropped_count_ > reported_dropped_count_) warn_about_dropped_frames();
    if (failure_) std::rethrow_exception(failure_);
    if (frame_count_ == 0 && !receiver_.is_stopped()) {
      throw_error(
          ErrorCode::kInvalidVideo,
          "{}: no frame can be decoded; an MP4 or MOV file streams only if its index comes first",
          name_);
    }
    return {};
  }

 private:
  /// Drains each segment's decoder before starting the next segment.
  ffmpeg::UniqueHandle<AVFrame> decode_frame() {
    while (true) {
      if (auto frame = segment_ ? segment_->decoder.receive_frame() : nullptr) return frame;
      if (!pending_packet_) pending_packet_ = pop_packet();
      const bool is_same_segment = pending_packet_ && pending_packet_->segment == segment_;
      if (is_same_segment) {
        is_late_ = pending_packet_->is_late;
        segment_->decoder.send_packet(std::exchange(pending_packet_, {})->packet.get());
      } else if (segment_ && !std::exchange(is_drained_, true)) {
        segment_->decoder.send_packet(nullptr);
      } else if (pending_packet_) {
        start_segment(pending_packet_->segment);
      } else {
        return nullptr;
      }
    }
  }

  /// Defers a failure until the decoder is drained.
  std::optional<QueuedPacket> pop_packet() {
    try {
      return receiver_.pop_packet();
    } catch (const Error&) {
      failure_ = std::current_exception();
      return std::nullopt;
    }
  }

  void start_segment(std::shared_ptr<StreamSegment> segment) {
    segment_start_ =
        frame_count_ == 0 ? 0 : std::max(segment->start + first_frame_time_, get_elapsed_seconds());
    segment_ = std::move(segment);
    timeline_.reset();
    is_drained_ = false;
  }

  double assign_frame_time(const AVFrame& frame) {
    std::optional<double> timestamp;
    if (frame.best_effort_timestamp != AV_NOPTS_VALUE && !has_fixed_rate_)
      timestamp = frame.best_effort_timestamp * segment_->time_base;
    if (!timeline_) {
      const double bitstream_rate = segment_->decoder.get_bitstream_frame_rate();
      const bool uses_bitstream_rate = !timestamp && !has_fixed_rate_ && bitstream_rate > 0;
      timeline_.emplace(uses_bitstream_rate ? 1 / bitstream_rate : segment_->frame_period);
      if (frame_count_ == 0 && timestamp && segment_->origin) {
        segment_start_ = first_frame_time_ =
            compute_first_frame_time(*timestamp - *segment_->origin, segment_->frame_period);
      }
    }
    return segment_start_ + timeline_->assign_frame_time(timestamp);
  }

  void warn_if_corrupt() {
    if (!segment_->decoder.has_corruption() || std::exchange(has_warned_of_corruption_, true))
      return;
    observer_.warn(fmt::format("{}: has damaged frames, first near {:.1f} s; continuing", name_,
                               get_elapsed_seconds()));
  }

  /// Reports the first drop as soon as its frame count is known, and later drops at most once per
  /// kWarningIntervalSeconds.
  void record_dropped_frames(std::size_t late_frame_count) {
    constexpr double kWarningIntervalSeconds = 60;
    const std::size_t dropped_packet_count = receiver_.pop_dropped_count();
    frame_count_ += dropped_packet_count;
    dropped_count_ += late_frame_count + dropped_packet_count;
    const bool is_due = reported_dropped_count_ == 0 ||
                        get_elapsed_seconds() > last_warning_time_ + kWarningIntervalSeconds;
    if (late_frame_count == 0 && dropped_count_ > reported_dropped_count_ && is_due)
      warn_about_dropped_frames();
  }

  void warn_about_dropped_frames() {
    observer_.warn(fmt::format(
        "{}: analysis is slower than real time, and has dropped {} of {} frames by {:.1f} s", name_,
        dropped_count_, frame_count_, get_elapsed_seconds()));
    reported_dropped_count_ = dropped_count_;
    last_warning_time_ = get_elapsed_seconds();
  }

  std::string name_;
  Observer& observer_;
  bool has_fixed_rate_;
  PacketReceiver receiver_;
  std::exception_ptr failure_;

  std::optional<QueuedPacket> pending_packet_;
  std::shared_ptr<StreamSegment> segment_;
  std::optional<Timeline> timeline_;
  double first_frame_time_ = 0;
  double segment_start_ = 0;
  bool is_drained_ = false;
  bool is_late_ = false;

  std::int64_t frame_count_ = 0;
  std::size_t dropped_count_ = 0;
  std::size_t reported_dropped_count_ = 0;
  double last_warning_time_ = 0;
  bool has_warned_of_corruption_ = false;
};

}  // namespace

std::unique_ptr<FrameSource> open_live_source(const LiveSource& source, ReadOptions options) {
  prepare_read_options(options);
  return apply_intensity_window(std::make_unique<LiveVideoSource>(source, options), nullptr);
}

}  // namespace kinema
