// The text that Wang's DenseTrack program prints. docs/reference/formats.md describes it.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

#include "core/threads.h"
#include "core/throw_error.h"
#include "extraction/frame_loop.h"
#include "features/track_statistics.h"
#include "kinema/extract.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

constexpr std::array<std::string_view, 5> kDenseTrackChannels = {"trajectory", "hog", "hof", "mbhx",
                                                                 "mbhy"};

/// Appends a tab and `number` in printf's %f format. A video yields tens of millions of numbers,
/// and integer formatting is many times faster.
void append_number(std::string& line, float number) {
  constexpr std::int64_t kMillion = 1'000'000;
  const std::int64_t millionths = std::llrint(std::abs(double{number}) * kMillion);
  char text[32] = {'\t', '-'};
  char* point = std::to_chars(text + (number < 0 ? 2 : 1), text + 24, millionths / kMillion).ptr;
  std::to_chars(point, point + 7, kMillion + millionths % kMillion);
  *point = '.';  // Overwrites the leading 1 of kMillion, which preserved the leading zeros.
  line.append(text, point + 7);
}

/// DenseTrack normalises each temporal cell separately, and lists spatial cells in column-major
/// order.
void append_descriptor(std::string& line, std::span<float> values, std::optional<CellGrid> grid) {
  if (!grid) {
    for (const float value : values) append_number(line, value);
    return;
  }
  const std::size_t slice_size = grid->side * grid->side * grid->channel_count;
  for (; !values.empty(); values = values.subspan(slice_size)) {
    simd::normalise_l2(values.first(slice_size), 0);
    for (int cell = 0; cell < grid->side * grid->side; ++cell) {
      const auto [x, y] = std::div(cell, grid->side);
      for (const float value :
           values.subspan((y * grid->side + x) * grid->channel_count, grid->channel_count)) {
        append_number(line, value);
      }
    }
  }
}

class TrackPrinter {
 public:
  TrackPrinter(const Recipe& recipe, const VideoInfo& video, FrameRange range)
      : features_(recipe.stages().features), video_(video), range_(range) {
    for (const std::string_view name : kDenseTrackChannels) {
      const auto found = std::ranges::find(features_.channels, name, &Channel::name);
      if (found == features_.channels.end() ||
          (!channels_.empty() && found->sampler_index() != get_sampler_index())) {
        throw_error(
            ErrorCode::kInvalidRecipe,
            "{}: the densetrack format needs the channels trajectory, hog, hof, mbhx and mbhy on "
            "one sampler, as the recipe dense-trajectories has them",
            recipe.name());
      }
      channels_.push_back(found - features_.channels.begin());
    }
  }

  std::size_t get_sampler_index() const {
    return features_.channels[channels_.front()].sampler_index();
  }

  std::string format_lines(const TubeBlock& block) const {
    FeatureBlock features_block = compute_features(features_, block);
    const std::vector<Tube>& tubes = block.tubes[get_sampler_index()];
    std::vector<std::size_t> rows(tubes.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::stable_sort(rows, {},
                             [&](std::size_t row) { return tubes[row].path.back().step_index; });
    std::size_t value_count = 10;
    for (const std::size_t index : channels_)
      value_count += features_.channels[index].value_count();
    std::string text;
    text.reserve(rows.size() * (10 * value_count));  // Reallocation would copy about 100 MB.
    for (const std::size_t row : rows) {
      append_track(text, block.history, tubes[row],
                   features_block.locations[get_sampler_index()][row]);
      for (const std::size_t index : channels_) {
        const Channel& channel = features_.channels[index];
        append_descriptor(text,
                          features_block.descriptors[index].row(row).first(channel.value_count()),
                          channel.get_cell_grid());
      }
      text += '\n';
    }
    return text;
  }

 private:
  void append_track(std::string& line, const StepHistory& history, const Tube& tube,
                    DescriptorLocation location) const {
    const PooledStep& last_step = history[tube.path.back().step_index];
    const TrackStatistics track = compute_track_statistics(history, tube);
    const auto source_scale = static_cast<float>(last_step.view.width * video_.width /
                                                 last_step.levels[tube.level].size.width);
    const auto scale = static_cast<float>(std::pow(features_.level_factor, -tube.level));
    const float middle_frame = last_step.last_frame_index - tube.path.size() / 2.0F - range_.first;
    const float frame_count = std::min(range_.last, video_.frame_count - 1) - range_.first + 1;
    line += std::to_string(last_step.last_frame_index);
    for (const float number :
         {location.frame_position.x * video_.width, location.frame_position.y * video_.height,
          track.deviation.x * source_scale, track.deviation.y * source_scale,
          track.length * source_scale, scale}) {
      append_number(line, number);
    }
    for (const float fraction :
         {location.frame_position.x, location.frame_position.y, middle_frame / frame_count}) {
      append_number(line, std::clamp(fraction, 0.0F, 0.999F));
    }
  }

  const FeatureOptions& features_;
  const VideoInfo& video_;
  FrameRange range_;
  std::vector<std::size_t> channels_;  // In the order of kDenseTrackChannels.
};

/// Each line contains a time as a fraction of the frame count, which requires decoding.
VideoInfo measure_video_until(std::int64_t last_frame_index, const std::filesystem::path& video,
                              const VideoOptions& options) {
  VideoReader reader(video, {options});
  VideoInfo info;
  info.width = reader.get_display_size().width;
  info.height = reader.get_display_size().height;
  while (info.frame_count <= last_frame_index && reader.read_frame()) ++info.frame_count;
  return info;
}

}  // namespace

Recipe load_densetrack_recipe(const std::string& name_or_file,
                              std::vector<std::string> assignments) {
  assignments.insert(assignments.begin(), {"video.area=0", "video.rate=0"});
  return Recipe::load(name_or_file, assignments);
}

std::size_t extract_densetrack(const std::filesystem::path& video, const Recipe& recipe,
                               std::ostream& out, const RunOptions& options, FrameRange range) {
  const VideoInfo info = measure_video_until(range.last, video, options.video);
  const TrackPrinter printer(recipe, info, range);
  std::size_t count = 0;
  options.observer->begin("Extracting", 1);
  run_in_thread_arena(options, [&] {
    FrameChunkReader frames(video, recipe.stages(), options, 1, range);
    stream_tubes(frames, recipe.stages().features, *options.observer,
                 [&](const TubeBlock& block) -> OrderedContinuation {
                   return [&, text = printer.format_lines(block),
                           track_count = block.tubes[printer.get_sampler_index()].size()] {
                     out << text;
                     count += track_count;
                   };
                 });
  });
  return count;
}

}  // namespace kinema
