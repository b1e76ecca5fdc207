#include "video/colour_reader.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "video/colour.h"
#include "video/frame_rate_resampler.h"
#include "video/source.h"

namespace kinema {
namespace {

/// Timestamps are often rounded to milliseconds.
constexpr double kTimestampToleranceSeconds = 0.001;

}  // namespace

struct ColourReader::State {
  State(const std::filesystem::path& path, const ColourReadOptions& options)
      : source(open_source(path, {.video = options.video,
                                  .observer = options.observer,
                                  .read_first_frame = options.start})),
        converter(path),
        resampler(options.rate),
        start(options.start),
        end(options.end),
        current(source->read_frame()),
        first_frame_size(current.get_display_size()) {}

  /// Advances until `current` is the frame that is displayed at `start`.
  void skip_to_start() {
    lookahead = source->read_frame();
    while (lookahead && lookahead.time <= start + kTimestampToleranceSeconds) advance_frame();
    if (!lookahead && source->get_elapsed_seconds() <= start) current = {};
    resampler.advance(0);
  }

  DecodedFrame advance_frame() {
    DecodedFrame previous = std::exchange(current, std::move(lookahead));
    if (current) lookahead = source->read_frame();
    return previous;
  }

  std::unique_ptr<FrameSource> source;
  ColourConverter converter;
  FrameRateResampler resampler;
  double start;
  double end;
  DecodedFrame current;
  DecodedFrame lookahead;
  Size first_frame_size;
  bool is_positioned = false;
};

ColourReader::ColourReader(const std::filesystem::path& path, const ColourReadOptions& options)
    : state_(std::make_unique<State>(path, options)) {}
ColourReader::~ColourReader() = default;

Size ColourReader::get_display_size() const { return state_->first_frame_size; }
double ColourReader::get_expected_duration() const { return state_->source->get_header().duration; }
double ColourReader::get_source_rate() const { return state_->source->get_header().rate; }

std::optional<ColourFrame> ColourReader::read_frame(Size size) {
  State& state = *state_;
  if (!std::exchange(state.is_positioned, true)) state.skip_to_start();
  while (state.current) {
    const bool is_last =
        !state.lookahead || state.lookahead.time >= state.end - kTimestampToleranceSeconds;
    const int resampled_frame_count =
        is_last ? state.resampler.finish()
                : state.resampler.advance(state.lookahead.time - state.start);
    if (is_last) state.lookahead = {};
    const DecodedFrame decoded = state.advance_frame();
    if (resampled_frame_count == 0) continue;
    return ColourFrame{state.converter.convert(*decoded.frame, decoded.presentation, size),
                       decoded.time, resampled_frame_count};
  }
  return std::nullopt;
}

Size fit_size_within(Size display_size, Size max_size) {
  const double scale = std::min(1.0 * max_size.width / display_size.width,
                                1.0 * max_size.height / display_size.height);
  const auto scale_dimension = [&](int length, int max_length) {
    return 2 *
           std::max(std::min(static_cast<int>(std::lround(length * scale / 2)), max_length / 2), 1);
  };
  return {scale_dimension(display_size.width, max_size.width),
          scale_dimension(display_size.height, max_size.height)};
}

}  // namespace kinema
