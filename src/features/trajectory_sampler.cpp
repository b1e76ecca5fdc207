// Dense trajectories (Wang, Klaser, Schmid and Liu 2011): textured grid points, tracked by optical
// flow for a fixed duration. Static tracks and tracks with a sudden large displacement are dropped.

#include <cmath>

#include "features/dense_options.h"
#include "features/track_statistics.h"

namespace kinema {
namespace {

struct TrajectoryOptions : DenseOptions {
  explicit TrajectoryOptions(Settings& settings)
      : DenseOptions(settings),
        min_deviation(static_cast<float>(settings.get_double("least_deviation", 1.732, {0, 100}))) {
  }

  /// A track is static if the standard deviations of x and y are both below this, in pixels.
  float min_deviation;
};

// Thresholds from Wang et al.
constexpr float kMinCornernessFraction = 0.001F;
constexpr float kMaxDeviation = 50;
constexpr float kMaxDisplacement = 20;
constexpr float kMaxDisplacementFraction = 0.7F;

struct Track {
  Tube tube;
  Point current_position;
};

std::pair<int, int> get_tile_coordinates(Point position) {
  constexpr int kSide = simd::TileMap::kTileSide;
  return {static_cast<int>(position.x) / kSide, static_cast<int>(position.y) / kSide};
}

float get_tile_activity(const MotionMap& motion, Point position) {
  const auto [x, y] = get_tile_coordinates(position);
  return motion.activity()[y * motion.grid_size().width + x];
}

float find_max_cornerness(const MotionMap& motion) {
  float max_cornerness = 0;
  for (int y = 0; y < motion.grid_size().height; ++y) {
    for (int x = 0; x < motion.grid_size().width; ++x) {
      max_cornerness = std::max(max_cornerness, motion.compute_cornerness(x, y));
    }
  }
  return max_cornerness;
}

class TrajectorySampler : public Sampler {
 public:
  explicit TrajectorySampler(const TrajectoryOptions& options)
      : options_(options), tracks_(options.level_count) {}

  void process_step(const StepHistory& history, std::vector<Tube>& tubes) override {
    for (int level = 0; level < options_.level_count; ++level) {
      if (history.end_index() > 1)
        remap_tracks(history[history.end_index() - 2], history.back(), level);
      if ((history.end_index() - 1) % options_.step_stride == 0) seed_tracks(history.back(), level);
      advance_tracks(history, level);
      collect_completed_tracks(history, level, options_.step_count, tubes);
    }
  }

  void finish(const StepHistory& history, std::vector<Tube>& tubes) override {
    if (!options_.is_upsampling_required(history)) return;
    for (int level = 0; level < options_.level_count; ++level) {
      collect_completed_tracks(history, level, options_.get_min_step_count(), tubes);
    }
  }

  double compute_watermark(const StepHistory& history) const override {
    return options_.compute_watermark(history);
  }

 private:
  void remap_tracks(const PooledStep& from, const PooledStep& to, int level) {
    if (from.view == to.view) return;
    for (Track& track : tracks_[level])
      track.current_position = to.map_from_view(from, level, track.current_position);
    drop_out_of_frame_tracks(to, level);
  }

  void drop_out_of_frame_tracks(const PooledStep& step, int level) {
    std::erase_if(tracks_[level], [size = step.levels[level].size](const Track& track) {
      const auto [x, y] = track.current_position;
      return !(x >= 0 && y >= 0 && x < size.width && y < size.height);
    });
  }

  /// Starts a track in each textured cell of the grid that has none.
  void seed_tracks(const PooledStep& step, int level) {
    const MotionMap& motion = step.levels[level].motion;
    if (std::min(motion.grid_size().width, motion.grid_size().height) < options_.side_tiles) return;
    const int stride = options_.stride;
    const int column_count = step.levels[level].size.width / stride;
    const int row_count = step.levels[level].size.height / stride;
    std::vector<char> occupied((column_count + 1) * (row_count + 1));
    const auto get_cell_index = [&](Point position) {
      return static_cast<int>(position.y / stride) * (column_count + 1) +
             static_cast<int>(position.x / stride);
    };
    for (const Track& track : tracks_[level]) occupied[get_cell_index(track.current_position)] = 1;

    const float min_cornerness = kMinCornernessFraction * find_max_cornerness(motion);
    for (int row = 0; row < row_count; ++row) {
      for (int column = 0; column < column_count; ++column) {
        const Point position{(column + 0.5F) * stride, (row + 0.5F) * stride};
        if (options_.gate_enabled && !options_.is_active(get_tile_activity(motion, position)))
          continue;
        const auto [x, y] = get_tile_coordinates(position);
        if (occupied[get_cell_index(position)] != 0 ||
            motion.compute_cornerness(x, y) <= min_cornerness)
          continue;
        tracks_[level].push_back({{level, options_.side_tiles, {}}, position});
        tracks_[level].back().tube.path.reserve(options_.step_count);
      }
    }
  }

  /// Moves every track through the latest step, and drops those that leave the frame.
  void advance_tracks(const StepHistory& history, int level) {
    const PooledStep& step = history.back();
    for (auto& [tube, current_position] : tracks_[level]) {
      tube.path.push_back({history.end_index() - 1, current_position});
      tube.activity += get_tile_activity(step.levels[level].motion, current_position);
      const Point residual = step.compute_residual_displacement(level, current_position);
      const Point camera = step.compute_camera_displacement(level, current_position);
      current_position = {current_position.x + residual.x + camera.x,
                          current_position.y + residual.y + camera.y};
    }
    drop_out_of_frame_tracks(step, level);
  }

  /// Removes the tracks with at least `step_count` steps, and appends the valid ones to `tubes`.
  void collect_completed_tracks(const StepHistory& history, int level, int step_count,
                                std::vector<Tube>& tubes) {
    std::vector<Tube> completed;
    std::vector<Track>& tracks = tracks_[level];
    auto track = tracks.begin();  // Ordered oldest first.
    for (; track != tracks.end() && std::ssize(track->tube.path) >= step_count; ++track) {
      Tube& tube = track->tube;
      if (!is_valid_track(compute_track_statistics(history, tube))) continue;
      tube.activity /= static_cast<float>(tube.path.size());
      tube.is_moving = has_significant_motion(history, tube);
      if (std::ssize(tube.path) < options_.step_count)
        tube.path = options_.upsample_path(tube.path);
      completed.push_back(std::move(tube));
    }
    tracks.erase(tracks.begin(), track);
    options_.filter_candidates(completed);
    std::ranges::move(completed, std::back_inserter(tubes));
  }

  bool is_valid_track(const TrackStatistics& track) const {
    const float deviation = std::max(track.deviation.x, track.deviation.y);
    const bool has_discontinuity = track.max_displacement > kMaxDisplacement &&
                                   track.max_displacement > kMaxDisplacementFraction * track.length;
    return deviation >= options_.min_deviation && deviation <= kMaxDeviation && !has_discontinuity;
  }

  const TrajectoryOptions& options_;
  std::vector<std::vector<Track>> tracks_;  // Indexed by level.
};

class TrajectorySamplerFactory : public SamplerFactory {
 public:
  explicit TrajectorySamplerFactory(Settings& settings) : options_(settings) {}

  TubeLimits get_limits() const override { return options_.get_limits(); }
  std::unique_ptr<Sampler> create_sampler() const override {
    return std::make_unique<TrajectorySampler>(options_);
  }

 private:
  TrajectoryOptions options_;
};

}  // namespace

std::unique_ptr<SamplerFactory> read_trajectory_sampler(Settings settings,
                                                        double /*level_factor*/) {
  return std::make_unique<TrajectorySamplerFactory>(settings);
}

}  // namespace kinema
