#include "features/dense_options.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

constexpr int kTile = simd::TileMap::kTileSide;

struct GridWindow {
  int left;
  int top;
  float activity;
};

/// Samples static windows on a regular grid on each level.
class GridSampler : public Sampler {
 public:
  explicit GridSampler(const DenseOptions& options) : options_(options) {}

  void process_step(const StepHistory& history, std::vector<Tube>& tubes) override {
    const std::int64_t first_step = history.end_index() - options_.step_count;
    if (first_step >= 0 && first_step % options_.step_stride == 0)
      sample_tubes(history, first_step, tubes);
  }

  void finish(const StepHistory& history, std::vector<Tube>& tubes) override {
    if (options_.is_upsampling_required(history)) sample_tubes(history, 0, tubes);
  }

  double compute_watermark(const StepHistory& history) const override {
    return options_.compute_watermark(history);
  }

 private:
  void sample_tubes(const StepHistory& history, std::int64_t first_step,
                    std::vector<Tube>& tubes) const {
    std::vector<Waypoint> path;
    for (std::int64_t step = first_step; step < history.end_index(); ++step)
      path.push_back({step, {}});
    path = options_.upsample_path(path);
    for (int level = 0; level < options_.level_count; ++level) {
      std::vector<GridWindow> windows = enumerate_windows(history, path, level);
      options_.filter_candidates(windows);
      for (const auto [left, top, activity] : windows) {
        const float half_side = options_.side_tiles / 2.0F;
        const Point centre{(left + half_side) * kTile, (top + half_side) * kTile};
        for (Waypoint& waypoint : path)
          waypoint.centre =
              history[waypoint.step_index].map_from_view(history.back(), level, centre);
        Tube& tube = tubes.emplace_back(Tube{level, options_.side_tiles, path, activity});
        tube.is_moving = has_significant_motion(history, tube);
      }
    }
  }

  std::vector<GridWindow> enumerate_windows(const StepHistory& history,
                                            const std::vector<Waypoint>& path, int level) const {
    const auto [width, height] = history.back().levels[level].motion.grid_size();
    const int side = options_.side_tiles;
    if (width < side || height < side) return {};
    std::vector<float> activity(width * height);
    int step_count = 0;
    for (const Waypoint& waypoint : path) {
      if (history[waypoint.step_index].view != history.back().view) continue;
      simd::add_elements(history[waypoint.step_index].levels[level].motion.activity(), activity);
      ++step_count;
    }

    // Activity is averaged over the central region, so that selected windows are centred on motion.
    const int border = (side + 1) / 4;
    const int inner_side = side - 2 * border;
    const int stride = options_.stride / kTile;
    const float mean_factor = 1.0F / (inner_side * inner_side * step_count);
    std::vector<GridWindow> windows;
    windows.reserve(activity.size());
    std::vector<float> column_sums(width);
    for (int top = (height - side) % stride / 2; top + side <= height; top += stride) {
      std::ranges::fill(column_sums, 0);
      for (int y = top + border; y < top + border + inner_side; ++y) {
        simd::add_elements(std::span(activity).subspan(y * width, width), column_sums);
      }
      for (int left = (width - side) % stride / 2; left + side <= width; left += stride) {
        float sum = 0;
        for (int x = left + border; x < left + border + inner_side; ++x) sum += column_sums[x];
        windows.push_back({left, top, sum * mean_factor});
      }
    }
    return windows;
  }

  const DenseOptions& options_;
};

class GridSamplerFactory : public SamplerFactory {
 public:
  explicit GridSamplerFactory(Settings& settings) : options_(settings) {
    if (options_.stride % kTile != 0)
      settings.reject_value("stride", "must be a multiple of 4 on a grid");
  }

  TubeLimits get_limits() const override { return options_.get_limits(); }
  std::unique_ptr<Sampler> create_sampler() const override {
    return std::make_unique<GridSampler>(options_);
  }

 private:
  DenseOptions options_;
};

}  // namespace

std::unique_ptr<SamplerFactory> read_grid_sampler(Settings settings, double /*level_factor*/) {
  return std::make_unique<GridSamplerFactory>(settings);
}

}  // namespace kinema
