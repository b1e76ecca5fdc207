#include <fmt/format.h>

#include <numeric>

#include "core/testing.h"
#include "extraction/frame_loop.h"
#include "kinema/detector_studies.h"
#include "study/detectors/masks.h"

namespace kinema::detectors {
namespace {

using testing::HasSubstr;

constexpr Size kSquareFrameSize{96, 64};
constexpr int kSquareFrameCount = 25;

/// A square of side 16 that moves right by 2 pixels a frame.
struct SquareVideoSpec {
  Size size = kSquareFrameSize;
  int frame_count = kSquareFrameCount;
  int top = 8;
  int background = 0;
  int foreground = 255;
};

class DetectorStudies : public testing::Test {
 protected:
  std::filesystem::path write_square_video(const std::string& name,
                                           SquareVideoSpec write_square_video = {}) const {
    const int zoom = write_square_video.size.width / kSquareFrameSize.width;
    for (int frame = 0; frame < write_square_video.frame_count; ++frame) {
      std::string image = fmt::format("P5\n{} {}\n255\n", write_square_video.size.width,
                                      write_square_video.size.height);
      for (int pixel = 0; pixel < write_square_video.size.area(); ++pixel) {
        const int x = pixel % write_square_video.size.width / zoom - 16 - 2 * frame;
        const int y = pixel / write_square_video.size.width / zoom - write_square_video.top;
        const bool inside = std::min(x, y) >= 0 && std::max(x, y) < 16;
        image += static_cast<char>(inside ? write_square_video.foreground
                                          : write_square_video.background);
      }
      directory.write_file(fmt::format("{}/{}.pgm", name, frame), image);
    }
    return directory / name;
  }
  std::filesystem::path write_grey_clip(const std::string& name) const {
    return write_square_video(name, {.background = 60, .foreground = 200});
  }
  static Recipe make_recipe(std::vector<std::string> assignments = {}) {
    assignments.insert(assignments.end(), {"video.area=0", "sampler.salient.scales=2"});
    return load_thesis_detector_recipe(assignments);
  }
  Findings run_precision_study() const {
    return study_precision(load_dataset(directory / "clips"), make_recipe(),
                           {directory / "masks", {"gabor", "sinc"}, 0.1});
  }

  TemporaryDirectory directory;
};

std::vector<std::array<float, 3>> list_box_centres(const Boxes& boxes) {
  std::vector<std::array<float, 3>> centres;
  for (const Box& box : boxes) centres.push_back({box.x, box.y, box.time});
  return centres;
}

TEST_F(DetectorStudies, BoxCoverageIsExactForAnyMaskSizeAndLevel) {
  Detections detections{kSquareFrameSize, 1, std::vector<std::int64_t>(kSquareFrameCount), {}};
  std::iota(detections.frame_indices.begin(), detections.frame_indices.end(), 0);
  // Clipped by the first frame; the entire square; half of it, clipped by the top edge.
  detections.boxes = {{{24, 16, 0, 4, 1.5}, {44, 16, 10, 14, 2.5}, {44, 0, 10, 15.5, 2.5}}};
  const VideoInfo video{
      kSquareFrameSize.width, kSquareFrameSize.height, kSquareFrameCount, 1, 25, ""};
  for (const auto& path :
       {write_square_video("plain"), write_square_video("large", {.size = {192, 128}}),
        write_square_video("ones", {.foreground = 1})}) {
    const SilhouetteMask::Coverage coverage =
        SilhouetteMask(path, video, {}).compute_coverage(detections, std::array{0, 20});
    EXPECT_NEAR(coverage.overall_fraction, 16.0 * 16 / kSquareFrameSize.area(), 1e-5);
    EXPECT_NEAR(coverage.fractions[0](0, 0), 1, 1e-5);
    EXPECT_NEAR(coverage.fractions[0](1, 0), 16.0 * 16 / (28 * 28), 1e-5);
    EXPECT_NEAR(coverage.fractions[0](2, 0), 16 * 7.5 / (31 * 15.5), 1e-5);
    EXPECT_EQ(coverage.fractions[0](0, 1), 0);
  }
}

TEST_F(DetectorStudies, DetectorSetMatchesRecipeSampler) {
  const std::filesystem::path video = write_grey_clip("clip");
  const std::vector<std::string> names = {"sinc", "gabor", "hessian"};
  for (const char* memory : {"sampler.salient.memory=100", "sampler.salient.memory=0"}) {
    const DetectorSet detector_set(make_recipe({memory}), names);
    const Detections detections = detector_set.detect(video, {});
    for (std::size_t detector = 0; detector < names.size(); ++detector) {
      const Recipe detector_recipe = detector_set.make_detector_recipe(names[detector]);
      FrameChunkReader frames(video, detector_recipe.stages(), {});
      std::vector<std::array<float, 3>> centres;
      stream_tubes(frames, detector_recipe.stages().features, Observer::get_null_observer(),
                   [&](const TubeBlock& block) -> OrderedContinuation {
                     return [&, tubes = block.tubes[0]] {
                       for (const Tube& tube : tubes) {
                         const auto [step, centre] = tube.path[tube.path.size() / 2];
                         if (tube.level == 0)
                           centres.push_back({centre.x, centre.y, static_cast<float>(step)});
                       }
                     };
                   });
      Boxes finest = detections.boxes[detector];
      std::erase_if(finest, [](const Box& box) { return box.radius > 6; });
      EXPECT_FALSE(centres.empty());
      EXPECT_THAT(list_box_centres(finest), testing::UnorderedElementsAreArray(centres));
    }
  }
}

TEST_F(DetectorStudies, DelayedKernelDetectsSameFeatures) {
  DetectorSet detector_set(make_recipe({"sampler.salient.memory=0"}), {"poisson"});
  SalientOptions delayed = detector_set[0];
  delayed.scale_space.delay_frames = 5;
  detector_set.add(delayed);
  const Detections detections = detector_set.detect(write_grey_clip("clip"), {});
  EXPECT_FALSE(detections.boxes[0].empty());
  EXPECT_EQ(list_box_centres(detections.boxes[0]), list_box_centres(detections.boxes[1]));
}

TEST_F(DetectorStudies, PrecisionIsOneForMatchingMaskAndZeroForDisjointMask) {
  write_grey_clip("clips/slide/a");
  write_square_video("masks/slide/a");
  EXPECT_THAT(run_precision_study().headline["precision"],
              testing::ElementsAre(testing::Pair("gabor", 1), testing::Pair("sinc", 1)));
  write_square_video("masks/slide/a", {.top = 44});
  EXPECT_THAT(run_precision_study().headline["precision"],
              testing::ElementsAre(testing::Pair("gabor", 0), testing::Pair("sinc", 0)));
}

TEST_F(DetectorStudies, SkipsAndReportsClipWithMismatchedMask) {
  for (const char* name :
       {"a/blank", "a/flat", "a/lost", "a/shared", "a/short", "a/tall", "b/shared"}) {
    write_grey_clip(std::string("clips/") + name);
  }
  write_square_video("masks/a/blank", {.foreground = 0});
  write_square_video("masks/a/short", {.frame_count = 20});
  write_square_video("masks/a/tall", {.size = {96, 96}});
  write_square_video("masks/shared");
  EXPECT_THAT([&] { run_precision_study(); },
              throws_error_with("no clip can be used", "a/flat: it has no mask"));
  write_square_video("masks/flat");
  std::vector<std::string> reasons;
  for (const auto& [path, reason] : run_precision_study().skipped) {
    reasons.push_back(fmt::format("{}: {}", path, reason));
  }
  EXPECT_THAT(reasons, testing::ElementsAre(
                           "a/blank: its mask is blank", HasSubstr("a/lost: it has no mask"),
                           HasSubstr("other clips too"),
                           "a/short: the video has 25 frames, but its mask has 20",
                           HasSubstr("different aspect ratio: 96x96"), HasSubstr("b/shared")));
}

TEST_F(DetectorStudies, IdentityAnd90DegreeRotationReproduceEveryFeature) {
  // The blob accelerates, so that no two maxima are equal.
  for (int frame = 0; frame < kSquareFrameCount; ++frame) {
    std::string image = "P5\n64 48\n255\n";
    for (int pixel = 0; pixel < 64 * 48; ++pixel) {
      const auto [y, x] = std::div(pixel, 64);
      const double distance = std::hypot(x - 15 - 0.05 * frame * frame, y - 17.3 - 0.4 * frame);
      image += static_cast<char>(250 * std::exp(-distance * distance / 18));
    }
    directory.write_file(fmt::format("blob/{}.pgm", frame), image);
  }
  const DetectorSet detector_set(make_recipe(), {"sinc"});
  const Detections original = detector_set.detect(directory / "blob", {});
  for (const Warp& warp : {Warp(), Warp::make_rotation(90)}) {
    Boxes warped = detector_set.detect(directory / "blob", {}, warp).boxes[0];
    for (Box& box : warped) box = warp.apply_inverse(box, original.size);
    EXPECT_FALSE(warped.empty());
    EXPECT_THAT(compute_max_overlaps(original.boxes[0], warped), testing::Each(testing::Gt(0.99)));
  }
}

TEST_F(DetectorStudies, ComparesViewsWithFirstInNumericOrder) {
  write_grey_clip("views/9");
  EXPECT_THAT([&] { study_reproducibility(make_recipe(), {.views = directory / "views"}); },
              throws_error_with("at least two clips"));
  write_grey_clip("views/18");
  write_square_video("views/27", {.foreground = 0});
  const Findings findings =
      study_reproducibility(make_recipe(), {.views = directory / "views", .detectors = {"sinc"}});
  EXPECT_THAT(findings.tables[1].rows, testing::ElementsAre(RowKey{"18", 1.0}, RowKey{"27", 0.0}));
  EXPECT_EQ(findings.headline.at("view").at("sinc"), 0.5);
}

TEST_F(DetectorStudies, RejectsInvalidRecipeDetectorsAndOptions) {
  EXPECT_THAT([] { DetectorSet(Recipe::load("default"), {"sinc"}); },
              throws_error_with("no salient sampler"));
  EXPECT_THAT([] { DetectorSet(make_recipe(), {"sink"}); },
              throws_error_with("'sink'", "sinc", "harris"));
  EXPECT_THAT(
      [] {
        DetectorSet(make_recipe(), {"sinc", "sinc"});
      },
      throws_error_with("named twice"));
  EXPECT_THAT([] { study_reproducibility(make_recipe(), {.min_overlap = 60}); },
              throws_error_with("least_overlap is 60"));
}

}  // namespace
}  // namespace kinema::detectors
