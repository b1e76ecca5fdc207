#include "api/first_pass.h"

#include "core/random.h"
#include "core/threads.h"
#include "jobs/clip_intervals.h"

namespace kinema {
namespace {

/// Returns the maximum sample size of each clip.
std::vector<std::size_t> compute_sample_capacities(std::size_t clip_count,
                                                   std::span<const Fold> folds,
                                                   std::size_t sample_size, std::uint64_t seed) {
  // At least twice each clip's quota, since folds change if clips turn out to be invalid.
  std::vector<std::size_t> capacities(clip_count, 2 * (sample_size / clip_count + 1));
  for (const Fold& fold : folds) {
    for (const std::size_t clip : fold.train)
      capacities[clip] = std::max(capacities[clip], sample_size / fold.train.size() + 1);
  }
  // With far more clips than sample rows, only a subset is sampled, to bound memory.
  constexpr std::size_t kMaxSampledClips = 100'000;
  const std::size_t sampling_period = clip_count / std::max(sample_size, kMaxSampledClips) + 1;
  for (std::size_t clip = 0; clip < clip_count; ++clip) {
    if (hash_with_seed(seed, clip) % sampling_period != 0) capacities[clip] = 0;
  }
  return capacities;
}

}  // namespace

FirstPass run_first_pass(RecordingSet& set, const JobContext& context,
                         std::span<const Fold> folds) {
  const Recipe::Stages& recipe = context.recipe.stages();
  const std::vector<std::size_t> capacities = compute_sample_capacities(
      set.data.clips.size(), folds, recipe.encoder.sample_size, context.options.seed);
  FirstPass first_pass;
  std::vector<DescriptorSample> samples(capacities.size());
  for (const Recording& recording : set.recordings) {
    context.store.pin_video(make_video_source(recording));
    first_pass.tube_counts.try_emplace(
        recording.video.path);  // Jobs fill the entries concurrently.
  }
  const auto make_job = [&](const Recording& recording) {
    SamplingJob job{make_video_source(recording), {}, {}};
    for (const Segment& segment : recording.segments) {
      job.intervals.push_back(compute_clip_interval(segment, recipe));
      job.sample_capacities.push_back(capacities[segment.clip_index]);
    }
    return job;
  };
  const auto on_result = [&](Recording& recording, JobResult result) {
    auto& sampled = std::get<SamplingJobResult>(result);
    for (std::size_t index = 0; const Segment& segment : recording.segments)
      samples[segment.clip_index] = std::move(sampled.samples[index++]);
    first_pass.tube_counts.at(recording.video.path) = std::move(sampled.tube_counts);
    // A sweep reads a recording with several recipes, but its folds must not change.
    if (!recording.sketch) recording.sketch = std::move(sampled.sketch);
    recording.gaps = std::move(sampled.gaps);
    recording.duration = sampled.duration;
    return sampled.duration;
  };
  for (const std::size_t clip :
       filter_recordings("Reading videos", set, context, make_job, on_result))
    first_pass.samples.push_back(std::move(samples[clip]));
  return first_pass;
}

Encoding fit_encoding(std::span<const Recording> recordings, const FirstPass& first_pass,
                      const JobContext& context) {
  const Recipe::Stages& recipe = context.recipe.stages();
  const std::vector<Segment> segments = list_segments(recordings);
  const auto draw_sample = [&](std::size_t channel_index) {
    const Channel& channel = recipe.features.channels[channel_index];
    Matrix rows(0, channel.size());
    for (const Segment& segment : segments) {
      first_pass.samples[segment.clip_index].draw(
          channel_index, recipe.encoder.sample_size / segments.size() + 1, rows);
    }
    for (std::size_t row = 1; recipe.mirroring != Mirroring::kOff && row < rows.rows(); row += 2) {
      std::ranges::copy(apply_mirror(channel.mirror(), rows.view().slice_rows(row, 1)).values(),
                        &rows(row, 0));
    }
    return rows;
  };
  const RunOptions& options = context.options;
  return run_in_thread_arena(options, [&] {
    return Encoding{context.recipe,
                    SignatureEncoder::fit(recipe, draw_sample, options.seed, *options.observer),
                    VectorChannel::fit(std::vector<Clip>(segments.begin(), segments.end()),
                                       recipe.features.channels.size())};
  });
}

}  // namespace kinema
