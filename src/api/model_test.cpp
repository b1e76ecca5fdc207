#include "extraction/testing.h"
#include "kinema/encoder.h"
#include "kinema/scan.h"

namespace kinema {
namespace {

std::vector<std::string> predict_labels(const Model& model, const std::vector<Clip>& clips) {
  std::vector<std::string> labels;
  model.predict_clips(clips, {}, [&](const PredictionResult& result) {
    labels.push_back(result.prediction ? result.prediction->label.value_or("")
                                       : result.error->what());
  });
  return labels;
}

TEST(ModelOfClips, VectorsOfAnyScaleSeparateClipsWithIdenticalMotion) {
  Dataset data = make_oscillation_dataset();
  for (std::size_t index = 0; index < data.clips.size(); ++index) {
    data.clips[index].frames = data.clips[0].frames;
    data.clips[index].group = data.clips[index].path;
    data.clips[index].vector = {5000, index % 2 == 0 ? 1e-3F : 2e-3F};
  }
  const Model model = Model::from_bytes(Model::train(data, load_small_recipe()).to_bytes());
  data.clips.resize(2);
  EXPECT_THAT(predict_labels(model, data.clips), testing::ElementsAre("across", "down"));
  ScanListener listener;
  EXPECT_THAT([&] { Scanner(model, listener); }, throws_error_with("cannot scan", "vector"));
  data.clips[1].vector.clear();
  EXPECT_THAT([&] { predict_labels(model, data.clips); }, throws_error_with("take1", "length 0"));
}

TEST(ModelOfClips, TunesParametersOnValidationSplitIfPresent) {
  Dataset data = make_oscillation_dataset();
  EXPECT_EQ(Model::train(data, load_small_recipe()).training_summary().held_out_clips.size(), 6);
  for (Clip& clip : data.clips)
    clip.split = clip.path < "take4" ? Split::kTrain : Split::kValidation;
  data.clips.push_back(data.clips[0]);
  data.clips.back().split = Split::kTest;
  const TrainingSummary summary = Model::train(data, load_small_recipe()).training_summary();
  EXPECT_EQ(summary.clip_count, 6);
  ASSERT_EQ(summary.held_out_clips.size(), 2);
  EXPECT_EQ(summary.held_out_clips[1].clip.path, "take5");
  EXPECT_EQ(summary.held_out_clips[1].prediction.label, "down");
}

TEST(ModelOfClips, RejectsDifferentVideosWithSamePath) {
  Dataset data = make_oscillation_dataset();
  data.clips[1].path = data.clips[0].path;
  EXPECT_THAT([&] { Model::train(data, load_small_recipe()); },
              throws_error_with("take0", "two different"));
}

TEST(VideoEncoder, SerialisationRoundTripPreservesSignatures) {
  const std::vector<Clip> clips = make_oscillation_dataset().clips;
  const VideoEncoder encoder =
      VideoEncoder::fit(clips, Recipe::load("default", {"encoder.words=4", "encoder.compact=3"}));
  const Matrix signatures = encoder.encode(clips);
  EXPECT_EQ(signatures.cols(), 3);
  EXPECT_EQ(VideoEncoder::from_bytes(encoder.to_bytes()).encode(clips), signatures);
  EXPECT_THAT([&] { Model::from_bytes(encoder.to_bytes()); },
              throws_error_with("not a Kinema model"));
}

}  // namespace
}  // namespace kinema
