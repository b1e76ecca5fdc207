#include "study/detectors/videos.h"

#include "core/item_list.h"
#include "core/threads.h"
#include "core/throw_error.h"
#include "kinema/batch_error.h"

namespace kinema::detectors {
namespace {

RunOptions apply_image_rate(const StudyVideo& video, RunOptions options) {
  options.video = options.video.apply_image_rate(video.image_rate);
  return options;
}

}  // namespace

std::vector<StudyVideo> list_unique_videos(const Dataset& data) {
  std::vector<StudyVideo> videos;
  for (const Clip& clip : data.clips) {
    if (clip.frames)
      throw_error(ErrorCode::kInvalidArgument,
                  "{}: is an in-memory clip, but a detector study requires video files", clip.name);
    if (videos.empty() || videos.back().path != clip.path)
      videos.push_back({clip.path, clip.name, clip.image_rate});
    videos.back().labels.insert(clip.labels.begin(), clip.labels.end());
  }
  return videos;
}

StudyVideoSet::StudyVideoSet(const Dataset& data, const RunOptions& options, Findings& findings)
    : StudyVideoSet(list_unique_videos(data), options, findings) {}

StudyVideoSet::StudyVideoSet(std::vector<StudyVideo> input_videos, RunOptions options,
                             Findings& findings)
    : videos_(std::move(input_videos)), options_(std::move(options)), findings_(findings) {
  filter_videos("Checking videos", [&](std::size_t index) {
    StudyVideo& video = videos_[index];
    video.info =
        inspect_video(video.path, apply_image_rate(video, options_).video, *options_.observer);
  });
}

ScoreAccumulator StudyVideoSet::compute_scores(
    std::string_view task,
    const std::function<ScoreAccumulator(const StudyVideo&, const RunOptions&)>& score_video) {
  RunOptions silent_options = options_;
  silent_options.observer = &Observer::get_null_observer();
  std::vector<ScoreAccumulator> scores_by_video(videos_.size());
  filter_videos(task, [&](std::size_t index) {
    scores_by_video[index] =
        score_video(videos_[index], apply_image_rate(videos_[index], silent_options));
  });
  ScoreAccumulator merged;
  for (const ScoreAccumulator& scores : scores_by_video) merged.merge(scores);
  return merged;
}

void StudyVideoSet::filter_videos(std::string_view task,
                                  const std::function<void(std::size_t)>& process_video) {
  std::vector<std::optional<Error>> errors(videos_.size());
  std::vector<std::string> skip_reasons(videos_.size());
  options_.observer->begin(task, videos_.size());
  run_in_thread_arena(options_, [&] {
    parallel_for_each_index(videos_.size(), [&](std::size_t index) {
      try {
        process_video(index);
      } catch (const UnsuitableVideoError& unsuitable) {
        skip_reasons[index] = unsuitable.what();
      } catch (const Error& error) {
        errors[index] = error;
      }
      options_.observer->advance(1, videos_[index].info.frame_count);
    });
  });

  std::vector<StudyVideo> usable_videos;
  std::vector<std::string> reasons;
  for (std::size_t index = 0; index < videos_.size(); ++index) {
    const std::string reason = errors[index] ? errors[index]->what() : skip_reasons[index];
    if (reason.empty()) {
      usable_videos.push_back(std::move(videos_[index]));
      continue;
    }
    findings_.skipped.push_back({videos_[index].name, reason});
    reasons.push_back(!errors[index] ? videos_[index].name + ": " + reason : reason);
  }
  videos_ = std::move(usable_videos);
  constexpr std::size_t kMaxListedReasons = 10;
  if (videos_.empty())
    throw_error(ErrorCode::kInvalidDataset, "no clip can be used:{}",
                format_item_list(reasons, kMaxListedReasons));
  if (std::vector<Error> list = list_distinct_errors(errors); !list.empty() && !options_.skip_bad)
    throw BatchError(ErrorCode::kInvalidVideo, "some clips cannot be used", list, "skip_bad");
}

std::string describe_dataset_usage(const Dataset& data, const StudyVideoSet& video_set) {
  const bool has_intervals =
      std::ranges::any_of(data.clips, [](const Clip& clip) { return clip.interval.has_value(); });
  return fmt::format("Read {}, and used {} of its {} videos{}.", data.description,
                     video_set.videos().size(), list_unique_videos(data).size(),
                     has_intervals ? ", each whole, whatever its intervals" : "");
}

}  // namespace kinema::detectors
