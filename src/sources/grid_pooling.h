#pragma once

#include <span>

#include "core/image.h"
#include "kinema/matrix.h"

namespace kinema {

/// A position between the centres of two adjacent grid cells.
struct CellWeights {
  int first_cell;
  /// The weight of the next cell. That of `first_cell` is the remainder.
  float next_weight;
};

/// `position` is from 0 to 1 along an axis of `cell_count` cells, which must be at least 2.
CellWeights interpolate_cells(float position, int cell_count);

/// Writes the square root of the bilinearly weighted mean of `plane` in each cell of `grid`, row by
/// row. `plane` must not be negative.
void pool_root_means(MatrixView plane, Size grid, std::span<float> cells);

}  // namespace kinema
