#include "features/mirror.h"

namespace kinema {

void append_mirror(Mirror& mirror, const Mirror& suffix) {
  const int offset = static_cast<int>(mirror.size());
  for (const auto [source_index, sign] : suffix) mirror.push_back({offset + source_index, sign});
}

Mirror nest_mirrors(const Mirror& outer, const Mirror& inner) {
  Mirror nested;
  for (const auto [block_index, block_sign] : outer) {
    for (const auto [source_index, sign] : inner) {
      nested.push_back(
          {block_index * static_cast<int>(inner.size()) + source_index, block_sign * sign});
    }
  }
  return nested;
}

Mirror compose_mirrors(const Mirror& first, const Mirror& second) {
  Mirror composed;
  for (const auto [source_index, sign] : second) {
    composed.push_back({first[source_index].source_index, first[source_index].sign * sign});
  }
  return composed;
}

Mirror make_identity_mirror(std::size_t size) {
  Mirror identity;
  for (std::size_t index = 0; index < size; ++index) identity.push_back({static_cast<int>(index)});
  return identity;
}

Matrix apply_mirror(const Mirror& mirror, MatrixView rows) {
  assert(mirror.size() == rows.cols);
  Matrix reflected(rows.rows, rows.cols);
  float* output = reflected.data();
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const float* input = rows.row(row).data();
    for (const auto [source_index, sign] : mirror) *output++ = sign * input[source_index];
  }
  return reflected;
}

}  // namespace kinema
