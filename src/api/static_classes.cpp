#include "api/static_classes.h"

#include <fmt/ranges.h>

#include <numeric>

#include "jobs/clip_intervals.h"

namespace kinema {

std::optional<Recipe> adapt_recipe_to_static_classes(std::span<const Recording> recordings,
                                                     const FirstPass& first_pass,
                                                     const JobContext& context) {
  const Recipe::Stages& recipe = context.recipe.stages();
  if (recipe.scan_model != ScanModel::kAutomatic ||
      !recordings.front().segments.front().vector.empty())
    return std::nullopt;
  const double step_seconds = make_window_grid(recipe).step_seconds;
  // For each class, its static clips less its moving ones.
  std::map<std::string, int> static_surplus;
  for (const Recording& recording : recordings) {
    const std::vector<std::uint32_t>& tube_counts = first_pass.tube_counts.at(recording.video.path);
    const auto find_count = [&](double time) {
      return tube_counts.begin() +
             std::lround(std::clamp<double>(time / step_seconds, 0, tube_counts.size()));
    };
    for (const Segment& segment : recording.segments) {
      const TimeInterval interval = compute_clip_interval(segment, recipe);
      const bool is_static =
          std::reduce(find_count(interval.start), find_count(interval.end)) < kMinMovingTubeCount;
      for (const std::string& label : segment.labels) static_surplus[label] += is_static ? 1 : -1;
    }
  }
  std::vector<std::string> static_classes;
  for (const auto& [label, surplus] : static_surplus) {
    if (surplus > 0) static_classes.push_back(label);
  }
  if (static_classes.size() < 2) return std::nullopt;
  context.options.observer->warn(
      fmt::format("nothing moves in the classes {}, so the model also learns appearance",
                  fmt::join(static_classes, ", ")));
  return Recipe::parse(
      recipe.toml, recipe.name,
      {"scan.model=context", "sampler.posture={length=2, every=2, stride=8, scales=2, gate=false}",
       R"(channel.posture={sampler="posture", descriptor="hog", space=3})"});
}

}  // namespace kinema
