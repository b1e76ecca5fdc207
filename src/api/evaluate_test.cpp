#include "kinema/evaluate.h"

#include <fmt/format.h>

#include "core/testing.h"
#include "video/writer.h"

namespace kinema {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Three persons, each with one clip of a square moving horizontally and one of it moving
/// vertically.
class Evaluate : public testing::Test {
 protected:
  void SetUp() override {
    for (int person = 0; person < 3; ++person) {
      write_square_clip(fmt::format("across/p{}.mp4", person), person, 1, 0);
      write_square_clip(fmt::format("down/p{}.mp4", person), person, 0, 1);
    }
    options.observer = &warning_recorder;
  }

  void write_square_clip(const std::string& name, int person, int step_x, int step_y) const {
    constexpr int kSide = 64;
    VideoWriter writer(directory.write_file(name, ""), {kSide, kSide}, 25, PixelFormat::kGrey);
    for (int frame = 0; frame < 30; ++frame) {
      std::vector<std::uint8_t> pixels(std::size_t{kSide} * kSide, 40);
      const int left = 8 + person + frame * step_x;
      const int top = 8 + person + frame * step_y;
      for (int y = top; y < top + 16; ++y) std::fill_n(&pixels[y * kSide + left], 16, 220);
      writer.write({pixels.data(), {kSide, kSide}, kSide});
    }
    writer.finish();
  }

  Dataset load_grouped_by_person() const {
    return load_dataset(directory.path(), {.group_by = R"(p\d)"});
  }
  Dataset load_from_manifest(std::string_view text) const {
    return load_dataset(directory.write_file("m.csv", text));
  }

  const TemporaryDirectory directory;
  const Recipe recipe =
      Recipe::load("cells-vlat", {"video.area=4096", "encoder.words=1", "encoder.dimensions=8"});
  WarningRecorder warning_recorder;
  RunOptions options;
};

TEST_F(Evaluate, TestsEachClipInFoldThatHoldsOutItsGroup) {
  write_square_clip("down/p2_still.mp4", 2, 0, 0);
  const Evaluation result = evaluate(load_grouped_by_person(), recipe, {}, options);

  EXPECT_EQ(result.protocol, "leave-one-group-out");
  ASSERT_EQ(result.clips.size(), 7);
  for (const TestedClip& tested : result.clips) {
    const FoldSummary& fold = result.folds[tested.fold_index];
    EXPECT_EQ(fold.name, tested.clip.group);
    EXPECT_EQ(fold.training_clip_count + fold.test_clip_count, 7);
  }
  EXPECT_THAT(result.metrics.confusion, ElementsAre(ElementsAre(3, 0), ElementsAre(0, 3)));
  EXPECT_EQ(result.metrics.per_class[1].unlabelled_count, 1);
  EXPECT_DOUBLE_EQ(result.metrics.mean_class_accuracy, (1 + 0.75) / 2);
}

TEST_F(Evaluate, RejectsInvalidProtocolBeforeReadingVideos) {
  directory.write_file("hop/p0.mp4", "not a video");
  EXPECT_THAT(
      [&] {
        evaluate(load_grouped_by_person(), recipe, {std::nullopt, 99});
      },
      throws_error_with("99", "number of groups"));
}

TEST_F(Evaluate, RejectsDuplicateVideoInAnotherGroup) {
  std::filesystem::copy_file(directory / "down/p1.mp4", directory / "down/p2_copy.mp4");
  EXPECT_THAT([&] { evaluate(load_grouped_by_person(), recipe); },
              throws_error_with("p1.mp4", "p2_copy.mp4"));
}

TEST_F(Evaluate, BuildsFoldsFromReadableClipsOnly) {
  directory.write_file("across/broken.mp4", "not a video");
  options.skip_bad = true;
  const Evaluation result = evaluate(load_dataset(directory.path()), recipe, {{}, 2}, options);

  EXPECT_EQ(result.protocol, "stratified-folds");
  EXPECT_EQ(result.clips.size(), 6);
  EXPECT_EQ(result.skipped.size(), 1);
  EXPECT_THAT(warning_recorder.warnings, testing::Contains(HasSubstr("could leak")));
}

TEST_F(Evaluate, TrainedModelMatchesSplitProtocolOnTestSplit) {
  const Dataset data = load_from_manifest(
      "path,label,split\nacross/p0.mp4,across,train\nacross/p1.mp4,across,val\n"
      "down/p0.mp4,down,train\ndown/p1.mp4,down,train\ndown/p2.mp4,down,test\n");
  const Model model = Model::train(data, recipe);
  const Evaluation model_evaluation = evaluate(data, model);
  const Evaluation recipe_evaluation = evaluate(data, recipe);

  ASSERT_EQ(model_evaluation.clips.size(), 1);
  ASSERT_EQ(recipe_evaluation.clips.size(), 1);
  EXPECT_EQ(model_evaluation.clips[0].prediction.scores,
            recipe_evaluation.clips[0].prediction.scores);
  EXPECT_THAT(model_evaluation.classes, ElementsAre("across", "down"));
  EXPECT_EQ(model_evaluation.metrics.mean_class_accuracy, 1);

  EXPECT_THAT([&] { evaluate(load_grouped_by_person(), model); },
              throws_error_with("overlap", "down/p0.mp4"));
  EXPECT_THAT([&] { evaluate(load_from_manifest("path,label\ndown/p2.mp4,Down\n"), model); },
              throws_error_with("not trained on 'Down'", "'down'"));
}

}  // namespace
}  // namespace kinema
