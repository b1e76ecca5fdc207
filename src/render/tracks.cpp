#include <cmath>
#include <set>

#include "render/layer.h"
#include "render/plan.h"

namespace kinema::overlay {
namespace {

/// A trajectory in fractions of the region of interest, and so independent of the zoom region.
class Track {
 public:
  Track(const StepHistory& history, const Tube& tube) {
    for (const auto& [step_index, centre] : tube.path) {
      const PooledStep& step = history[step_index];
      if (!times_.empty() && step.start_seconds <= times_.back()) continue;
      const Point position = step.map_to_frame(tube.level, centre);
      if (!positions_.empty())
        length_ += std::hypot(position.x - positions_.back().x, position.y - positions_.back().y);
      times_.push_back(step.start_seconds);
      positions_.push_back(position);
    }
  }

  double get_start_time() const { return times_.front(); }
  double get_end_time() const { return times_.back(); }
  float length() const { return length_; }

  /// Returns the path in pixels up to `time`, which must be within the track's interval.
  std::vector<Point> compute_path(const Canvas& canvas, double time) const {
    std::vector<Point> points{canvas.to_pixel_point(positions_.front())};
    for (std::size_t next_index = 1; next_index < times_.size() && times_[next_index - 1] < time;
         ++next_index) {
      const auto fraction = static_cast<float>(std::min(
          (time - times_[next_index - 1]) / (times_[next_index] - times_[next_index - 1]), 1.0));
      const Point target = canvas.to_pixel_point(positions_[next_index]);
      points.push_back({std::lerp(points.back().x, target.x, fraction),
                        std::lerp(points.back().y, target.y, fraction)});
    }
    return points;
  }

 private:
  std::vector<double> times_;
  std::vector<Point> positions_;
  float length_ = 0;
};

/// Colours each segment of `path` by its direction, with opacity decreasing with age.
void draw_track_path(Canvas& canvas, std::span<const Point> path) {
  const float unit = canvas.compute_unit_length();
  // Tracks are selected by their total motion, so one that has not moved yet is hidden.
  const float displacement =
      std::hypot(path.back().x - path.front().x, path.back().y - path.front().y);
  const float opacity = std::min(displacement / (4 * unit) - 1, 1.F);
  if (opacity <= 0) return;
  constexpr std::size_t kSegmentSteps = 3;
  constexpr float kFadingSteps = 20;
  Colour head_colour = kWhite;
  for (std::size_t end_index = path.size(); end_index > 1;
       end_index -= std::min(kSegmentSteps, end_index - 1)) {
    const std::span segment = path.first(end_index).last(std::min(kSegmentSteps + 1, end_index));
    const Colour colour = compute_direction_colour(
        {segment.back().x - segment.front().x, segment.back().y - segment.front().y});
    if (end_index == path.size()) head_colour = colour;
    canvas.draw_polyline(
        segment, 1.4F * unit,
        colour.scale_opacity(opacity *
                             std::max(0.95F - (path.size() - end_index) / kFadingSteps, 0.2F)));
  }
  canvas.draw_disc(path.back(), 2.8F * unit, kBlack.scale_opacity(0.5F * opacity));
  canvas.draw_disc(path.back(), 1.9F * unit, head_colour.scale_opacity(opacity));
}

class TracksLayer final : public Layer {
 public:
  TracksLayer(const RenderInput& input, const Recipe& recipe)
      : samplers_(find_samplers_by_type(recipe, "trajectories")),
        tube_reader_(input, recipe.stages(), /*find_tubes=*/true) {}

  void draw(OverlayFrame& frame) override {
    while (const std::optional<TubeBlock> block = tube_reader_.read_tubes_until(frame.time)) {
      for (const SamplerTable& sampler : samplers_) {
        for (const Tube& tube : block->tubes[sampler.index])
          pending_tracks_.emplace_back(block->history, tube);
      }
      std::erase_if(pending_tracks_,
                    [&](const Track& track) { return track.get_end_time() < frame.time; });
    }
    std::erase_if(visible_tracks_,
                  [&](const Track& track) { return track.get_end_time() < frame.time; });
    select_visible_tracks(frame.canvas, frame.time);
    for (const Track& track : visible_tracks_)
      draw_track_path(frame.canvas, track.compute_path(frame.canvas, frame.time));
  }

 private:
  /// Skips a track that starts in an occupied grid cell; drawing all tracks would occlude the
  /// frame.
  void select_visible_tracks(const Canvas& canvas, double time) {
    std::set<std::pair<int, int>> occupied_cells;
    const auto try_occupy_cell = [&](const Track& track) {
      const float cell_size = 18 * canvas.compute_unit_length();
      const Point position = track.compute_path(canvas, time).back();
      return occupied_cells.emplace(position.x / cell_size, position.y / cell_size).second;
    };
    std::ranges::for_each(visible_tracks_, try_occupy_cell);
    const auto first_started =
        std::stable_partition(pending_tracks_.begin(), pending_tracks_.end(),
                              [&](const Track& track) { return track.get_start_time() > time; });
    const std::span started(first_started, pending_tracks_.end());
    std::ranges::stable_sort(started, std::ranges::greater(), &Track::length);
    for (Track& track : started) {
      if (track.get_end_time() >= time && try_occupy_cell(track))
        visible_tracks_.push_back(std::move(track));
    }
    pending_tracks_.erase(first_started, pending_tracks_.end());
  }

  std::vector<SamplerTable> samplers_;
  AnalysisReader tube_reader_;
  std::vector<Track> pending_tracks_;
  std::vector<Track> visible_tracks_;
};

}  // namespace

std::unique_ptr<Layer> make_tracks_layer(const RenderInput& input, const Recipe& recipe) {
  return std::make_unique<TracksLayer>(input, recipe);
}

}  // namespace kinema::overlay
