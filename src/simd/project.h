#pragma once

#include <span>
#include <vector>

#include "kinema/matrix.h"
#include "simd/tile_map.h"

namespace kinema::simd {

/// A basis function of one variable, without its leading and trailing zeros.
struct BasisFunction {
  int first_index = 0;
  std::vector<float> weights;
};
std::vector<BasisFunction> make_basis_functions(const Matrix& basis);

/// A 2-D basis function: the product of the spatial functions `x_index` along x and `y_index` along
/// y.
struct BasisFunctionPair {
  int x_index;
  int y_index;
};

/// A separable basis for square windows of tiles that cover several steps.
struct WindowBasis {
  int side_tiles;
  std::vector<BasisFunction> spatial_functions;
  std::vector<BasisFunctionPair> pairs;
  std::vector<BasisFunction> temporal_functions;
};

/// Projects windows, each given by its top left tile in `step_count` maps laid out like `map`:
///
///     out[k][p][c] = sum over t, y, x of  ft[k][t] fy[p][y] fx[p][x] tile(t, y, x)[c]
///
/// ft are the temporal functions, and fx[p] and fy[p] the spatial functions of pair p.
/// Writes one row of `out` per window, from row `first_row` and column `first_col` on.
void project_windows(const WindowBasis& basis, const TileMap& map,
                     std::span<const float* const> corners, int step_count, Matrix& out,
                     std::size_t first_row, std::size_t first_col);

}  // namespace kinema::simd
