// A cache entry has a record per TableBlock: a RecordHeader, then its rows.
#include "extraction/table_store.h"

#include <array>
#include <cstring>
#include <deque>

#include "core/throw_error.h"

namespace kinema {
namespace {

/// It has no padding, so that a record has no indeterminate bytes.
struct RecordHeader {
  double start;
  double end;
  double gap_start;
  double sketch_tolerance;
  std::array<std::int8_t, kMotionSketchSize> sketch_values;
  std::int32_t has_sketch;
  std::int32_t is_complete;
};

DescriptorCache::Record serialise_table_block(const TableBlock& block) {
  RecordHeader header{block.run.start,
                      block.run.end,
                      block.run.gap_start,
                      block.sketch.tolerance,
                      {},
                      block.sketch.values.empty() ? 0 : 1,
                      block.run.is_complete ? 1 : 0};
  std::ranges::copy(block.sketch.values, header.sketch_values.begin());
  DescriptorCache::Record record(sizeof header + block.rows.size());
  std::memcpy(record.data(), &header, sizeof header);
  std::ranges::copy(std::as_bytes(std::span(block.rows)), record.begin() + sizeof header);
  return record;
}

TableBlock parse_table_block(Bytes record, const TableLayout& layout) {
  RecordHeader header{};
  if (record.size() < sizeof header || (record.size() - sizeof header) % layout.row_bytes() != 0)
    throw Error(ErrorCode::kIo, "a cached feature table is malformed", "cache");
  std::memcpy(&header, record.data(), sizeof header);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(record.data());
  TableBlock block{{header.start, header.end, header.gap_start, header.is_complete != 0},
                   {bytes + sizeof header, bytes + record.size()}};
  if (header.has_sketch != 0)
    block.sketch = {{header.sketch_values.begin(), header.sketch_values.end()},
                    header.end,
                    header.sketch_tolerance};
  return block;
}

DescriptorCache::Key make_table_key(const TableEncoder& encoder, const VideoSource& video,
                                    const VideoOptions& options) {
  return {encoder.hash(),
          hash_text(fmt::format("table {} {} {} {}", kFeatureVersion, encoder.hash().to_hex(),
                                video.content_hash->to_hex(), make_decoding_key(video, options)))};
}

}  // namespace

void read_feature_table(const TableEncoder& encoder, VideoSource video, DescriptorCache& cache,
                        const RunOptions& options, const TableBlockCallback& on_block,
                        PrefetchedEncoders prefetched) {
  // Enough rows to use the weights of the projections many times for each pass through memory.
  constexpr std::size_t kBlockRowCount = 24;
  if (options.cache && !video.content_hash) video.content_hash = hash_content(video);
  // Deques, because callbacks and continuations refer to their elements.
  std::deque<DescriptorCache::Writer> writers;
  std::deque<TableBuilder> builders;
  if (video.content_hash) {
    const DescriptorCache::Key key = make_table_key(encoder, video, options.video);
    if (const DescriptorCache::Reader read_record = cache.read(key)) {
      while (const std::optional<Bytes> record = read_record())
        on_block(parse_table_block(*record, encoder.layout()));
      options.observer->advance(1, 0);
      return;
    }
    writers.emplace_back(cache, key);
  }
  builders.emplace_back(encoder, kBlockRowCount, [&](const TableBlock& block) {
    if (!writers.empty()) writers.front().append(serialise_table_block(block));
    on_block(block);
  });
  for (const auto& other : video.content_hash ? prefetched : PrefetchedEncoders()) {
    auto& writer = writers.emplace_back(cache, make_table_key(*other, video, options.video));
    builders.emplace_back(*other, kBlockRowCount, [&writer](const TableBlock& block) {
      writer.append(serialise_table_block(block));
    });
  }
  const auto add_chunk = [&](const AnalysedChunk& chunk) -> OrderedContinuation {
    const FeatureBlock descriptors = builders.front().describe_chunk(chunk);
    std::vector<OrderedContinuation> continuations;
    continuations.reserve(builders.size());
    for (TableBuilder& builder : builders) continuations.push_back(builder.add(chunk, descriptors));
    return [continuations = std::move(continuations)] {
      for (const OrderedContinuation& continuation : continuations) continuation();
    };
  };
  const VideoChangeCheck change_check(video);
  const Recipe::Stages& recipe = encoder.recipe().stages();
  FrameChunkReader frames(video, recipe, options, video.decoder_threads);
  FrameLoop({.pooling = &recipe.features, .keep_frames = true, .compute_change_maps = true},
            add_chunk)
      .read_all(frames, *options.observer);
  change_check.check_unchanged();
  for (DescriptorCache::Writer& writer : writers) writer.commit();
}

PartialTable read_table_slices(const TableEncoder& encoder, const VideoSource& video,
                               std::span<const TimeInterval> intervals, DescriptorCache& cache,
                               const RunOptions& options, PrefetchedEncoders prefetched) {
  const double step_seconds = encoder.grid().step_seconds;
  const double margin = (kMaxContextRadius + 1) * step_seconds;
  PartialTable table;
  TimeStepIndex step_index = 0;
  bool is_slice_open = false;
  const auto add_block = [&](const TableBlock& block) {
    if (const auto gap = block.run.find_preceding_gap()) table.gaps.push_back(*gap);
    for (std::size_t row = 0; row < encoder.layout().count_rows(block.rows); ++row) {
      const double start = block.run.start + encoder.grid().get_start_time(step_index++);
      while (!intervals.empty() && intervals.front().end + margin < start)
        intervals = intervals.subspan(1);
      const bool was_slice_open = std::exchange(
          is_slice_open, !intervals.empty() && intervals.front().start - margin <= start);
      if (!is_slice_open) continue;
      if (!was_slice_open) table.slices.push_back({start, start, {}});
      const PackedRowsView packed = encoder.layout().slice_rows(block.rows, row, 1);
      table.slices.back().rows.insert(table.slices.back().rows.end(), packed.begin(), packed.end());
      table.slices.back().end = start + step_seconds;
    }
    table.duration = block.run.end;
    if (!block.run.is_complete) return;
    if (std::exchange(is_slice_open, false)) table.slices.back().end = block.run.end;
    table.sketch = block.sketch;
    step_index = 0;
  };
  read_feature_table(encoder, video, cache, options, add_block, prefetched);
  return table;
}

std::vector<SampleClip> read_sample_clips(const Recipe::Stages& recipe, const VideoSource& video,
                                          std::span<const TimeInterval> intervals,
                                          const RunOptions& options) {
  RunOptions silent_options = options;
  silent_options.observer = &Observer::get_null_observer();
  const VideoChangeCheck change_check(video);
  std::vector<SampleClip> clips;
  for (const TimeInterval interval : intervals) {
    SampleClip clip{interval.start, {}};
    const auto add_block = [&](const TubeBlock& tubes) -> OrderedContinuation {
      return [&, block = pack_block(compute_features(recipe.features, tubes))] {
        clip.blocks.push_back(block);
      };
    };
    try {
      FrameChunkReader frames(video, recipe, silent_options, 1, {}, interval);
      stream_tubes(frames, recipe.features, *silent_options.observer, add_block);
    } catch (const Error& error) {
      // The header may promise more than there is. Real damage is reported when the table is made.
      if (error.code() == ErrorCode::kIo) throw;
    }
    clips.push_back(std::move(clip));
    options.observer->advance(1.0 / intervals.size(), 0);
  }
  change_check.check_unchanged();
  return clips;
}

}  // namespace kinema
