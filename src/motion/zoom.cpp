#include "motion/zoom.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "core/median.h"

namespace kinema {
namespace {

constexpr int kCellSide = 4;
constexpr double kHalfLifeSeconds = 8;
/// Margin on each side of the moving region, as a fraction of the view.
constexpr double kMarginFraction = 0.1;

/// For each cell, the mean absolute difference between successive frames.
std::vector<float> compute_cell_changes(std::span<const Image> frames, Size grid_size) {
  std::vector<float> changes(grid_size.area());
  std::vector<float> column_sums(grid_size.width * kCellSide);
  const float mean_factor = 1.0F / (kCellSide * kCellSide * (frames.size() - 1));
  for (int top = 0; top < grid_size.height; ++top) {
    std::ranges::fill(column_sums, 0);
    for (std::size_t frame = 1; frame < frames.size(); ++frame) {
      for (int y = top * kCellSide; y < (top + 1) * kCellSide; ++y) {
        const float* before = frames[frame - 1].row(y);
        const float* after = frames[frame].row(y);
        for (std::size_t x = 0; x < column_sums.size(); ++x)
          column_sums[x] += std::abs(after[x] - before[x]);
      }
    }
    for (std::size_t x = 0; x < column_sums.size(); ++x) {
      changes[top * grid_size.width + x / kCellSide] += column_sums[x] * mean_factor;
    }
  }
  return changes;
}

/// The minimum change that is significant relative to `baseline`.
float compute_change_threshold(float baseline, float gain) {
  constexpr float kQuantisationStep = 1;
  return 3 * baseline + std::max(3 / gain, kQuantisationStep) / 255;
}

/// Returns the start of a view of `length` that contains the interval; `start` if it already does.
double compute_view_start(double start, double length, double interval_start,
                          double interval_length) {
  const double margin = kMarginFraction * length;
  const bool contains_interval =
      start <= std::max(interval_start - margin, 0.0) &&
      start + length >= std::min(interval_start + interval_length + margin, 1.0);
  return std::clamp(contains_interval ? start : interval_start + (interval_length - length) / 2,
                    0.0, 1 - length);
}

/// The bounding box of the cells whose change exceeds `threshold`, or nullopt if none.
std::optional<Region> find_motion_region(const std::vector<float>& changes, Size grid_size,
                                         float threshold) {
  int left = grid_size.width;
  int top = grid_size.height;
  int right = 0;
  int bottom = 0;
  for (int cell = 0; cell < grid_size.area(); ++cell) {
    if (changes[cell] <= threshold) continue;
    const auto [y, x] = std::div(cell, grid_size.width);
    left = std::min(left, x);
    top = std::min(top, y);
    right = std::max(right, x + 1);
    bottom = std::max(bottom, y + 1);
  }
  if (right == 0) return std::nullopt;
  const double width = grid_size.width;
  const double height = grid_size.height;
  return Region{left / width, top / height, (right - left) / width, (bottom - top) / height};
}

}  // namespace

Region AutoZoom::update_view(std::span<const Image> frames, double seconds, float gain) {
  if (frames.size() < 2) return view_;
  const Size grid_size{frames[0].width() / kCellSide, frames[0].height() / kCellSide};
  const std::vector<float> changes = compute_cell_changes(frames, grid_size);
  const float noise = compute_upper_median(changes);
  if (noise > compute_change_threshold(std::exchange(previous_noise_, noise), gain)) {
    // Most cells changed abruptly, as at a scene cut, so the state is reset. `find_scene_cut` is
    // more precise in time, but needs frames that are already cropped to this view.
    motion_extent_ = 0;
    return view_ = {};
  }
  const std::optional<Region> motion_region =
      find_motion_region(changes, grid_size, compute_change_threshold(noise, gain));
  if (!motion_region) return view_;

  // Sizes are relative to the height of a 4:3 frame of equal area, for independence of the aspect
  // ratio. Width has half the weight, as it includes the distance that the actor travels.
  const Size size = frames[0].size();
  const double reference_height = std::sqrt(0.75 * size.area());
  const double extent =
      std::max(motion_region->height * size.height, motion_region->width * size.width / 2) /
      reference_height;
  motion_extent_ = std::max(extent, motion_extent_ * std::exp2(-seconds / kHalfLifeSeconds));
  const double max_fitting_zoom =
      (1 - 2 * kMarginFraction) / std::max(motion_region->width, motion_region->height);
  const double target_zoom = std::clamp(std::min(fill_fraction_ / motion_extent_, max_fitting_zoom),
                                        1.0, max_magnification_);

  // Quantising to half octaves, as in the scale pyramid, prevents the zoom from oscillating.
  const double length = std::exp2(-std::floor(2 * std::log2(target_zoom)) / 2);
  view_ = {compute_view_start(view_.left, length, motion_region->left, motion_region->width),
           compute_view_start(view_.top, length, motion_region->top, motion_region->height), length,
           length};
  return view_;
}

}  // namespace kinema
