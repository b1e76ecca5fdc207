// Complete recipes, from file to label or to descriptors, and the cost of decoding alone.

#include "extraction/frame_loop.h"
#include "harness.h"
#include "kinema/model.h"

namespace kinema::bench {
namespace {

void benchmark_decode(benchmark::State& state) {
  time_on_clips(state, [] {
    for (const std::filesystem::path& path : list_clip_paths()) {
      for (VideoReader reader(path); reader.read_frame();) {
      }
    }
  });
}
BENCHMARK(benchmark_decode)->Iterations(1);

void benchmark_predict(benchmark::State& state, const Recipe& recipe) {
  const Model model = Model::train(get_benchmark_dataset(), recipe, make_single_thread_options());
  time_on_clips(state, [&] {
    model.predict(list_clip_paths(), make_single_thread_options(), [](const PredictionResult&) {});
  });
}
const bool kPredictRegistered = register_for_each_recipe("predict", benchmark_predict);

void benchmark_extract(benchmark::State& state, const Recipe& recipe) {
  const FeatureOptions& features = recipe.stages().features;
  double tube_count = 0;
  time_on_clips(state, [&] {
    for (const std::filesystem::path& path : list_clip_paths()) {
      FrameChunkReader video(path, recipe.stages(), make_single_thread_options());
      stream_tubes(
          video, features, Observer::get_null_observer(),
          [&](const TubeBlock& block) -> OrderedContinuation {
            return [&, features_block = compute_features(features, block)] {
              for (const std::vector<DescriptorLocation>& locations : features_block.locations)
                tube_count += locations.size();
            };
          });
    }
  });
  state.counters["tubes_per_frame"] = tube_count / get_frame_count();
}
const bool kExtractRegistered = register_for_each_recipe("extract", benchmark_extract);

}  // namespace
}  // namespace kinema::bench
