#include "simd/regroup.h"

#include <algorithm>
#include <numeric>

#include "simd/testing.h"

namespace kinema::simd {
namespace {

TEST(Regroup, TopKMatchesPrefixOfSortedList) {
  const Matrix values = make_random_matrix(1, 320, 1);
  for (const int count : {3, 33, 301}) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(), [&](int index) { return values(0, index); });
    order.resize(std::min(count, TopKSelector::kCount));
    run_on_all_targets([&] {
      TopKSelector selector;
      selector.insert_values(values.values().first(2), 0);
      selector.insert_values(values.values().subspan(2, count - 2), 2);
      EXPECT_THAT(std::vector(selector.top_indices + 1, selector.top_indices + 1 + order.size()),
                  order);
    });
  }
}

Clustering make_reference_clustering(const Matrix& points, const std::vector<int>& assignments,
                                     int cluster_count) {
  Clustering clustering{assignments, std::vector<int>(cluster_count),
                        Matrix(cluster_count, points.cols())};
  for (const int cluster : assignments) ++clustering.cluster_sizes[cluster];
  for (std::size_t row = 0; row < points.rows(); ++row) {
    for (std::size_t d = 0; d < points.cols(); ++d) {
      clustering.means(assignments[row], d) +=
          points(row, d) / clustering.cluster_sizes[assignments[row]];
    }
  }
  return clustering;
}

double compute_reference_error(const Matrix& points, const std::vector<int>& assignments,
                               int cluster_count) {
  const Matrix means = make_reference_clustering(points, assignments, cluster_count).means;
  double error = 0;
  for (std::size_t row = 0; row < points.rows(); ++row) {
    for (std::size_t d = 0; d < points.cols(); ++d)
      error += std::pow(points(row, d) - means(assignments[row], d), 2);
  }
  return error;
}

TEST(Regroup, ReassignsEachPointToMinimiseError) {
  constexpr int kPointCount = 30;
  constexpr int kClusterCount = 7;
  constexpr int kDegree = 4;
  const Matrix points = make_random_matrix(kPointCount, 32, 1);
  Random random(2);
  std::vector<int> neighbours(kPointCount * kDegree);
  for (int& neighbour : neighbours) neighbour = static_cast<int>(random.sample_index(kPointCount));
  std::vector<int> initial_assignments(kPointCount);
  for (int row = 0; row < kPointCount; ++row) initial_assignments[row] = row % kClusterCount;

  std::vector<int> expected = initial_assignments;
  for (int row = 0; row < kPointCount; ++row) {
    if (std::ranges::count(expected, expected[row]) == 1) continue;
    const std::vector<int> before = expected;
    for (const int neighbour : std::span(neighbours).subspan(row * kDegree, kDegree)) {
      std::vector<int> moved = before;
      moved[row] = before[neighbour];
      if (compute_reference_error(points, moved, kClusterCount) <
          compute_reference_error(points, expected, kClusterCount))
        expected = moved;
    }
  }
  run_on_all_targets([&] {
    Clustering clustering = make_reference_clustering(points, initial_assignments, kClusterCount);
    EXPECT_GT(run_hartigan_pass(points, neighbours, clustering), 5U);
    EXPECT_EQ(clustering.assignments, expected);
    EXPECT_LT(
        compute_max_abs_difference(
            clustering.means, make_reference_clustering(points, expected, kClusterCount).means),
        1e-5);
  });
}

}  // namespace
}  // namespace kinema::simd
