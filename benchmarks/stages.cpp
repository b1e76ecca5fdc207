// The CPU time of each prediction stage, and Kinema's optical flow compared with OpenCV's.

#include <map>

#include "extraction/frame_chunks.h"
#include "extraction/packed_block.h"
#include "harness.h"
#include "model/model_parts.h"

namespace kinema::bench {
namespace {

/// Adds the CPU time of each call to the total under its name.
struct StageTimer {
  template <class Work>
  auto operator()(const std::string& name, Work work) {
    std::optional<decltype(work())> result;
    seconds[name] += measure_cpu_seconds([&] { result.emplace(work()); });
    return std::move(*result);
  }

  std::map<std::string, double> seconds;
};

bool estimate_flow(const FlowOptions& options, const FrameChunk& chunk) {
  FramePair pair(options, 1, chunk.frames.front().image.clone());
  for (const WorkingFrame& frame : std::span(chunk.frames).subspan(1)) {
    pair.push_frame(frame.image.clone(), kVelocitySeconds);
    pair.get_velocity(0);
  }
  return true;
}

void time_stages(const Model& model, const std::filesystem::path& path, StageTimer& timer) {
  const FeatureOptions& features = model.recipe().stages().features;
  auto video =
      timer("1_decode", [&] { return FrameChunkReader(path, model.recipe().stages(), {}); });
  TubeFinder finder(features);
  EncoderSums sums;
  while (auto decoded = timer("1_decode", [&] { return video.read_chunk(); })) {
    FrameChunk chunk = timer("2_resize", [&] { return decoded->render(); });
    timer("3_flow", [&] { return estimate_flow(features.flow, chunk); });
    auto steps = timer("4_tiles", [&] { return pool_steps(features, std::move(chunk)); });
    auto tubes = timer("5_sample", [&] {
      return finder.process_steps(std::move(steps), decoded->run.is_complete);
    });
    auto block = timer("6_describe", [&] { return compute_quantised_features(features, tubes); });
    timer("7_encode",
          [&] { return &(sums += model.parts().encoder.compute_sums(block, {}, false)); });
  }
  timer("8_classify", [&] {
    std::vector<float> signature(model.parts().encoder.size());
    model.parts().encoder.finish(sums, signature);
    return model.parts().predict_signature(signature, sums.moving_tube_count);
  });
}

/// Counters are in microseconds per source frame.
void benchmark_stages(benchmark::State& state, const Recipe& recipe) {
  const Model model = Model::train(get_benchmark_dataset(), recipe, make_single_thread_options());
  StageTimer timer;
  while (state.KeepRunning()) {
    for (const std::filesystem::path& path : list_clip_paths()) time_stages(model, path, timer);
  }
  timer.seconds["4_tiles"] -= timer.seconds["3_flow"];  // Pooling computes the flow again.
  for (const auto& [name, seconds] : timer.seconds)
    state.counters[name] = 1e6 * seconds / get_frame_count();
}
const bool kStagesRegistered = register_for_each_recipe("stages", benchmark_stages);

void benchmark_flow_against_dis(benchmark::State& state) {
  const Recipe recipe = Recipe::load("default");
  std::vector<FrameChunk> chunks;
  for (const std::filesystem::path& path : list_clip_paths()) {
    chunks.push_back(FrameChunkReader(path, recipe.stages(), {}).read_chunk()->render());
  }
  const auto estimate_all_flows = [&](const FlowOptions& options) {
    for (const FrameChunk& chunk : chunks) estimate_flow(options, chunk);
  };
  time_against_peer(
      state, [&] { estimate_all_flows(recipe.stages().features.flow); },
      [&] { estimate_all_flows(FlowOptions(Settings::parse("method = 'dis'"))); });
}
BENCHMARK(benchmark_flow_against_dis);

}  // namespace
}  // namespace kinema::bench
