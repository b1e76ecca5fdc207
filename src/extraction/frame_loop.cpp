#include "extraction/frame_loop.h"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <utility>

namespace kinema {

std::size_t get_max_blocks_in_flight() {
  const auto thread_count = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  return std::min<std::size_t>(2 * thread_count, 12);  // Above 12, the decoder is the bottleneck.
}

void FrameLoop::pool_chunk(AnalysedChunk& chunk) const {
  FrameChunk frame_chunk = chunk.decoded.render();
  if (options_.compute_change_maps) chunk.change_map = chunk.decoded.compute_change_map();
  if (!options_.keep_frames) chunk.decoded.frames.clear();
  if (options_.modify_chunk) options_.modify_chunk(frame_chunk);
  chunk.steps = make_shared_steps(pool_steps(*options_.pooling, std::move(frame_chunk)));
}

std::deque<TubeFinder>& FrameLoop::get_finders(std::size_t run_offset) {
  if (run_offset == finders_.size()) {
    finders_.emplace_back();
    for (const FeatureOptions* features : options_.samplers)
      finders_.back().emplace_back(*features);
  }
  return finders_[run_offset];
}

void FrameLoop::find_tubes(AnalysedChunk& chunk) {
  for (TubeFinder& finder : get_finders(0))
    chunk.tubes.push_back(finder.process_steps(chunk.steps, chunk.decoded.run.is_complete));
  if (chunk.decoded.run.is_complete) finders_.pop_front();
}

void FrameLoop::push(DecodedChunk chunk) {
  AnalysedChunk analysed{std::move(chunk)};
  pool_chunk(analysed);
  find_tubes(analysed);
  consumer_(analysed)();
}

// NOLINTNEXTLINE(misc-no-recursion): the inner loop has no samplers, so it has no first pass
void FrameLoop::run_first_pass(const FrameChunkReader& video) {
  if (std::ranges::none_of(options_.samplers, &FeatureOptions::has_first_pass)) return;
  std::size_t run_index = 0;
  const auto collect_statistics = [&](const AnalysedChunk& chunk) -> OrderedContinuation {
    return [&, steps = chunk.steps, is_complete = chunk.decoded.run.is_complete] {
      std::deque<TubeFinder>& finders = get_finders(run_index);
      for (std::size_t index = 0; index < finders.size(); ++index) {
        if (!options_.samplers[index]->has_first_pass()) continue;
        for (const auto& step : steps) finders[index].collect_statistics(*step);
      }
      run_index += is_complete ? 1 : 0;
    };
  };
  FrameChunkReader reopened = video.reopen();
  FrameLoop({options_.pooling, {}}, collect_statistics).read_all(reopened);
}

// NOLINTNEXTLINE(misc-no-recursion): see run_first_pass
double FrameLoop::read_all(FrameChunkReader& video, Observer& observer) {
  run_first_pass(video);
  using Token = std::unique_ptr<AnalysedChunk>;
  const double expected_duration = video.get_expected_duration();
  double duration = 0;
  double done_fraction = 0;
  std::int64_t done_frame_count = 0;
  const auto decode = [&](tbb::flow_control& control) -> Token {
    std::optional<DecodedChunk> chunk = video.read_chunk();
    if (!chunk) {
      observer.advance(1 - done_fraction, 0);
      control.stop();
      return nullptr;
    }
    duration = chunk->run.end;
    const double fraction = expected_duration > 0 ? std::min(duration / expected_duration, 1.0) : 0;
    const std::int64_t frame_count = chunk->frames.back().index + 1;
    observer.advance(fraction - done_fraction, frame_count - done_frame_count);
    done_fraction = fraction;
    done_frame_count = frame_count;
    return std::make_unique<AnalysedChunk>(AnalysedChunk{std::move(*chunk)});
  };
  const auto make_stage = [this](tbb::filter_mode mode, auto stage) {
    return tbb::make_filter<Token, Token>(mode, [this, stage](Token chunk) {
      (this->*stage)(*chunk);
      return chunk;
    });
  };
  // A block of large frames uses hundreds of megabytes, so fewer of them run concurrently.
  constexpr int kMaxPixelsInFlight = 4'000'000;
  const std::size_t max_block_count =
      std::max(kMaxPixelsInFlight / std::max(video.get_working_area(), 1), 2);
  constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
  constexpr auto kParallel = tbb::filter_mode::parallel;
  tbb::parallel_pipeline(
      std::min(get_max_blocks_in_flight(), max_block_count),
      tbb::make_filter<void, Token>(kInOrder, decode) &
          make_stage(kParallel, &FrameLoop::pool_chunk) &
          make_stage(kInOrder, &FrameLoop::find_tubes) &
          tbb::make_filter<Token, OrderedContinuation>(
              kParallel, [&](Token chunk) { return consumer_(*chunk); }) &
          tbb::make_filter<OrderedContinuation, void>(
              kInOrder, [](const OrderedContinuation& continuation) { continuation(); }));
  return duration;
}

double stream_tubes(FrameChunkReader& video, const FeatureOptions& features, Observer& observer,
                    const BlockProcessor<const TubeBlock&>& process_block) {
  const auto consume = [&](const AnalysedChunk& chunk) {
    return process_block(chunk.tubes.front());
  };
  return FrameLoop({&features}, consume).read_all(video, observer);
}

}  // namespace kinema
