#include <fmt/format.h>

#include <numbers>
#include <set>

#include "features/testing.h"
#include "motion/saliency.h"
#include "simd/pairwise.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

FeatureOptions make_salient_options(std::string_view sampler,
                                    std::string_view channel = "descriptor = 'sift3d'") {
  return FeatureOptions(Settings::parse(
      fmt::format("tiles.ticks = 1\n[sampler.points]\ntype = 'salient'\n{}\n[channel.one]\n{}",
                  sampler, channel)));
}

std::vector<std::string> list_detector_settings() {
  std::vector<std::string> keys;
  for (const TemporalFilter& filter : list_temporal_filters())
    keys.push_back(fmt::format("filter = '{}'", filter.name));
  for (const StructureMeasure& measure : list_structure_measures().subspan(1)) {
    keys.push_back(fmt::format("saliency = '{}'", measure.name));
  }
  return keys;
}

double evaluate_gaussian(double distance, double deviation) {
  return std::exp(-std::pow(distance / deviation, 2) / 2);
}

/// A blob at (41, 30) whose intensity oscillates, with maximum amplitude in frame 30.
Scene make_oscillating_blob(double sigma, double tau, double envelope_sigma) {
  return [=](double x, double y, int frame) {
    return 0.5 + 0.4 * evaluate_gaussian(std::hypot(x - 41, y - 30), sigma) *
                     evaluate_gaussian(frame - 30, envelope_sigma) *
                     std::cos(std::numbers::pi * (frame - 30) / tau);
  };
}

/// Returns x and y of `tube` in pixels, and its time in frames.
std::array<double, 3> get_tube_position(const TubeBlock& block, const Tube& tube) {
  const DescriptorLocation location = compute_descriptor_location(block.history, tube);
  return {location.frame_position.x * 96, location.frame_position.y * 64,
          location.time / kVelocitySeconds};
}

Matrix compute_scene_descriptors(const FeatureOptions& options, const Scene& scene,
                                 int frame_count) {
  return compute_features(options, find_scene_tubes(options, scene, frame_count)).descriptors[0];
}

/// The maximum over the rows of `a` of the squared distance to the nearest row of `b`.
float compute_max_nearest_distance(const Matrix& a, const Matrix& b) {
  const Matrix distances = simd::compute_pairwise(simd::PairwiseMeasure::kSquaredEuclidean, a, b);
  float max_distance = a.rows() == b.rows() && a.rows() > 0 ? 0 : INFINITY;
  for (std::size_t row = 0; row < distances.rows() && b.rows() > 0; ++row)
    max_distance = std::max(max_distance, std::ranges::min(distances.row(row)));
  return max_distance;
}

TEST(SalientSampler, FindsNoFeaturesInStaticNoisyScene) {
  for (const double grey_levels : {0, 3, 8, 20}) {
    Random random(1);
    const FrameChunk video = render_frame_chunk(
        [&](double x, double y, int) {
          return sample_texture(x, y) + random.sample_normal() * grey_levels / 255;
        },
        0, 40);
    for (const std::string& detector : list_detector_settings()) {
      FrameChunk chunk{{}, 0, video.resampled_frame_count};
      for (const WorkingFrame& frame : video.frames)
        chunk.frames.push_back({frame.image.clone(), frame.time, frame.index});
      const FeatureOptions options = make_salient_options(detector);
      EXPECT_EQ(TubeFinder(options)
                    .process_steps(pool_steps(options, std::move(chunk)), true)
                    .tubes[0]
                    .size(),
                0U)
          << detector << ", noise of " << grey_levels;
    }
  }
}

TEST(SalientSampler, FindsPositionTimeAndScaleOfOscillatingBlob) {
  const FeatureOptions options = make_salient_options("filter = 'gabor'\nselect_scale = true");
  for (int scale = 0; scale < 9; ++scale) {
    const auto compute_scale = [](int step) { return 2 * std::pow(std::numbers::sqrt2, step); };
    const TubeBlock block = find_scene_tubes(
        options, make_oscillating_blob(compute_scale(scale / 3), compute_scale(scale % 3), 5), 60);
    ASSERT_EQ(block.tubes[0].size(), 1U) << scale;
    const Tube& tube = block.tubes[0][0];
    EXPECT_THAT(get_tube_position(block, tube),
                testing::Pointwise(testing::DoubleNear(0.5), {41, 30, 30}));
    EXPECT_EQ(tube.level * 3 + tube.time_scale, scale);
  }
}

TEST(SalientSampler, EveryFilterLocalisesImpulseInTimeAtEveryScale) {
  for (const TemporalFilter& filter : list_temporal_filters()) {
    const FeatureOptions options =
        make_salient_options(fmt::format("filter = '{}'\nrelative = 0.5", filter.name));
    const TubeBlock block = find_scene_tubes(options, make_oscillating_blob(3, 1, 0.1), 60);
    std::set<int> aligned_scales;
    for (const Tube& tube : block.tubes[0]) {
      if (std::abs(get_tube_position(block, tube)[2] - 30) < 0.5)
        aligned_scales.insert(tube.level * 3 + tube.time_scale);
    }
    EXPECT_EQ(aligned_scales.size(), 9U) << filter.name;
  }
}

TEST(SalientSampler, BaselinesDetectTransientBlob) {
  for (const StructureMeasure& measure : list_structure_measures().subspan(1)) {
    const FeatureOptions options = make_salient_options(
        fmt::format("saliency = '{}'\nrelative = 0.9\nnoise = 1", measure.name));
    const TubeBlock block = find_scene_tubes(options, make_oscillating_blob(3, 1000, 3), 60);
    int centred_count = 0;
    for (const Tube& tube : block.tubes[0]) {
      const auto [x, y, frame] = get_tube_position(block, tube);
      centred_count += std::hypot(x - 41, y - 30, frame - 30) < 1 ? 1 : 0;
    }
    EXPECT_GE(centred_count, 9) << measure.name;
  }
}

TEST(SalientSampler, ChunkedExtractionMatchesSingleChunk) {
  const FeatureOptions options =
      make_salient_options("memory = 20", "descriptor = 'sift3d'\nscale = true");
  const Scene scene = make_moving_disc({10, 20}, {1, 0.4});
  const Matrix expected = compute_scene_descriptors(options, scene, 71);
  for (const int chunk_length : {1, 7, 35}) {
    TubeFinder finder(options);
    Matrix concatenated(0, expected.cols());
    double watermark_seconds = 0;
    for (int first = 0; first < 70; first += chunk_length) {
      const FeatureBlock block = compute_features(
          options, finder.process_steps(
                       pool_steps(options, render_frame_chunk(scene, first, first + chunk_length)),
                       first + chunk_length == 70));
      concatenated.append_rows(block.descriptors[0]);
      for (const DescriptorLocation& location : block.locations[0])
        EXPECT_GE(location.time, watermark_seconds);
      watermark_seconds = block.watermark_seconds;
    }
    EXPECT_EQ(compute_max_nearest_distance(expected, concatenated), 0) << chunk_length;
  }
}

TEST(SalientSampler, TwoPassModeUsesWholeVideoThresholds) {
  const Scene weak_then_strong = [](double x, double y, int frame) {
    return 0.5 + evaluate_gaussian(std::hypot(x - 41, y - 30), 3) * (frame == 10   ? 0.2
                                                                     : frame == 60 ? 0.5
                                                                                   : 0);
  };
  EXPECT_GE(find_scene_tubes(make_salient_options("relative = 0.5"), weak_then_strong, 80)
                .tubes[0]
                .size(),
            18U);
  const FeatureOptions options = make_salient_options("relative = 0.5\nmemory = 0");
  TubeFinder finder(options);
  for (const PooledStep& step : pool_steps(options, render_frame_chunk(weak_then_strong, 0, 79)))
    finder.collect_statistics(step);
  const TubeBlock block =
      finder.process_steps(pool_steps(options, render_frame_chunk(weak_then_strong, 0, 79)), true);
  EXPECT_GE(block.tubes[0].size(), 9U);
  for (const Tube& tube : block.tubes[0]) EXPECT_GT(get_tube_position(block, tube)[2], 50);
  EXPECT_THAT([&] { find_scene_tubes(options, weak_then_strong, 20); },
              throws_error_with("twice", "stream"));
}

TEST(SalientSampler, ComputesFlowDescriptorsAtSalientPoints) {
  const Matrix rows =
      compute_scene_descriptors(make_salient_options("", "descriptor = 'efros'\nspace = 1"),
                                make_moving_disc({30, 32}, {1, 0}), 25);
  std::vector<float> sum(4);
  for (std::size_t row = 0; row < rows.rows(); ++row) simd::add_elements(rows.row(row), sum);
  EXPECT_GT(sum[0], 2 * std::max({sum[1], sum[2], sum[3]}));  // The first channel is rightward.
}

FeatureOptions make_dense_sift_options(std::string_view keys) {
  return FeatureOptions(Settings::parse(
      fmt::format("[sampler.grid]\ngate = false\n[channel.one]\ndescriptor = 'sift3d'\n{}", keys)));
}

TEST(Sift3d, OrientationNormalisationIsRotationInvariantAndSupportsMirror) {
  const auto make_moving_ramp = [](double slope_x, double slope_y) -> Scene {
    return [=](double x, double y, int frame) {
      return 0.004 * (slope_x * x + slope_y * y - 0.5 * frame);
    };
  };
  const Scene disc = make_moving_disc({30, 20}, {1, 0.5});
  for (const std::string separation :
       {"separation = 'orientation-3d'\n", "separation = 'axis-3d'\n"}) {
    const auto get_middle_row = [](const Matrix& rows) {
      return Matrix::from_row(rows.row(rows.rows() / 2));
    };
    const auto compute_direction_distance = [&](const FeatureOptions& options) {
      return compute_max_nearest_distance(
          get_middle_row(compute_scene_descriptors(options, make_moving_ramp(1, 0), 13)),
          get_middle_row(compute_scene_descriptors(options, make_moving_ramp(0, 1), 13)));
    };
    const FeatureOptions rotation_invariant =
        make_dense_sift_options(separation + "turn = true\nnormalise = 'l2'");
    EXPECT_GT(compute_direction_distance(make_dense_sift_options(separation)), 1);
    EXPECT_LT(compute_direction_distance(rotation_invariant), 1e-3);
    EXPECT_LT(compute_max_nearest_distance(
                  apply_mirror(rotation_invariant.channels[0].mirror(),
                               compute_scene_descriptors(rotation_invariant, disc, 13)),
                  compute_scene_descriptors(
                      rotation_invariant,
                      [&](double x, double y, int frame) { return disc(96 - x, y, frame); }, 13)),
              1e-4);
  }
}

TEST(Sift3d, AxisSeparationIsInvariantToContrastPolarity) {
  const Scene disc = make_moving_disc({30, 20}, {1, 0.5});
  const Scene negative = [&](double x, double y, int frame) { return 1 - disc(x, y, frame); };
  const FeatureOptions options = make_dense_sift_options("separation = 'axis-3d'");
  EXPECT_LT(compute_max_abs_difference(compute_scene_descriptors(options, disc, 13),
                                       compute_scene_descriptors(options, negative, 13)),
            2e-3);
  EXPECT_THAT([] { make_dense_sift_options("separation = 'raw'"); },
              throws_error_with("separation", "axis-3d"));
}

}  // namespace
}  // namespace kinema
