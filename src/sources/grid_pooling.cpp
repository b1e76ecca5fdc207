#include "sources/grid_pooling.h"

#include <algorithm>
#include <cmath>

#include "simd/vectors.h"

namespace kinema {

CellWeights interpolate_cells(float position, int cell_count) {
  const float cell = std::clamp(position * cell_count - 0.5F, 0.0F, cell_count - 1.0F);
  const int first_cell = std::min(static_cast<int>(cell), cell_count - 2);
  return {first_cell, cell - first_cell};
}

void pool_root_means(MatrixView plane, Size grid, std::span<float> cells) {
  Matrix row_sums(grid.height, plane.cols);
  for (std::size_t y = 0; y < plane.rows; ++y) {
    const auto [cell, weight] = interpolate_cells((y + 0.5F) / plane.rows, grid.height);
    simd::add_scaled(1 - weight, plane.row(y), row_sums.row(cell));
    simd::add_scaled(weight, plane.row(y), row_sums.row(cell + 1));
  }
  std::ranges::fill(cells, 0);
  for (std::size_t x = 0; x < plane.cols; ++x) {
    const auto [cell, weight] = interpolate_cells((x + 0.5F) / plane.cols, grid.width);
    for (int y = 0; y < grid.height; ++y) {
      cells[y * grid.width + cell] += (1 - weight) * row_sums(y, x);
      cells[y * grid.width + cell + 1] += weight * row_sums(y, x);
    }
  }
  for (float& cell : cells) cell = std::sqrt(cell * grid.area() / (plane.rows * plane.cols));
}

}  // namespace kinema
