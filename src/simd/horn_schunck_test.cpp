#include "simd/horn_schunck.h"

#include <algorithm>

#include "simd/testing.h"

namespace kinema::simd {
namespace {

Image compute_reference_warp(const Image& source, const VectorField& flow) {
  return generate_image(source.size(), [&](int x, int y) {
    const float source_x = std::clamp(x + flow.x.row(y)[x], 0.0F, source.width() - 1.0F);
    const float source_y = std::clamp(y + flow.y.row(y)[x], 0.0F, source.height() - 1.0F);
    const int left = static_cast<int>(source_x);
    const int top = static_cast<int>(source_y);
    const auto interpolate_row = [&](int row) {
      return std::lerp(source.row(row)[left], source.row(row)[left + 1], source_x - left);
    };
    return std::lerp(interpolate_row(top), interpolate_row(top + 1), source_y - top);
  });
}

/// The standard update with unscaled terms, in the kernel's row order.
void apply_reference_sweep(const Image& before, const Image& after, const VectorField& initial_flow,
                           double smoothness, VectorField& flow) {
  const Image mean = generate_image(
      before.size(), [&](int x, int y) { return (before.row(y)[x] + after.row(y)[x]) / 2; });
  for (const int parity : {0, 1}) {
    const VectorField previous_flow{flow.x.clone(), flow.y.clone()};
    for (int y = parity; y < before.height(); y += 2) {
      for (int x = 0; x < before.width(); ++x) {
        const auto average_neighbours = [&](const Image& f) {
          return (f.row(y)[x - 1] + f.row(y)[x + 1] + f.row(y - 1)[x] + f.row(y + 1)[x]) / 4;
        };
        const double ix = (mean.row(y)[x + 1] - mean.row(y)[x - 1]) / 2;
        const double iy = (mean.row(y + 1)[x] - mean.row(y - 1)[x]) / 2;
        const double error = ix * (average_neighbours(previous_flow.x) - initial_flow.x.row(y)[x]) +
                             iy * (average_neighbours(previous_flow.y) - initial_flow.y.row(y)[x]) +
                             after.row(y)[x] - before.row(y)[x];
        flow.x.row(y)[x] =
            average_neighbours(previous_flow.x) - ix * error / (smoothness + ix * ix + iy * iy);
        flow.y.row(y)[x] =
            average_neighbours(previous_flow.y) - iy * error / (smoothness + ix * ix + iy * iy);
      }
    }
    flow.x.extend_edges();
    flow.y.extend_edges();
  }
}

TEST(HornSchunckKernels, WarpMatchesScalarReferenceForSmoothAndDiscontinuousFlow) {
  for (const Size size : kEdgeCaseSizes) {
    for (const auto& [low, high] : {std::pair{-0.4, 0.4}, {2.6, 3.4}, {-21, -20}, {-30, 30}}) {
      const Image source = make_random_image(size, 1);
      const VectorField flow{make_random_image(size, 2, low, high),
                             make_random_image(size, 3, low, high)};
      const Image expected = compute_reference_warp(source, flow);
      run_on_all_targets([&] {
        Image target;
        warp_image(source, flow, target);
        EXPECT_LT(compute_max_abs_difference(target, expected), 1e-5);
      });
    }
  }
}

TEST(HornSchunckKernels, RelaxationMatchesScalarReference) {
  constexpr int kSweepCount = 5;
  for (const Size size : kEdgeCaseSizes) {
    const Image before = make_random_image(size, 1);
    const Image after = make_random_image(size, 2);
    const VectorField initial_flow{make_random_image(size, 3), make_random_image(size, 4)};
    VectorField expected{initial_flow.x.clone(), initial_flow.y.clone()};
    for (int sweep = 0; sweep < kSweepCount; ++sweep)
      apply_reference_sweep(before, after, initial_flow, 0.1, expected);
    run_on_all_targets([&] {
      VectorField flow{initial_flow.x.clone(), initial_flow.y.clone()};
      FlowConstraint constraint;
      linearise_constraint(before, after, flow, 0.1, constraint);
      relax_flow(constraint, kSweepCount, flow);
      EXPECT_LT(compute_max_abs_difference(flow.x, expected.x), 1e-5);
      EXPECT_LT(compute_max_abs_difference(flow.y, expected.y), 1e-5);
    });
  }
}

}  // namespace
}  // namespace kinema::simd
