// Optical flow to the right, down, left and up, on a coarse grid of the unzoomed frame.
#include <array>
#include <cmath>

#include "simd/vectors.h"
#include "sources/feature_source.h"
#include "sources/grid_pooling.h"
#include "sources/tile_velocities.h"

namespace kinema {
namespace {

class FlowSource final : public FeatureSource {
 public:
  std::size_t get_sums_size() const override { return kDirectionCount * kGrid.area(); }
  std::size_t get_column_count() const override { return get_sums_size(); }
  std::vector<ContextTerm> list_context_terms() const override {
    return {{{{24, kLongContext, 1}}}};
  }

  void accumulate(const SourceChunk& chunk, StepSums& sums) const override {
    for (const auto& step : chunk.pooled_steps) {
      const std::span<float> cells = sums.get_step(chunk.clock.find_step(*step));
      for_each_tile_velocity(*step, [&](Point position, Point velocity, float weight) {
        const std::array<float, kDirectionCount> speeds = {
            std::max(velocity.x, 0.0F), std::max(velocity.y, 0.0F), std::max(-velocity.x, 0.0F),
            std::max(-velocity.y, 0.0F)};
        const auto [column, right] = interpolate_cells(position.x, kGrid.width);
        const auto [row, below] = interpolate_cells(position.y, kGrid.height);
        for (int corner = 0; corner < 4; ++corner) {
          const float corner_weight =
              weight * (corner % 2 == 0 ? 1 - right : right) * (corner < 2 ? 1 - below : below);
          float* cell =
              &cells[kDirectionCount * ((row + corner / 2) * kGrid.width + column + corner % 2)];
          for (int direction = 0; direction < kDirectionCount; ++direction)
            cell[direction] += corner_weight * speeds[direction];
        }
      });
    }
  }

  Matrix compute_rows(MatrixView sums, std::vector<float>& /*state*/) const override {
    // Keeps the flow of sensor noise from being scaled to unit length.
    constexpr float kEpsilon = 0.01F;
    Matrix rows(sums.slice_rows(1, sums.rows - 2));
    for (float& value : rows.values()) value = std::sqrt(value);
    for (std::size_t row = 0; row < rows.rows(); ++row) simd::normalise_l2(rows.row(row), kEpsilon);
    return rows;
  }

 private:
  static constexpr Size kGrid{5, 4};
  static constexpr int kDirectionCount = 4;
};

}  // namespace

NamedSource make_flow_source() { return make_named_source<FlowSource>("flow"); }

}  // namespace kinema
