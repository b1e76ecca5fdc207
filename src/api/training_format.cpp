#include "api/training_format.h"

#include <fmt/format.h>

#include <algorithm>

#include "extraction/frame_chunks.h"

namespace kinema {

Recipe resolve_native_format(const Recipe& recipe, std::span<const Recording> recordings,
                             const VideoOptions& options) {
  const auto find_median = [&](auto get_value) {
    std::vector<double> values;
    for (const Recording& recording : recordings) values.push_back(get_value(recording));
    std::ranges::sort(values);
    return values[(values.size() - 1) / 2];
  };
  std::vector<std::string> assignments;
  if (recipe.stages().format.area == 0) {
    const double area = find_median([&](const Recording& recording) {
      const auto roi = resolve_roi(options, recording.frame_size, recording.video.path.string());
      return roi ? roi->width * roi->height : recording.frame_size.area();
    });
    assignments.push_back(fmt::format(
        "video.area={}",
        std::clamp(static_cast<int>(area), WorkingFormat::kMinArea, WorkingFormat::kMaxArea)));
  }
  if (recipe.stages().format.rate == 0) {
    const double rate = find_median([&](const Recording& recording) {
      return recording.frame_rate > 0 ? recording.frame_rate : options.default_fps;
    });
    assignments.push_back(fmt::format(
        "video.rate={}", std::clamp(rate, WorkingFormat::kMinRate, WorkingFormat::kMaxRate)));
  }
  return assignments.empty() ? recipe : Recipe::parse(recipe.to_toml(), recipe.name(), assignments);
}

VideoOptions make_stored_video_options(std::span<const Recording> recordings,
                                       const VideoOptions& options) {
  const Recording& first = recordings.front();
  bool has_one_size = true;
  bool has_one_image_rate = true;
  bool has_files = false;
  for (const Recording& recording : recordings) {
    const VideoInput& video = recording.video;
    has_one_size &= recording.frame_size == first.frame_size;
    has_one_image_rate &= video.image_rate == first.video.image_rate;
    has_files |= !video.frames && !video.image_rate && !is_directory(video.path);
  }
  VideoOptions stored{.fps = has_files ? options.fps : std::nullopt,
                      .default_fps = options.fps.value_or(options.default_fps)};
  if (has_one_image_rate && first.video.image_rate) stored.default_fps = *first.video.image_rate;
  if (options.roi) {
    stored.roi = resolve_roi(options, first.frame_size, first.video.path.string());
    stored.roi_frame_width =
        has_one_size || options.roi_frame_width > 0 ? first.frame_size.width : 0;
    stored.roi_frame_height = stored.roi_frame_width > 0 ? first.frame_size.height : 0;
  }
  return stored;
}

}  // namespace kinema
