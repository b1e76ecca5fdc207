#include "features/cuts.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/median.h"

namespace kinema {
namespace {

float compute_median_change(const Image& before, const Image& after) {
  constexpr int kStride = 8;
  std::vector<float> changes;
  for (int y = kStride / 2; y < before.height(); y += kStride) {
    for (int x = kStride / 2; x < before.width(); x += kStride) {
      changes.push_back(std::abs(after.row(y)[x] - before.row(y)[x]));
    }
  }
  return compute_upper_median(std::move(changes));
}

}  // namespace

std::optional<double> find_scene_cut(std::span<const WorkingFrame> frames) {
  constexpr std::size_t kMinFrameCount = 4;
  if (frames.size() < kMinFrameCount) return std::nullopt;
  std::vector<std::pair<float, double>> changes;
  for (std::size_t index = 1; index < frames.size(); ++index) {
    changes.emplace_back(compute_median_change(frames[index - 1].image, frames[index].image),
                         (frames[index - 1].time + frames[index].time) / 2);
  }
  std::ranges::sort(changes, std::greater());
  constexpr float kMinChangeMargin = 0.02F;
  if (changes[0].first < 2 * changes[1].first + kMinChangeMargin) return std::nullopt;
  return changes[0].second;
}

}  // namespace kinema
