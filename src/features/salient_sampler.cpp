// Samples static tubes centred on salient points.

#include <algorithm>

#include "features/salient_detector.h"
#include "features/sampler.h"

namespace kinema {
namespace {

class SalientSampler : public Sampler {
 public:
  explicit SalientSampler(const SalientOptions& options)
      : options_(options), detector_({&options, 1}) {}

  void collect_statistics(const PooledStep& step) override {
    detector_.collect_statistics(step.frame);
  }
  void process_step(const StepHistory& history, std::vector<Tube>& tubes) override {
    add_tubes(history, detector_.push(history.back().frame).front(), tubes);
  }
  void finish(const StepHistory& history, std::vector<Tube>& tubes) override {
    add_tubes(history, detector_.finish().front(), tubes);
  }

 private:
  void add_tubes(const StepHistory& history, const std::vector<SalientPoint>& points,
                 std::vector<Tube>& tubes) const {
    for (const SalientPoint& point : points) {
      Tube tube{.level = static_cast<int>(options_.get_level(point.scale)),
                .side_tiles = options_.side_tiles,
                .path = {},
                .is_moving = point.is_moving,
                .time_scale = static_cast<int>(options_.get_time_scale(point.scale))};
      const auto [width, height] = history.back().levels[tube.level].size;
      if (std::min(width, height) < options_.side_tiles * simd::TileMap::kTileSide) continue;
      const int half_length = options_.compute_half_length(tube.time_scale);
      for (std::int64_t step = point.step - half_length; step < point.step + half_length; ++step) {
        tube.path.push_back({std::clamp<std::int64_t>(step, 0, history.end_index() - 1),
                             {point.peak.x * width, point.peak.y * height}});
      }
      tubes.push_back(std::move(tube));
    }
  }

  const SalientOptions& options_;
  SalientDetectors detector_;
};

class SalientSamplerFactory : public SamplerFactory {
 public:
  SalientSamplerFactory(Settings& settings, double level_factor)
      : options_(settings, level_factor) {}

  TubeLimits get_limits() const override {
    const std::size_t time_scale_count = options_.scale_space.taus.size();
    return {.level_count = static_cast<int>(options_.scale_space.sigmas.size()),
            .min_side_tiles = options_.side_tiles,
            .min_waypoint_count = 2 * options_.compute_half_length(0),
            .history_step_count = SalientOptions::kBatchStepCount + lookahead_ +
                                  options_.compute_half_length(time_scale_count - 1),
            .min_step_count = options_.compute_half_length(0),
            .time_scale_count = static_cast<int>(time_scale_count),
            .reads_frames = true,
            .has_first_pass = options_.has_first_pass()};
  }
  std::unique_ptr<Sampler> create_sampler() const override {
    return std::make_unique<SalientSampler>(options_);
  }

 private:
  SalientOptions options_;
  int lookahead_ = options_.compute_lookahead();
};

}  // namespace

std::unique_ptr<SamplerFactory> read_salient_sampler(Settings settings, double level_factor) {
  return std::make_unique<SalientSamplerFactory>(settings, level_factor);
}

}  // namespace kinema
