#include "api/table_sampling.h"

#include <algorithm>
#include <array>

#include "core/random.h"
#include "core/threads.h"
#include "dataset/intervals.h"

namespace kinema {
namespace {

constexpr double kSampleSeconds = 240;
constexpr double kSampleClipSeconds = 4;

/// A video, and the intervals of it that may be sampled.
struct SampledVideo {
  VideoSource video;
  Intervals intervals;
};

double sum_seconds(std::span<const SampledVideo> videos) {
  double seconds = 0;
  for (const SampledVideo& video : videos) {
    for (const ClipInterval& interval : video.intervals) seconds += interval.end - interval.start;
  }
  return seconds;
}

/// Takes the videos with the smallest hashes, so that adding one to a large set rarely changes the
/// sample, which would invalidate every cached table.
std::vector<SampledVideo> choose_videos(std::span<const Recording> recordings,
                                        const Dataset& held_out, std::uint64_t seed) {
  constexpr std::size_t kMinVideoCount = 8;
  std::map<std::uint64_t, const Recording*> by_hash;
  for (const Recording& recording : recordings)
    by_hash.emplace(hash_with_seed(seed, recording.content_hash->low), &recording);
  std::vector<SampledVideo> videos;
  for (const auto& [hash, recording] : by_hash) {
    Intervals excluded;
    for (const std::vector<Clip>* clips : {&held_out.clips, &held_out.recordings}) {
      for (const Clip& clip : *clips) {
        if (clip.path == recording->video.path)
          excluded.push_back(clip.interval.value_or(kFullVideoInterval));
      }
    }
    const double duration = recording->duration > 0 ? recording->duration : kSampleSeconds;
    videos.push_back({make_video_source(*recording),
                      subtract_intervals({0, duration}, merge_intervals(std::move(excluded)))});
    if (videos.size() >= kMinVideoCount && sum_seconds(videos) >= kSampleSeconds) break;
  }
  return videos;
}

/// Returns, for each video, a clip in every `spacing` seconds, at the fraction `phase` of them.
std::vector<std::vector<TimeInterval>> list_sample_intervals(std::span<const SampledVideo> videos,
                                                             double spacing, double phase) {
  std::vector<std::vector<TimeInterval>> clips;
  double offset = phase * (spacing - kSampleClipSeconds);
  for (const SampledVideo& video : videos) {
    std::vector<TimeInterval>& video_clips = clips.emplace_back();
    for (const auto [start, end, clamp] : video.intervals) {
      // Seeking costs more than it saves between clips that are so close.
      if (spacing < 1.5 * kSampleClipSeconds) {
        video_clips.push_back({start, end});
        continue;
      }
      for (; start + offset < end; offset += spacing) {
        const double clip_end = std::min(start + offset + kSampleClipSeconds, end);
        video_clips.push_back({std::max<double>(clip_end - kSampleClipSeconds, start), clip_end});
      }
      offset -= end - start;
    }
  }
  return clips;
}

bool has_motion(const SampleClip& clip, const FeatureOptions& features) {
  return std::ranges::any_of(clip.blocks, [&](const PackedBlock& block) {
    return std::ranges::any_of(unpack_block(features, block).locations, [](const auto& locations) {
      return std::ranges::any_of(locations, &DescriptorLocation::is_moving);
    });
  });
}

/// Where few clips have motion, further rounds look for more of those.
std::vector<SampleClip> collect_sample(std::span<const SampledVideo> videos,
                                       const JobContext& context, bool& has_failure) {
  constexpr std::array kPhases = {0.5, 0.0, 0.25, 0.75, 0.125, 0.375, 0.625, 0.875};
  const double spacing = kSampleClipSeconds * sum_seconds(videos) / kSampleSeconds;
  std::vector<SampleClip> sample;
  int moving_count = 0;
  for (std::size_t round = 0; round < kPhases.size(); ++round) {
    const auto intervals = list_sample_intervals(videos, spacing, kPhases[round]);
    std::vector<JobResult> results(videos.size());
    run_jobs(
        "Sampling videos", context, videos.size(),
        [&](std::size_t index) {
          return ClipSamplingJob{videos[index].video, intervals[index]};
        },
        [&](std::size_t index, JobResult result) { results[index] = std::move(result); });
    for (JobResult& result : results) {
      auto* sampled = std::get_if<ClipSamplingJobResult>(&result);
      has_failure |= sampled == nullptr;
      if (sampled == nullptr) continue;
      for (SampleClip& clip : sampled->clips) {
        const bool is_moving = has_motion(clip, context.recipe.stages().features);
        moving_count += is_moving ? 1 : 0;
        if (is_moving || round == 0) sample.push_back(std::move(clip));
      }
    }
    if (moving_count * kSampleClipSeconds >= kSampleSeconds / 2 ||
        spacing < 2 * (round + 1) * kSampleClipSeconds)
      break;
  }
  if (moving_count == 0 && !has_failure &&
      context.recipe.stages().scan_model == ScanModel::kAutomatic)
    context.options.observer->warn(
        "nothing moves in the sampled video, so only appearance is learned");
  return sample;
}

DescriptorCache::Key make_encoder_key(std::span<const SampledVideo> videos,
                                      const JobContext& context) {
  const Recipe::Stages& recipe = context.recipe.stages();
  std::string text = fmt::format("sources {} {}\n{}{}", kFeatureVersion, context.options.seed,
                                 recipe.features_toml, recipe.sources_toml);
  for (const auto& [video, intervals] : videos) {
    text += fmt::format("\n{} {}", video.content_hash->to_hex(),
                        make_decoding_key(video, context.options.video));
    for (const ClipInterval& interval : intervals)
      text += fmt::format(" {}-{}", interval.start, interval.end);
  }
  return {hash_text(text), hash_text(text)};
}

}  // namespace

std::shared_ptr<const TableEncoder> fit_table_encoder(std::span<const Recording> recordings,
                                                      const Dataset& held_out,
                                                      const JobContext& context) {
  const std::vector<SampledVideo> videos =
      choose_videos(recordings, held_out, context.options.seed);
  const DescriptorCache::Key key = make_encoder_key(videos, context);
  if (const DescriptorCache::Reader read_record = context.store.cache().read(key)) {
    const Bytes bytes = read_record().value_or(Bytes());
    return std::make_shared<TableEncoder>(TableEncoder::from_bytes(
        context.recipe, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  }
  bool has_failure = false;
  const std::vector<SampleClip> sample = collect_sample(videos, context, has_failure);
  context.options.observer->begin("Learning codebooks", 1);
  auto encoder = run_in_thread_arena(context.options, [&] {
    return std::make_shared<TableEncoder>(
        TableEncoder::fit(context.recipe, sample, context.options.seed));
  });
  context.options.observer->advance(1, 0);
  if (has_failure) return encoder;  // The next run may be able to read the video.
  const std::string serialised = encoder->to_bytes();
  DescriptorCache::Writer writer(context.store.cache(), key);
  writer.append({as_byte_span(serialised).begin(), as_byte_span(serialised).end()});
  writer.commit();
  return encoder;
}

}  // namespace kinema
