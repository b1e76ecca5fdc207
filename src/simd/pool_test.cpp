#include "simd/pool.h"

#include <functional>
#include <numbers>

#include "simd/testing.h"

namespace kinema::simd {
namespace {

using ChannelValues = std::vector<double>;

/// Trigonometric reference: the law of sines splits (x, y) between the two adjacent directions.
ChannelValues compute_orientation_bins(double x, double y) {
  constexpr double kSector = std::numbers::pi / 4;
  const double angle = std::atan2(y, x) + 2 * std::numbers::pi;
  const int lower_bin = static_cast<int>(angle / kSector);
  const double angle_offset = angle - lower_bin * kSector;
  ChannelValues bins(8);
  bins[lower_bin % 8] = std::hypot(x, y) * std::sin(kSector - angle_offset) / std::sin(kSector);
  bins[(lower_bin + 1) % 8] = std::hypot(x, y) * std::sin(angle_offset) / std::sin(kSector);
  return bins;
}

/// The reference functions take only x and y, so the time component is derived from them.
double compute_time_component(double x, double y) { return std::sin(9 * x + 5 * y); }

/// Three rings of azimuths and two poles: the elevation is split as an azimuth is.
ChannelValues compute_orientation_bins_3d(double x, double y, double t) {
  const ChannelValues elevations = compute_orientation_bins(std::hypot(x, y), t);
  ChannelValues bins;
  for (const int ring : {7, 0, 1}) {
    for (const double azimuth_weight : compute_orientation_bins(x, y))
      bins.push_back(azimuth_weight * elevations[ring] / std::hypot(x, y));
  }
  bins.insert(bins.end(), {elevations[6], elevations[2]});
  return bins;
}

void expect_pooling_matches_reference(
    const std::function<void(const VectorField&, float, TileMap&)>& kernel,
    const std::function<ChannelValues(double, double)>& reference) {
  const int channel_count = static_cast<int>(reference(1, 1).size());
  for (const Size size : {Size{4, 4}, Size{16, 8}, Size{36, 12}}) {
    VectorField field{make_random_image(size, 1, -1, 1), make_random_image(size, 2, -1, 1)};
    field.t = generate_image(size, [&](int x, int y) {
      return compute_time_component(field.x.row(y)[x], field.y.row(y)[x]);
    });
    run_on_all_targets([&] {
      TileMap tiles(size, channel_count);
      kernel(field, 0.25, tiles);
      kernel(field, 0.75, tiles);
      for (int tile = 0; tile < tiles.grid_size().area(); ++tile) {
        const int left = tile % tiles.grid_size().width;
        const int top = tile / tiles.grid_size().width;
        ChannelValues mean(channel_count);
        for (int pixel = 0; pixel < 16; ++pixel) {
          const int x = left * 4 + pixel % 4;
          const int y = top * 4 + pixel / 4;
          const ChannelValues values = reference(field.x.row(y)[x], field.y.row(y)[x]);
          for (int c = 0; c < channel_count; ++c) mean[c] += values[c] / 16;
        }
        for (int c = 0; c < channel_count; ++c) ASSERT_NEAR(tiles.at(left, top, c), mean[c], 1e-5);
      }
    });
  }
}

TEST(Pool, Raw) {
  expect_pooling_matches_reference(pool_raw, [](double x, double y) {
    return ChannelValues{x, y};
  });
}

TEST(Pool, Rectified) {
  expect_pooling_matches_reference(pool_rectified, [](double x, double y) {
    return ChannelValues{std::max(x, 0.0), std::max(-x, 0.0), std::max(y, 0.0), std::max(-y, 0.0)};
  });
}

TEST(Pool, Abs) {
  expect_pooling_matches_reference(pool_abs, [](double x, double y) {
    return ChannelValues{x, std::abs(x), y, std::abs(y)};
  });
}

TEST(Pool, Orientation) {
  expect_pooling_matches_reference(pool_orientation, compute_orientation_bins);
}

TEST(Pool, OrientationOrRest) {
  expect_pooling_matches_reference(pool_orientation_or_rest, [](double x, double y) {
    const bool is_static = std::hypot(x, y) < kMinOrientedMagnitude;
    ChannelValues bins = is_static ? ChannelValues(8) : compute_orientation_bins(x, y);
    bins.push_back(is_static ? 1 : 0);
    return bins;
  });
}

TEST(Pool, Orientation3d) {
  expect_pooling_matches_reference(pool_orientation_3d, [](double x, double y) {
    return compute_orientation_bins_3d(x, y, compute_time_component(x, y));
  });
}

TEST(Pool, Axis3d) {
  expect_pooling_matches_reference(pool_axis_3d, [](double x, double y) {
    const ChannelValues signed_bins =
        compute_orientation_bins_3d(x, y, compute_time_component(x, y));
    ChannelValues bins;
    for (int bin = 0; bin < 8; ++bin)
      bins.push_back(signed_bins[16 + bin] + signed_bins[(bin + 4) % 8]);
    for (int bin = 0; bin < 4; ++bin) bins.push_back(signed_bins[8 + bin] + signed_bins[12 + bin]);
    bins.push_back(signed_bins[24] + signed_bins[25]);
    return bins;
  });
}

TEST(Pool, Products) {
  expect_pooling_matches_reference(pool_products, [](double x, double y) {
    return ChannelValues{x * x, x * y, y * y};
  });
}

TEST(Pool, Motion) {
  expect_pooling_matches_reference(
      [](const VectorField& field, float weight, TileMap& tiles) {
        pool_motion(field, field.x, field.y, weight, tiles);
      },
      [](double x, double y) {
        return ChannelValues{x, y, std::abs(y - x)};
      });
}

}  // namespace
}  // namespace kinema::simd
