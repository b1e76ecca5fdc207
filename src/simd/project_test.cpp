#include "simd/project.h"

#include "simd/testing.h"

namespace kinema::simd {
namespace {

constexpr int kStepCount = 3;

std::vector<TileMap> make_random_maps(int channel_count) {
  Random random(1);
  std::vector<TileMap> maps;
  for (int step = 0; step < kStepCount; ++step) {
    TileMap& map = maps.emplace_back(Size{44, 40}, channel_count);
    for (int y = 0; y < 10; ++y) {
      for (int quad = 0; quad < map.count_quads(); ++quad) {
        for (int x = 0; x < 44; ++x) map.row(y, quad)[x] = random.sample_uniform();
      }
    }
  }
  return maps;
}

/// For a window that starts at tile (left, 0), and moves one tile right and down in each step.
std::vector<float> compute_reference_projection(const std::vector<TileMap>& maps, int left,
                                                const Matrix& space,
                                                const std::vector<BasisFunctionPair>& pairs,
                                                const Matrix& time) {
  std::vector<float> out;
  const int side = static_cast<int>(space.cols());
  for (std::size_t k = 0; k < time.rows(); ++k) {
    for (const auto [x_index, y_index] : pairs) {
      for (int c = 0; c < maps[0].channel_count(); ++c) {
        double sum = 0;
        for (int t = 0; t < kStepCount; ++t) {
          for (int tile = 0; tile < side * side; ++tile) {
            const auto [y, x] = std::div(tile, side);
            sum += time(k, t) * space(y_index, y) * space(x_index, x) *
                   maps[t].at(left + t + x, t + y, c);
          }
        }
        out.push_back(sum);
      }
    }
  }
  return out;
}

TEST(Project, MatchesScalarReference) {
  const std::vector<BasisFunctionPair> pairs = {{0, 0}, {1, 0}, {0, 1}};
  for (const int channel_count : {2, 4, 8, 9, 13, 26}) {
    for (const int side : {1, 3, 4, 8}) {
      const std::vector<TileMap> maps = make_random_maps(channel_count);
      Matrix space = make_random_matrix(2, side, 2);
      Matrix time = make_random_matrix(2, kStepCount, 3);
      space(1, 0) = time(0, kStepCount - 1) = 0;
      std::vector<const float*> corners;
      Matrix expected(0, 2 * pairs.size() * channel_count);
      for (const int left : {0, 1}) {
        for (int t = 0; t < kStepCount; ++t) corners.push_back(maps[t].row(t) + (left + t) * 4);
        expected.append_row(compute_reference_projection(maps, left, space, pairs, time));
      }
      run_on_all_targets([&] {
        Matrix out(3, expected.cols() + 5);
        project_windows({side, make_basis_functions(space), pairs, make_basis_functions(time)},
                        maps[0], corners, kStepCount, out, 1, 5);
        EXPECT_LT(compute_max_abs_difference(
                      out.view().slice_rows(1, 2).slice_cols(5, expected.cols()), expected),
                  1e-4);
      });
    }
  }
}

}  // namespace
}  // namespace kinema::simd
