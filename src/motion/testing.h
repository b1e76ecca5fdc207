#pragma once

#include "core/testing.h"

namespace kinema {

/// A smooth pattern with detail at several scales and in all directions, defined everywhere.
inline double sample_texture(double x, double y) {
  return 0.5 + 0.15 * std::sin(0.11 * x + 0.05 * y) + 0.15 * std::sin(0.13 * y - 0.06 * x + 1) +
         0.08 * std::sin(0.37 * x - 0.21 * y + 2) + 0.08 * std::sin(0.19 * x + 0.41 * y + 3);
}

}  // namespace kinema
