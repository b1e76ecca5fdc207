#include <algorithm>
#include <cmath>

#include "core/throw_error.h"
#include "scan/frame_scan.h"
#include "video/frame_rate_resampler.h"

namespace kinema {
namespace {

LumaFrame copy_grey_frame(const GreyFrame& frame) {
  // The constructor validates the size, so it runs before any allocation.
  const ByteImageView source =
      LumaFrame({frame.pixels, {frame.width, frame.height}, frame.stride}, nullptr).luma();
  if (frame.pixels == nullptr || std::abs(frame.stride) < frame.width) {
    throw_error(
        ErrorCode::kInvalidArgument,
        "a frame needs non-null pixels, and a stride of at least its width of {}; its stride is {}",
        frame.width, frame.stride);
  }
  const auto pixels = std::make_shared<std::vector<std::uint8_t>>();
  pixels->reserve(source.size.area());
  for (int y = 0; y < frame.height; ++y) {
    pixels->insert(pixels->end(), source.row(y), source.row(y) + frame.width);
  }
  return {{pixels->data(), source.size, frame.width}, pixels};
}

}  // namespace

struct Scanner::State {
  /// A frame's resampled frame count is known only when the next frame's time is.
  void push_pending_frame(int resampled_frame_count) {
    if (resampled_frame_count == 0) return;
    pending_frame->resampled_frame_count = resampled_frame_count;
    scan.push(*pending_frame);
  }

  FrameScan scan;
  FrameRateResampler resampler;
  std::optional<Frame> pending_frame = std::nullopt;
  double origin = 0;
};

Scanner::Scanner(const Model& model, ScanListener& listener, const ScanOptions& scan_options,
                 const VideoOptions& options)
    : state_(new State{{model, "the pushed frames", listener, scan_options,
                        model.resolve_options({.cache = {}, .video = options}).video},
                       FrameRateResampler(model.recipe().stages().format.rate)}) {}
Scanner::Scanner(Scanner&&) noexcept = default;
Scanner& Scanner::operator=(Scanner&&) noexcept = default;
Scanner::~Scanner() = default;

void Scanner::push(const GreyFrame& frame, double time) {
  State& state = *state_;
  if (!std::isfinite(time))
    throw_error(ErrorCode::kInvalidArgument, "a frame's time is {}, but must be finite", time);
  if (state.pending_frame && time <= state.pending_frame->time) {
    throw_error(ErrorCode::kInvalidArgument,
                "a frame's time is {}, but must be after the last frame's, {}", time,
                state.pending_frame->time);
  }
  Frame next_frame{copy_grey_frame(frame), time, 1,
                   state.pending_frame ? state.pending_frame->index + 1 : 0};
  if (!state.pending_frame) state.origin = time;
  state.push_pending_frame(state.resampler.advance(time - state.origin));
  state.pending_frame = std::move(next_frame);
}

ScanResult Scanner::finish() && {
  const std::unique_ptr<State> state = std::move(state_);
  state->push_pending_frame(state->resampler.finish());
  return state->scan.finish();
}

}  // namespace kinema
