#include "features/separations.h"

#include "simd/pool.h"

namespace kinema {

namespace {

/// Repeats the mirror `azimuths` for three elevation rings; the two poles are unchanged.
Mirror make_spherical_mirror(const Mirror& azimuths) {
  Mirror mirror = nest_mirrors(make_identity_mirror(3), azimuths);
  append_mirror(mirror, make_identity_mirror(2));
  return mirror;
}

}  // namespace

std::span<const Separation> list_separations() {
  static const std::vector<Separation> all_separations = {
      {"raw", simd::pool_raw, {{0, -1}, {1}}, {{0}, {1, -1}}},
      {"rectified", simd::pool_rectified, {{1}, {0}, {2}, {3}}, {{0}, {1}, {3}, {2}}},
      {"abs", simd::pool_abs, {{0, -1}, {1}, {2}, {3}}, {{0}, {1}, {2, -1}, {3}}},
      {"orientation",
       simd::pool_orientation,
       {{4}, {3}, {2}, {1}, {0}, {7}, {6}, {5}},
       {{0}, {7}, {6}, {5}, {4}, {3}, {2}, {1}}},
      {"orientation-or-rest",
       simd::pool_orientation_or_rest,
       {{4}, {3}, {2}, {1}, {0}, {7}, {6}, {5}, {8}},
       {{0}, {7}, {6}, {5}, {4}, {3}, {2}, {1}, {8}}},
      {"orientation-3d", simd::pool_orientation_3d,
       make_spherical_mirror({{4}, {3}, {2}, {1}, {0}, {7}, {6}, {5}}),
       make_spherical_mirror({{0}, {7}, {6}, {5}, {4}, {3}, {2}, {1}}), true},
      {"axis-3d",
       simd::pool_axis_3d,
       {{4}, {3}, {2}, {1}, {0}, {7}, {6}, {5}, {8}, {11}, {10}, {9}, {12}},
       {{0}, {7}, {6}, {5}, {4}, {3}, {2}, {1}, {8}, {11}, {10}, {9}, {12}},
       true},
  };
  return all_separations;
}

}  // namespace kinema
