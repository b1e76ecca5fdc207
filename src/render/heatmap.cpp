#include "render/heatmap.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kinema::overlay {
namespace {

constexpr int kTileSide = simd::TileMap::kTileSide;

/// Half a sine period over [`start`, `end`], sampled at the centres of the tiles on one axis.
struct SineWindow {
  SineWindow(float start, float end, int tile_count)
      : first_tile(std::clamp<int>(start, 0, tile_count - 1)) {
    for (int tile = first_tile; tile < std::clamp<int>(std::ceil(end), first_tile + 1, tile_count);
         ++tile) {
      const float phase = std::clamp((tile + 0.5F - start) / (end - start), 0.05F, 0.95F);
      weights.push_back(std::sin(std::numbers::pi_v<float> * phase));
    }
  }

  int first_tile;
  std::vector<float> weights;
};

/// Calls `visit(x, y, weight)` for each tile of a step's finest level that a tube's window covers.
template <class Visitor>
void visit_covered_tiles(const PooledStep& step, const Tube& tube, Point centre, Visitor visit) {
  const PooledStep::Level& finest = step.levels[0];
  const Size grid_size{finest.size.width / kTileSide, finest.size.height / kTileSide};
  const auto compute_corner = [&](float sign) {
    const float half_extent = sign * tube.side_tiles * kTileSide / 2;
    return step.map_from_frame(
        0, step.map_to_frame(tube.level, {centre.x + half_extent, centre.y + half_extent}));
  };
  const SineWindow column_window(compute_corner(-1).x / kTileSide, compute_corner(1).x / kTileSide,
                                 grid_size.width);
  const SineWindow row_window(compute_corner(-1).y / kTileSide, compute_corner(1).y / kTileSide,
                              grid_size.height);

  // Keeps the weights positive for a static window, or a recipe without optical flow.
  constexpr float kMinActivity = 1e-3F;
  const std::vector<float>& activity = finest.motion.activity();
  for (int y = row_window.first_tile; const float row_weight : row_window.weights) {
    for (int x = column_window.first_tile; const float weight : column_window.weights) {
      const float tile_activity = activity.empty() ? 0 : activity[y * grid_size.width + x];
      visit(x++, y, row_weight * weight * (tile_activity + kMinActivity));
    }
    ++y;
  }
}

}  // namespace

void AttributionHeatmap::add(const StepHistory& history, const Tube& tube, float attribution) {
  // Each step is weighted by the square root of its total; linear weights would make the heatmap
  // flicker as the speed changes.
  std::vector<float> sqrt_weights;
  for (const auto& [step_index, centre] : tube.path) {
    float total = 0;
    visit_covered_tiles(history[step_index], tube, centre,
                        [&](int, int, float weight) { total += weight; });
    sqrt_weights.push_back(std::sqrt(total));
  }
  const float attribution_per_weight =
      attribution / std::reduce(sqrt_weights.begin(), sqrt_weights.end());
  for (auto sqrt_weight = sqrt_weights.begin(); const auto& [step_index, centre] : tube.path) {
    Image& attributions = get_or_create_slice(history, step_index).attributions;
    const float gain = attribution_per_weight / *sqrt_weight++;
    visit_covered_tiles(history[step_index], tube, centre, [&](int x, int y, float weight) {
      attributions.row(y)[x] += gain * weight;
    });
  }
}

AttributionHeatmap::StepSlice& AttributionHeatmap::get_or_create_slice(const StepHistory& history,
                                                                       std::int64_t step_index) {
  if (!slices_.contains(step_index)) {
    const PooledStep& step = history[step_index];
    const auto [width, height] = step.levels[0].size;
    slices_[step_index] = {step.start_seconds, step.duration_seconds, step.view,
                           Image({width / kTileSide, height / kTileSide})};
  }
  return slices_[step_index];
}

void AttributionHeatmap::render(double time, Image& map) {
  std::erase_if(slices_, [&](const auto& entry) {
    return entry.second.compute_mid_time() + entry.second.duration_seconds <= time;
  });
  map.clear();
  // Interpolates linearly in time between the midpoints of consecutive steps.
  for (auto& [step_index, slice] : slices_) {
    const double weight = 1 - std::abs(time - slice.compute_mid_time()) / slice.duration_seconds;
    if (weight > 0) slice.add_to(map, weight);
  }
}

void AttributionHeatmap::StepSlice::add_to(Image& map, float weight) {
  attributions.extend_edges();
  const float gain =
      weight * attributions.size().area() / (duration_seconds * view.width * view.height);
  for (int y = 0; y < map.height(); ++y) {
    const double normalised_y = ((y + 0.5) / map.height() - view.top) / view.height;
    for (int x = 0; normalised_y >= 0 && normalised_y < 1 && x < map.width(); ++x) {
      const double normalised_x = ((x + 0.5) / map.width() - view.left) / view.width;
      if (normalised_x < 0 || normalised_x >= 1) continue;
      const float column = normalised_x * attributions.width() - 0.5;
      const float row = normalised_y * attributions.height() - 0.5;
      const int left = std::floor(column);
      const int top = std::floor(row);
      const auto interpolate_row = [&](const float* values) {
        return values[left] + (column - left) * (values[left + 1] - values[left]);
      };
      const float upper = interpolate_row(attributions.row(top));
      map.row(y)[x] +=
          gain * (upper + (row - top) * (interpolate_row(attributions.row(top + 1)) - upper));
    }
  }
}

}  // namespace kinema::overlay
