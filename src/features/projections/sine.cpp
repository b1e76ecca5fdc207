#include <cmath>
#include <numbers>

#include "features/projections.h"

namespace kinema {
namespace {

/// The discrete sine transform of type II: row k has k + 1 half periods.
Matrix build_sine_basis(int degree, int sample_count) {
  return build_unit_norm_rows(degree + 1, sample_count, [&](int row, int sample) {
    return std::sin(std::numbers::pi * (row + 1) * (sample + 0.5) / sample_count);
  });
}

}  // namespace

Projection make_sine_projection() {
  return {"sine", [](int order) { return order + 1; }, build_sine_basis, true};
}

}  // namespace kinema
