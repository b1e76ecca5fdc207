#include "render/render_input.h"

namespace kinema::overlay {

FrameChunkReader RenderInput::open_frame_chunks(const Recipe::Stages& recipe) const {
  const double margin_seconds =
      recipe.scan_window_seconds +
      recipe.features.get_history_step_count() * recipe.get_step_seconds();
  RunOptions silent_options;
  silent_options.video = options.video;
  return {video,
          recipe,
          silent_options,
          1,
          {},
          {std::max(interval.start - margin_seconds, 0.0), interval.end + margin_seconds}};
}

double RenderInput::stream_features(
    std::string_view task_name, const Recipe::Stages& recipe,
    const BlockProcessor<const DescriptorBlock&>& process_block) const {
  FrameChunkReader chunks = open_frame_chunks(recipe);
  options.observer->begin(task_name, 1);
  FrameLoop loop({&recipe.features}, [&](const AnalysedChunk& chunk) {
    return process_block(
        compute_quantised_features(recipe.features, chunk.tubes.front(), chunk.decoded.run));
  });
  return loop.read_all(chunks, *options.observer);
}

AnalysisReader::AnalysisReader(const RenderInput& input, const Recipe::Stages& recipe,
                               bool find_tubes)
    : chunks_(input.open_frame_chunks(recipe)),
      loop_(
          {&recipe.features, std::vector(find_tubes ? 1 : 0, &recipe.features)},
          [this](const AnalysedChunk& chunk) { return [this, chunk] { latest_chunk_ = chunk; }; }) {
  loop_.run_first_pass(chunks_);
}

bool AnalysisReader::read_chunk() {
  std::optional<DecodedChunk> chunk = chunks_.read_chunk();
  if (!chunk) return false;
  loop_.push(std::move(*chunk));
  next_step_index_ = 0;
  return true;
}

std::shared_ptr<const PooledStep> AnalysisReader::read_step() {
  while (next_step_index_ == latest_chunk_.steps.size()) {
    if (!read_chunk()) return nullptr;
  }
  return latest_chunk_.steps[next_step_index_++];
}

std::optional<TubeBlock> AnalysisReader::read_tubes_until(double time) {
  if (watermark_seconds_ > time || !read_chunk()) return std::nullopt;
  TubeBlock block = std::move(latest_chunk_.tubes.front());
  if (block.history.end_index() > 0) watermark_seconds_ = block.history.front().start_seconds;
  return block;
}

}  // namespace kinema::overlay
