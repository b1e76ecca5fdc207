// The amount of motion, and the size, position and elongation of the foreground.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "simd/vectors.h"
#include "sources/thumbnail_source.h"
#include "sources/tile_velocities.h"

namespace kinema {
namespace {

/// In frame widths per second.
constexpr std::array kSpeedThresholds = {0.006F, 0.016F, 0.04F, 0.1F, 0.24F};
constexpr std::array kChangeThresholds = {0.01F, 0.03F, 0.1F};
constexpr std::size_t kShapeStatisticCount = 10;

/// Returns statistics of the first and second moments, each with a deviation of about 1.
std::array<float, kShapeStatisticCount> describe_shape(const Matrix& brighter,
                                                       const Matrix& darker) {
  // Per column: the sums of brighter, and of both times 1, y and y squared.
  Matrix column_sums(4, brighter.cols());
  const float unit = 2.0F / brighter.cols();
  for (std::size_t row = 0; row < brighter.rows(); ++row) {
    const float y = (row + 0.5F - brighter.rows() / 2.0F) * unit;
    simd::add_elements(brighter.row(row), column_sums.row(0));
    for (const Matrix* plane : {&brighter, &darker}) {
      simd::add_elements(plane->row(row), column_sums.row(1));
      simd::add_scaled(y, plane->row(row), column_sums.row(2));
      simd::add_scaled(y * y, plane->row(row), column_sums.row(3));
    }
  }
  const auto sum_moment = [&](std::size_t row, int x_power) {
    float sum = 0;
    for (std::size_t column = 0; column < column_sums.cols(); ++column) {
      const float x = (column + 0.5F) * unit - 1;
      sum += column_sums(row, column) * std::array{1.0F, x, x * x}[x_power];
    }
    return sum;
  };
  const float mass = sum_moment(1, 0) + 1;
  const float x = sum_moment(1, 1) / mass;
  const float y = sum_moment(2, 0) / mass;
  const float xx = sum_moment(1, 2) / mass - x * x;
  const float xy = sum_moment(2, 1) / mass - x * y;
  const float yy = sum_moment(3, 0) / mass - y * y;
  const float anisotropy = std::hypot(xx - yy, 2 * xy);
  return {std::log(mass) - 3,
          std::log(sum_moment(0, 0) + 1) - 2,
          std::sqrt(mass) / 3 - 2,
          4 * x,
          4 * y,
          6 * std::hypot(x, y) - 2,
          6 * std::sqrt(std::abs(xx + yy)) - 3,
          8 * std::sqrt(std::abs(xx + yy - anisotropy)) - 3,
          5 * anisotropy / (xx + yy + 0.01F) - 2,
          4 * (xx - yy) / (xx + yy + 0.01F)};
}

class StatisticsSource final : public ThumbnailSource {
 public:
  std::size_t get_sums_size() const override { return kPixelSumCount + kSpeedThresholds.size(); }
  std::size_t get_column_count() const override {
    return kShapeStatisticCount + kSpeedThresholds.size() + kChangeThresholds.size();
  }
  std::vector<ContextTerm> list_context_terms() const override {
    return {{{{16, kLongContext, 0.5F}}}};
  }

  void accumulate(const SourceChunk& chunk, StepSums& sums) const override {
    ThumbnailSource::accumulate(chunk, sums);
    for (const auto& step : chunk.pooled_steps) {
      const std::span<float> areas =
          sums.get_step(chunk.clock.find_step(*step)).subspan(kPixelSumCount);
      const auto inverse_seconds = static_cast<float>(1 / chunk.clock.grid.step_seconds);
      for_each_tile_velocity(*step, [&](Point /*position*/, Point velocity, float weight) {
        const float speed = std::sqrt(velocity.x * velocity.x + velocity.y * velocity.y);
        for (std::size_t index = 0; index < areas.size(); ++index)
          areas[index] += speed > kSpeedThresholds[index] ? weight * inverse_seconds : 0;
      });
    }
  }

 private:
  void describe_step(const StepImages& images, std::span<float> row) const override {
    auto output = std::ranges::copy(
                      describe_shape(compute_foreground(images, 1), compute_foreground(images, -1)),
                      row.begin())
                      .out;
    for (const float area : images.appended_sums)
      *output++ = (std::log(area + 0.003F) + 3.5F) / 1.3F;
    for (const float threshold : kChangeThresholds) {
      int changed_count = 0;
      for (std::size_t pixel = 0; pixel < kPixelSumCount - 1; ++pixel)
        changed_count +=
            std::abs(images.current.data[pixel] - images.previous.data[pixel]) > threshold;
      *output++ = (std::log(changed_count / (kPixelSumCount - 1.0F) + 0.001F) + 4) / 1.3F;
    }
  }
};

}  // namespace

NamedSource make_statistics_source() { return make_named_source<StatisticsSource>("statistics"); }

}  // namespace kinema
