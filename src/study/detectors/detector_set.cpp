#include "study/detectors/detector_set.h"

#include <fmt/ranges.h>

#include "core/throw_error.h"
#include "extraction/frame_loop.h"
#include "kinema/detector_studies.h"

namespace kinema {
namespace detectors {
namespace {

constexpr const char* kThesisRecipe = "asymmetric-mcs";

/// Calls `on_step(step, frame_index)` for each step, with the index of the nearest source frame.
template <class StepCallback>
void for_each_step(FrameChunkReader video, const FeatureOptions& options, StepCallback on_step) {
  const auto process_steps = [&](const SharedSteps& steps, const std::vector<Frame>& frames) {
    for (const auto& step : steps) {
      const double centre_seconds =
          step->start_seconds +
          step->duration_seconds * (1 - 1.0 / options.resampled_frames_per_step) / 2;
      const auto compute_time_distance = [&](const Frame& frame) {
        return std::abs(frame.time - centre_seconds);
      };
      on_step(*step, std::ranges::min_element(frames, {}, compute_time_distance)->index);
    }
  };
  FrameLoop({&options, {}, /*keep_frames=*/true}, [&](const AnalysedChunk& chunk) {
    return [&, chunk] { process_steps(chunk.steps, chunk.decoded.frames); };
  }).read_all(video);
}

Box make_feature_box(const SalientPoint& point, const SalientOptions& detector, Size frame_size) {
  constexpr double kRadiusPerScale = 3;
  return {point.peak.x * frame_size.width,
          point.peak.y * frame_size.height,
          static_cast<float>(point.step),
          static_cast<float>(kRadiusPerScale *
                             detector.scale_space.sigmas[detector.get_level(point.scale)]),
          static_cast<float>(kRadiusPerScale *
                             detector.scale_space.taus[detector.get_time_scale(point.scale)]),
          point.scale,
          point.relative_strength};
}

template <class Registry>
std::vector<std::string_view> list_registry_names(const Registry& registry) {
  std::vector<std::string_view> names;
  names.reserve(registry.size());
  for (const auto& entry : registry) names.push_back(entry.name);
  return names;
}

}  // namespace

DetectorSet::DetectorSet(const Recipe& recipe, const std::vector<std::string>& names)
    : recipe_(recipe), frame_options_(Settings::parse(recipe.to_toml())) {
  const std::vector<SamplerTable> salient = find_samplers_by_type(recipe, "salient");
  if (salient.empty()) {
    throw_error(ErrorCode::kInvalidRecipe,
                "the recipe {} has no salient sampler to study; {} has one", recipe.name(),
                kThesisRecipe);
  }
  sampler_index_ = salient.front().index;
  sampler_name_ = salient.front().name;
  frame_options_.plan = {};
  frame_options_.plan.needs_frames = true;

  if (names.empty())
    throw_error(ErrorCode::kInvalidArgument, "a study needs at least one detector");
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1)
      throw_error(ErrorCode::kInvalidArgument, "the detector '{}' is named twice", name);
    add(make_detector_options(name));
  }
}

std::size_t DetectorSet::add(SalientOptions detector) {
  detectors_.push_back(std::move(detector));
  return detectors_.size() - 1;
}

Recipe DetectorSet::make_detector_recipe(const std::string& name) const {
  const std::vector<std::string_view> filters = list_registry_names(list_temporal_filters());
  const std::vector<std::string_view> measures =
      list_registry_names(list_structure_measures().subspan(1));
  const bool is_filter = std::ranges::count(filters, name) > 0;
  if (!is_filter && std::ranges::count(measures, name) == 0) {
    throw_error(ErrorCode::kInvalidArgument, "'{}' is not a detector; expected one of: {}, {}",
                name, fmt::join(filters, ", "), fmt::join(measures, ", "));
  }
  std::vector assignments = {
      fmt::format("sampler.{}.saliency={}", sampler_name_, is_filter ? "energy" : name)};
  if (is_filter) assignments.push_back(fmt::format("sampler.{}.filter={}", sampler_name_, name));
  return Recipe::parse(recipe_.to_toml(), recipe_.name(), assignments);
}

SalientOptions DetectorSet::make_detector_options(const std::string& name) const {
  Settings table = Settings::parse(make_detector_recipe(name).to_toml())
                       .get_table("sampler")
                       .get_table(sampler_name_);
  return {table, frame_options_.level_factor};
}

Detections DetectorSet::detect(const std::filesystem::path& video, const RunOptions& options,
                               const Warp& warp) const {
  FrameChunkReader chunks(video, recipe_.stages(), options);
  SalientDetectors detectors(detectors_);
  if (detectors_.front().has_first_pass()) {
    for_each_step(chunks.reopen(), frame_options_, [&](const PooledStep& step, std::int64_t) {
      detectors.collect_statistics(warp.apply(step.frame));
    });
  }
  Detections detections{{}, 0, {}, std::vector<Boxes>(detectors_.size())};
  const auto append_boxes = [&](const SalientDetectors::Points& points) {
    for (std::size_t detector = 0; detector < points.size(); ++detector) {
      for (const SalientPoint& point : points[detector]) {
        detections.boxes[detector].push_back(make_feature_box(
            point, detectors_[detector], warp.compute_canvas_size(detections.size)));
      }
    }
  };
  for_each_step(std::move(chunks), frame_options_,
                [&](const PooledStep& step, std::int64_t frame_index) {
                  detections.size = step.frame.size();
                  detections.seconds += step.duration_seconds;
                  detections.frame_indices.push_back(frame_index);
                  append_boxes(detectors.push(warp.apply(step.frame)));
                });
  append_boxes(detectors.finish());
  return detections;
}

}  // namespace detectors

Recipe load_thesis_detector_recipe(std::vector<std::string> assignments) {
  assignments.insert(assignments.begin(), fmt::format("video.area={}", 180 * 144));
  return Recipe::load(detectors::kThesisRecipe, assignments);
}

}  // namespace kinema
