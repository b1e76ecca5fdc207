#include "extraction/table_builder.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "extraction/sliding_windows.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

enum StatusSum { kMovingTubeSum, kThumbnailSum, kContrastSum, kStatusSumCount };

/// Renders the frame that ends `step`, and adds its contrast to `status_sums`.
Matrix render_step_thumbnail(const DecodedChunk& chunk, const PooledStep& step,
                             std::span<float> status_sums) {
  const auto frame = std::ranges::lower_bound(chunk.frames.begin(), chunk.frames.end() - 1,
                                              step.last_frame_index, {}, &Frame::index);
  const Image image = render_region(frame->luma_frame, chunk.region, kThumbnailSize);
  Matrix thumbnail(MatrixView{image.row(0), kThumbnailSize.height, kThumbnailSize.width,
                              static_cast<std::size_t>(image.stride())});
  std::vector<float> column_sums(thumbnail.cols());
  for (std::size_t row = 0; row < thumbnail.rows(); ++row)
    simd::add_elements(thumbnail.row(row), column_sums);
  const float mean = std::reduce(column_sums.begin(), column_sums.end()) / kThumbnailSize.area();
  std::vector<float> deviations(thumbnail.data(), thumbnail.data() + kThumbnailSize.area());
  for (float& value : deviations) value -= mean;
  ++status_sums[kThumbnailSum];
  status_sums[kContrastSum] +=
      simd::normalise_l2(deviations, 1) / std::sqrt(static_cast<float>(kThumbnailSize.area()));
  // Dividing by the mean cancels exposure changes.
  const float gain = 1 / (2 * std::max(mean, 0.0F) + 1.0F / 255);
  for (float& value : thumbnail.values()) value *= gain;
  return thumbnail;
}

}  // namespace

TableBuilder::TableBuilder(const TableEncoder& encoder, std::size_t min_block_rows,
                           TableBlockCallback on_block)
    : encoder_(encoder),
      min_block_rows_(static_cast<TimeStepIndex>(min_block_rows)),
      on_block_(std::move(on_block)),
      sums_(make_empty_sums()),
      source_states_(encoder.sources().size()) {}

std::vector<StepSums> TableBuilder::make_empty_sums() const {
  std::vector<StepSums> sums;
  for (const auto& [name, source] : encoder_.sources()) sums.emplace_back(source->get_sums_size());
  sums.emplace_back(kStatusSumCount);
  return sums;
}

FeatureBlock TableBuilder::describe_chunk(const AnalysedChunk& chunk) const {
  return compute_quantised_features(encoder_.recipe().stages().features, chunk.tubes.front());
}

OrderedContinuation TableBuilder::add(const AnalysedChunk& chunk, FeatureBlock descriptors) {
  FrameRun run = chunk.decoded.run;
  // The time before the first frame has no rows.
  if (const TimeStepIndex empty_count =
          encoder_.grid().find_tube_step(chunk.decoded.first_frame_time - run.start);
      empty_count > 0) {
    run.gap_start = run.start += encoder_.grid().get_start_time(empty_count);
  }
  SourceChunk input{{run.start, encoder_.grid()}, std::move(descriptors), chunk.steps};
  std::vector<StepSums> sums = make_empty_sums();
  for (const auto& step : chunk.steps) {
    const TimeStepIndex index = input.clock.find_step(*step);
    if (!input.thumbnails.contains(index))
      input.thumbnails[index] =
          render_step_thumbnail(chunk.decoded, *step, sums.back().get_step(index));
  }
  for (const std::vector<DescriptorLocation>& locations : input.descriptors.locations) {
    for (const DescriptorLocation& location : locations) {
      if (location.is_moving != 0)
        ++sums.back().get_step(input.clock.find_step(location.time))[kMovingTubeSum];
    }
  }
  for (std::size_t source = 0; source < encoder_.sources().size(); ++source)
    encoder_.sources()[source].second->accumulate(input, sums[source]);
  // A row needs the complete sums of the step after it.
  const TimeStepIndex settled_count =
      run.is_complete
          ? count_time_steps(run.end - run.start, encoder_.grid())
          : input.clock.find_step(std::min(input.descriptors.watermark_seconds, run.end)) - 1;
  return
      [this, sums = std::move(sums), change_map = chunk.change_map, run, settled_count]() mutable {
        sketch_.add(change_map);
        add_sums(std::move(sums), run, settled_count);
      };
}

void TableBuilder::add_sums(std::vector<StepSums> chunk_sums, FrameRun run,
                            TimeStepIndex settled_count) {
  for (std::size_t source = 0; source < sums_.size(); ++source)
    sums_[source].merge(std::move(chunk_sums[source]));
  if (!gap_start_) gap_start_ = run.gap_start;
  if (!run.is_complete && settled_count - next_index_ < min_block_rows_) return;

  const TimeStepIndex end_index = std::max(settled_count, next_index_);
  std::vector<Matrix> values;
  for (std::size_t source = 0; source < source_states_.size(); ++source) {
    values.push_back(encoder_.sources()[source].second->compute_rows(
        sums_[source].extract_with_margin(next_index_, end_index), source_states_[source]));
  }
  run.gap_start = next_index_ == 0 ? *gap_start_ : run.start;
  on_block_({run, encoder_.layout().pack_rows(extract_statuses(end_index), values),
             run.is_complete ? sketch_.finish(run.end) : MotionSketch()});
  next_index_ = end_index;
  if (!run.is_complete) return;
  sums_ = make_empty_sums();
  for (std::vector<float>& state : source_states_) state.clear();
  next_index_ = 0;
  gap_start_.reset();
}

std::vector<StepStatus> TableBuilder::extract_statuses(TimeStepIndex end_index) {
  // A standard deviation of under one grey level, which even a very dark scene exceeds.
  constexpr float kMinContrast = 0.6F / 255;
  const Matrix sums = sums_.back().extract_with_margin(next_index_, end_index);
  std::vector<StepStatus> statuses;
  for (std::size_t row = 1; row + 1 < sums.rows(); ++row) {
    if (sums(row, kThumbnailSum) > 0)
      is_blank_ = sums(row, kContrastSum) < kMinContrast * sums(row, kThumbnailSum);
    statuses.push_back({static_cast<std::uint16_t>(std::min(sums(row, kMovingTubeSum), 65535.0F)),
                        static_cast<std::uint16_t>(is_blank_)});
  }
  return statuses;
}

}  // namespace kinema
