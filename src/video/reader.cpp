#include "video/reader.h"

#include <exception>
#include <utility>

#include "video/frame_rate_resampler.h"
#include "video/luma.h"
#include "video/source.h"

namespace kinema {

struct VideoReader::State {
  State(std::unique_ptr<FrameSource> frame_source, const std::filesystem::path& name, double rate)
      : source(std::move(frame_source)), resampler(rate), extractor(name) {}

  void read_first_frame() {
    if (first_frame_size.width > 0) return;
    lookahead = source->read_frame();
    if (!lookahead) return;
    first_frame_size = lookahead.get_display_size();
    first_frame_time = lookahead.time;
    resampler.advance(0);
  }

  /// Defers a failure until the frame before it has been returned.
  DecodedFrame read_next_frame() {
    try {
      return source->read_frame();
    } catch (const Error&) {
      failure = std::current_exception();
      return {};
    }
  }

  std::unique_ptr<FrameSource> source;
  FrameRateResampler resampler;
  LumaExtractor extractor;
  Size first_frame_size;
  double first_frame_time = 0;
  std::exception_ptr failure;
  /// A frame's resampled frame count depends on the next frame's time.
  DecodedFrame lookahead;
};

VideoReader::VideoReader(const VideoInput& video, const ReadOptions& options)
    : state_(std::make_unique<State>(open_source(video, options), video.path, options.rate)) {}
VideoReader::VideoReader(const LiveSource& source, const ReadOptions& options)
    : state_(std::make_unique<State>(open_live_source(source, options),
                                     get_display_name(source.address), options.rate)) {}
VideoReader::VideoReader(VideoReader&&) noexcept = default;
VideoReader& VideoReader::operator=(VideoReader&&) noexcept = default;
VideoReader::~VideoReader() = default;

std::optional<Frame> VideoReader::read_frame() {
  State& state = *state_;
  state.read_first_frame();
  while (state.lookahead) {
    DecodedFrame current = std::exchange(state.lookahead, state.read_next_frame());
    const int resampled_frame_count =
        state.lookahead ? state.resampler.advance(state.lookahead.time - state.first_frame_time)
                        : state.resampler.finish();
    if (resampled_frame_count == 0) continue;
    return Frame{state.extractor.extract(std::move(current.frame), current.presentation),
                 current.time, resampled_frame_count, current.index};
  }
  if (state.failure) std::rethrow_exception(state.failure);
  return std::nullopt;
}

Size VideoReader::get_display_size() {
  state_->read_first_frame();
  return state_->first_frame_size;
}

double VideoReader::get_expected_duration() const { return state_->source->get_header().duration; }
double VideoReader::get_elapsed_seconds() const { return state_->source->get_elapsed_seconds(); }
double VideoReader::get_source_rate() const { return state_->source->get_header().rate; }

}  // namespace kinema
