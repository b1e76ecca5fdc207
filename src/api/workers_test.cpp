#include "kinema/workers.h"

#include "extraction/testing.h"
#include "kinema/scan.h"

namespace kinema {
namespace {

/// Runs the jobs in reverse order, each on a new JobRunner.
struct StatelessWorkers : Workers {
  void run(const std::string& shared_context, std::size_t job_count, const MakeJob& make_job,
           const TakeResult& on_result) override {
    for (std::size_t index = job_count; index-- > 0; ++completed_job_count) {
      on_result(index, JobRunner(shared_context).run(make_job(index)));
    }
  }
  std::size_t completed_job_count = 0;
};

class WorkersTest : public testing::Test {
 protected:
  WorkersTest() {
    options.workers = &workers;
    data.clips[0].interval = {0.5, INFINITY, true};
  }

  StatelessWorkers workers;
  RunOptions options;
  Dataset data = make_oscillation_dataset();
};

TEST_F(WorkersTest, TrainingMatchesLocalModelBytes) {
  EXPECT_TRUE(Model::train(data, load_small_recipe(), options).to_bytes() ==
              Model::train(data, load_small_recipe()).to_bytes());
  EXPECT_EQ(workers.completed_job_count, 3 * data.clips.size());
}

TEST_F(WorkersTest, ResultsMatchLocalRunAndErrorNamesMissingVideo) {
  const Model model = Model::train(data, load_small_recipe());
  data.clips.emplace_back().path = "/missing.mp4";
  const std::vector<VideoInput> videos = {data.clips[1].to_video_input(),
                                          data.clips.back().to_video_input()};
  const auto collect_results = [&](const RunOptions& run_options) {
    std::tuple<std::vector<std::vector<float>>, std::vector<Event>, std::string> combined;
    model.predict_clips(data.clips, run_options, [&](const PredictionResult& result) {
      std::get<0>(combined).push_back(result.prediction.value_or(Prediction()).scores);
    });
    scan_videos(model, videos, {}, run_options, [&](const ScannedVideo& video) {
      std::ranges::copy(video.events, std::back_inserter(std::get<1>(combined)));
      if (video.error) std::get<2>(combined) += video.error->what();
    });
    return combined;
  };
  const auto local_results = collect_results({});
  EXPECT_EQ(collect_results(options), local_results);
  EXPECT_THAT(std::get<1>(local_results),
              testing::ElementsAre(testing::Field(&Event::label, "down")));
  EXPECT_THAT(std::get<2>(local_results), testing::HasSubstr("/missing.mp4"));
}

}  // namespace
}  // namespace kinema
