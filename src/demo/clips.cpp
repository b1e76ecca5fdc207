#include <fmt/ranges.h>
#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "core/throw_error.h"
#include "demo/figure.h"
#include "demo/scene.h"
#include "kinema/demo.h"
#include "kinema/output.h"
#include "video/writer.h"

namespace kinema {
namespace demo {
namespace {

constexpr Size kFrameSize{320, 240};
constexpr double kFrameRate = 25;

/// One clip to render. Its random numbers depend only on these fields.
struct ClipSpec {
  std::filesystem::path path;
  std::uint64_t figure_seed;
  std::size_t action_index;
  /// Offset from the action's default view angle. If absent, a small random offset is used.
  std::optional<int> view_degrees{};
};

/// The figure's placement at the midpoint of the clip.
Placement sample_placement(const Figure& figure, const Action& action, Random& random) {
  const double view = action.view_angle + random.sample_uniform(-0.25, 0.25);
  return {.ground = {kFrameSize.width * random.sample_uniform(0.36, 0.64),
                     kFrameSize.height * random.sample_uniform(0.85, 0.93)},
          .height = kFrameSize.height * figure.height_scale * random.sample_uniform(0.48, 0.56),
          .heading = random.sample_index(2) == 0 ? view : std::numbers::pi - view,
          .feet_planted = action.stride == 0};
}

/// Returns the number of frames.
int render_clip(const ClipSpec& spec) {
  const Action& action = list_actions()[spec.action_index];
  const Figure figure{Random(spec.figure_seed)};
  Random random(hash_with_seed(spec.figure_seed, spec.action_index));
  Scene scene({kFrameSize.width, kFrameSize.height}, Random(random.next_uint64()));
  Placement mid_placement = sample_placement(figure, action, random);
  const int frame_count = static_cast<int>(kFrameRate * random.sample_uniform(2, 3));
  const double cycles_per_second =
      action.cycles_per_second * figure.speed_scale * random.sample_uniform(0.93, 1.07);
  double start_phase = random.sample_uniform();
  if (spec.view_degrees) {
    mid_placement.heading = action.view_angle + *spec.view_degrees * std::numbers::pi / 180;
    start_phase = Random(hash_with_seed(random.next_uint64(), *spec.view_degrees)).sample_uniform();
  }

  VideoWriter writer(spec.path, kFrameSize, kFrameRate, PixelFormat::kRgb);
  cv::Mat canvas;
  for (int frame = 0; frame < frame_count; ++frame) {
    const double cycles = cycles_per_second * (frame - frame_count / 2.0) / kFrameRate;
    Placement placement = mid_placement;
    placement.ground.x +=
        cycles * action.stride * mid_placement.height * std::cos(mid_placement.heading);
    const Pose pose =
        action.compute_pose(2 * std::numbers::pi * (start_phase + cycles), figure.amplitude);
    scene.paint_background(canvas, placement.ground, 0.24 * placement.height);
    paint_figure(canvas, figure, pose, placement);
    scene.add_noise(canvas);
    writer.write({canvas.data, kFrameSize, static_cast<std::ptrdiff_t>(canvas.step)});
  }
  writer.finish();
  return frame_count;
}

void create_output_directory(const std::filesystem::path& directory) {
  std::error_code error;
  create_directories(directory, error);
  if (error)
    throw_error(ErrorCode::kIo, "{}: cannot create the directory ({})", directory.string(),
                error.message());
}

void prepare_empty_directory(const std::filesystem::path& directory) {
  create_output_directory(directory);
  if (std::error_code error; !is_empty(directory, error)) {
    throw_error(ErrorCode::kOutputConflict,
                "{}: is not empty; the demo requires a new or empty output directory",
                directory.string());
  }
}

void render_clips(const std::vector<ClipSpec>& specs, Observer& observer) {
  tbb::parallel_for_each(specs,
                         [&](const ClipSpec& spec) { observer.advance(1, render_clip(spec)); });
}

std::size_t find_action_index(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Action& action : list_actions()) names.push_back(action.name);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw_error(ErrorCode::kInvalidArgument,
                "'{}' is not an action of the demo; expected one of: {}", name,
                fmt::join(names, ", "));
  }
  return found - names.begin();
}

/// Renders every action for figures `first_figure` to `last_figure` into `split_directory`.
DemoSplit write_split(const std::filesystem::path& split_directory, int first_figure,
                      int last_figure, std::uint64_t seed, Observer& observer) {
  DemoSplit written{split_directory.string() + ".csv", {}};
  std::string manifest = "path,label,group\n";
  std::vector<ClipSpec> specs;
  for (std::size_t action_index = 0; action_index < list_actions().size(); ++action_index) {
    const std::string label(list_actions()[action_index].name);
    create_output_directory(split_directory / label);
    for (int number = first_figure; number <= last_figure; ++number) {
      const std::string figure = fmt::format("figure{:02}", number);
      const std::string name = fmt::format("{}/{}.mp4", label, figure);
      specs.push_back({split_directory / name, hash_with_seed(seed, number), action_index});
      written.clips.push_back({split_directory / name, label, figure});
      manifest +=
          fmt::format("{}/{},{},{}\n", split_directory.filename().string(), name, label, figure);
    }
  }
  render_clips(specs, observer);
  write_output(written.manifest, [&](std::ostream& out) { out << manifest; });
  return written;
}

void check_figure_count(std::string_view name, int count) {
  if (count < 1 || count > 1000)
    throw_error(ErrorCode::kInvalidArgument, "{} is {}; it must be from 1 to 1000", name, count);
}

}  // namespace
}  // namespace demo

DemoClips write_demo_clips(const std::filesystem::path& directory, const DemoOptions& options,
                           Observer& observer) {
  demo::check_figure_count("train_figures", options.train_actor_count);
  demo::check_figure_count("test_figures", options.test_actor_count);
  demo::prepare_empty_directory(directory);
  const int figure_count = options.train_actor_count + options.test_actor_count;
  observer.begin("Drawing clips", figure_count * demo::list_actions().size());
  return {
      demo::write_split(directory / "train", 1, options.train_actor_count, options.seed, observer),
      demo::write_split(directory / "test", options.train_actor_count + 1, figure_count,
                        options.seed, observer)};
}

std::vector<std::filesystem::path> write_demo_views(const std::filesystem::path& directory,
                                                    std::string_view action, std::uint64_t seed,
                                                    Observer& observer) {
  const std::size_t index = demo::find_action_index(action);
  demo::prepare_empty_directory(directory);
  std::vector<std::filesystem::path> paths;
  std::vector<demo::ClipSpec> specs;
  for (int degrees = 0; degrees <= 81; degrees += 9) {
    paths.push_back(directory / fmt::format("{}-{:02}.mp4", action, degrees));
    specs.push_back({paths.back(), hash_with_seed(seed, 1), index, degrees});
  }
  observer.begin("Drawing views", specs.size());
  demo::render_clips(specs, observer);
  return paths;
}

}  // namespace kinema
