#pragma once

#include <span>
#include <vector>

#include "kinema/matrix.h"

namespace kinema {

/// The signed permutation that a horizontal flip of the video applies to a vector: output[i] =
/// mirror[i].sign * input[mirror[i].source_index]. Mirroring thus needs no second decode.
struct MirrorEntry {
  int source_index;
  float sign = 1;
};
using Mirror = std::vector<MirrorEntry>;

/// Extends `mirror` to the concatenation of its vector and that of `suffix`.
void append_mirror(Mirror& mirror, const Mirror& suffix);
/// The mirror of a vector that holds an `inner` vector for each value of `outer`.
Mirror nest_mirrors(const Mirror& outer, const Mirror& inner);
/// Returns the mirror that applies `first`, then `second`.
Mirror compose_mirrors(const Mirror& first, const Mirror& second);
Mirror make_identity_mirror(std::size_t size);

Matrix apply_mirror(const Mirror& mirror, MatrixView rows);

}  // namespace kinema
