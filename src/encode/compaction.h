#pragma once

#include "kinema/matrix.h"

namespace kinema {

/// Returns at most `dimension_count` orthonormal axes that best preserve the dot products of
/// `signatures`. There are far more columns than rows, so the axes are computed from the Gram
/// matrix.
Matrix fit_compaction(MatrixView signatures, std::size_t dimension_count);

/// Returns `axis_count` orthonormal axes that approximately span the leading principal components
/// of `rows`, by subspace iteration. Axes beyond the rank are zero.
Matrix estimate_principal_axes(Matrix rows, std::size_t axis_count);

/// Returns each signature's coordinates on `axes`, L2-normalised.
Matrix compact_signatures(MatrixView signatures, MatrixView axes);

}  // namespace kinema
