#include "study/detectors/views.h"

#include <array>
#include <cmath>

#include "core/threads.h"
#include "core/throw_error.h"
#include "extraction/frame_loop.h"
#include "formats/class_directories.h"
#include "simd/pairwise.h"
#include "study/detectors/videos.h"
#include "video/numeric_key.h"

namespace kinema::detectors {
namespace {

constexpr std::array kMatchRatios = {0.6, 0.7, 0.8, 0.9, 0.95};

/// For each scale, a row for each feature.
using DescriptorsByScale = std::vector<Matrix>;

std::vector<StudyVideo> list_views(const std::filesystem::path& directory) {
  std::vector<StudyVideo> views;
  for (const std::filesystem::path& path : find_clip_paths(directory)) {
    views.push_back({path, path.lexically_relative(directory).generic_string()});
  }
  if (views.size() < 2) {
    throw_error(ErrorCode::kInvalidDataset,
                "{}: a view comparison requires at least two clips, but the directory has {}",
                directory.string(), views.size());
  }
  std::ranges::stable_sort(views, {},
                           [](const StudyVideo& view) { return make_natural_sort_key(view.name); });
  return views;
}

/// Uses the sampler's first channel, without appended values such as position.
DescriptorsByScale describe_view(const StudyVideo& view, const Recipe& recipe, std::size_t sampler,
                                 const RunOptions& options) {
  const FeatureOptions& features = recipe.stages().features;
  const auto channel = std::ranges::find(features.channels, sampler, &Channel::sampler_index);
  const TubeLimits limits = features.samplers[sampler]->get_limits();
  DescriptorsByScale scales(limits.level_count * limits.time_scale_count,
                            Matrix(0, channel->value_count()));
  FrameChunkReader frames(view.path, recipe.stages(), options);
  stream_tubes(
      frames, features, Observer::get_null_observer(),
      [&](const TubeBlock& block) -> OrderedContinuation {
        return [&, tubes = block.tubes[sampler],
                rows = compute_features(features, block)
                           .descriptors[channel - features.channels.begin()]] {
          for (std::size_t row = 0; row < tubes.size(); ++row) {
            scales[tubes[row].level * limits.time_scale_count + tubes[row].time_scale].append_row(
                rows.row(row).first(channel->value_count()));
          }
        };
      });
  return scales;
}

/// For each scale, the distance ratios of both views' features.
using RatiosByScale = std::vector<std::vector<float>>;

RatiosByScale compute_symmetric_ratios(const DescriptorsByScale& a, const DescriptorsByScale& b) {
  RatiosByScale ratios;
  for (std::size_t scale = 0; scale < a.size(); ++scale) {
    std::ranges::copy(
        compute_distance_ratios(b[scale], a[scale]),
        std::back_inserter(ratios.emplace_back(compute_distance_ratios(a[scale], b[scale]))));
  }
  return ratios;
}

PassRateCounter count_matches(const RatiosByScale& ratios, double max_ratio) {
  PassRateCounter counter(ratios.size());
  for (std::size_t scale = 0; scale < ratios.size(); ++scale) {
    for (const float ratio : ratios[scale]) counter.add(scale, ratio <= max_ratio);
  }
  return counter;
}

void add_view_tables(const ScoreAccumulator& scores, std::span<const std::string> names,
                     Findings& findings) {
  const auto add_table = [&](ResultTable table) {
    findings.tables.push_back(scores.fill_table(std::move(table), names));
  };
  add_table({"by_view", "Change of view", "", {{"view", "View"}}, {}});
  add_table({"view_by_scale", "Change of view, by scale", "", make_scale_columns(), {}});
  add_table({"by_match_ratio",
             "Change of view, by the ratio that makes a match",
             "The nearer it is to 1, the more matches are by chance.",
             {{"ratio", "Ratio", ResultTable::Unit::kNumber}},
             {}});
  findings.plots.push_back(make_table_plot(findings.tables.back(), "Reproducibility"));
}

}  // namespace

std::vector<float> compute_distance_ratios(MatrixView queries, MatrixView targets) {
  constexpr std::size_t kBatchRowCount = 256;
  std::vector<float> ratios(queries.rows, INFINITY);
  for (std::size_t first_row = 0; first_row < queries.rows && targets.rows > 0;
       first_row += kBatchRowCount) {
    const Matrix squared_distances = simd::compute_pairwise(
        simd::PairwiseMeasure::kSquaredEuclidean,
        queries.slice_rows(first_row, std::min(kBatchRowCount, queries.rows - first_row)), targets);
    for (std::size_t row = 0; row < squared_distances.rows(); ++row) {
      float nearest = INFINITY;
      float second_nearest = INFINITY;
      for (const float squared_distance : squared_distances.row(row)) {
        second_nearest = std::min(second_nearest, std::max(nearest, squared_distance));
        nearest = std::min(nearest, squared_distance);
      }
      if (nearest == 0) {
        ratios[first_row + row] = 0;
      } else if (targets.rows > 1) {
        ratios[first_row + row] = std::sqrt(nearest / second_nearest);
      }
    }
  }
  return ratios;
}

ScoreAccumulator compare_views(const DetectorSet& detector_set,
                               const ReproducibilityOptions& study_options,
                               const RunOptions& options, Findings& findings) {
  std::vector<StudyVideo> views = list_views(study_options.views);
  const StudyVideo reference_view = views.front();
  views.erase(views.begin());
  std::vector<Recipe> recipes;
  std::vector<DescriptorsByScale> references;
  for (const std::string& name : study_options.detectors) {
    recipes.push_back(detector_set.make_detector_recipe(name));
    references.push_back(run_in_thread_arena(options, [&] {
      return describe_view(reference_view, recipes.back(), detector_set.sampler_index(), options);
    }));
  }

  StudyVideoSet other_views(std::move(views), options, findings);
  ScoreAccumulator merged_scores = other_views.compute_scores(
      "Matching views", [&](const StudyVideo& view, const RunOptions& run_options) {
        ScoreAccumulator scores;
        for (std::size_t detector = 0; detector < recipes.size(); ++detector) {
          const RatiosByScale ratios = compute_symmetric_ratios(
              references[detector],
              describe_view(view, recipes[detector], detector_set.sampler_index(), run_options));
          const PassRateCounter match_counter = count_matches(ratios, study_options.match_ratio);
          scores.add("summary", {"view"}, detector, match_counter.compute_pass_rate());
          scores.add("by_view", {view.name}, detector, match_counter.compute_pass_rate());
          for (std::size_t scale = 0; scale < ratios.size(); ++scale) {
            scores.add("view_by_scale", make_scale_row_key(detector_set[0], scale), detector,
                       match_counter.compute_pass_rate(scale));
          }
          for (const double max_ratio : kMatchRatios) {
            scores.add("by_match_ratio", {max_ratio}, detector,
                       count_matches(ratios, max_ratio).compute_pass_rate());
          }
        }
        return scores;
      });
  findings.method.push_back(fmt::format(
      "The other views in {} are compared with {}. A feature is found again if, among the other "
      "clip's descriptors of its scale, the nearest is at most {:.3g} times as far as the next.",
      study_options.views.string(), reference_view.name, study_options.match_ratio));
  add_view_tables(merged_scores, study_options.detectors, findings);
  return merged_scores;
}

}  // namespace kinema::detectors
