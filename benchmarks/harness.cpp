#include "harness.h"

#include <fmt/format.h>
#include <tbb/global_control.h>

#include <opencv2/core.hpp>
#include <opencv2/video/tracking.hpp>
#include <set>

#include "video/reader.h"

namespace kinema::bench {
namespace {

struct BaselineMeasurement {
  double frame_count = 0;
  double baseline_seconds = 0;
};

Dataset& get_mutable_dataset() {
  static Dataset data;
  return data;
}

/// Farneback's cost is independent of frame content, so only a few pairs per clip are timed.
const BaselineMeasurement& get_baseline() {
  static const BaselineMeasurement totals = [] {
    constexpr int kTimedPairCount = 4;
    BaselineMeasurement sums;
    cv::Mat flow;
    for (const std::filesystem::path& path : list_clip_paths()) {
      VideoReader reader(path);
      std::vector<cv::Mat> first_frames;
      double frame_count = 0;
      for (; const std::optional<Frame> frame = reader.read_frame(); ++frame_count) {
        const auto [pixels, size, stride] = frame->luma_frame.luma();
        const cv::Mat view(size.height, size.width, CV_8U, const_cast<std::uint8_t*>(pixels),
                           stride);
        if (frame_count <= kTimedPairCount) first_frames.push_back(view.clone());
      }
      const double seconds = measure_cpu_seconds([&] {
        for (std::size_t index = 1; index < first_frames.size(); ++index) {
          cv::calcOpticalFlowFarneback(first_frames[index - 1], first_frames[index], flow, 0.5, 3,
                                       15, 3, 5, 1.2, 0);
        }
      });
      sums.frame_count += frame_count;
      sums.baseline_seconds += seconds / kTimedPairCount * frame_count;
    }
    return sums;
  }();
  return totals;
}

Dataset sample_evenly(const Dataset& data, std::size_t count) {
  std::vector<std::size_t> indices;
  count = std::min(count, data.clips.size());
  for (std::size_t sample_index = 0; sample_index < count; ++sample_index)
    indices.push_back(sample_index * data.clips.size() / count);
  return data.select_subset(indices);
}

}  // namespace

const Dataset& get_benchmark_dataset() { return get_mutable_dataset(); }

std::vector<std::filesystem::path> list_clip_paths() {
  std::set<std::filesystem::path> paths;
  for (const Clip& clip : get_benchmark_dataset().clips) paths.insert(clip.path);
  return {paths.begin(), paths.end()};
}

RunOptions make_single_thread_options() {
  RunOptions options;
  options.threads = 1;
  return options;
}

double get_frame_count() { return get_baseline().frame_count; }

void report_speed(benchmark::State& state, double seconds) {
  state.counters["yardsticks"] = get_baseline().baseline_seconds / seconds;
  state.counters["us_per_frame"] = 1e6 * seconds / get_frame_count();
}

bool register_for_each_recipe(const std::string& name,
                              void (*run)(benchmark::State&, const Recipe&)) {
  for (const BuiltInRecipe& recipe : list_built_in_recipes()) {
    benchmark::RegisterBenchmark(
        fmt::format("{}/{}", name, recipe.name).c_str(),
        [=](benchmark::State& state) { run(state, Recipe::load(std::string(recipe.name))); })
        ->Iterations(1);
  }
  return true;
}

}  // namespace kinema::bench

int main(int argc, char** argv) try {
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::Initialize(&argc, argv);
  if (argc < 2 || argc > 3) {
    fmt::print(stderr, "usage: {} DATA [CLIPS, by default 60] [--benchmark_filter=REGEX]\n",
               argv[0]);
    return 2;
  }
  kinema::bench::get_mutable_dataset() = kinema::bench::sample_evenly(
      kinema::load_dataset(argv[1]), argc > 2 ? std::stoul(argv[2]) : 60);
  cv::setNumThreads(0);
  const tbb::global_control serial(tbb::global_control::max_allowed_parallelism, 1);
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
