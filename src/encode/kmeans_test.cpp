#include "encode/kmeans.h"

#include <tbb/task_arena.h>

#include "encode/testing.h"

namespace kinema {
namespace {

TEST(Kmeans, FindsSeparateClusters) {
  const Matrix expected = make_random_matrix(6, 19, 1);
  const Codebook codebook = fit_kmeans(make_clustered_points(expected, 6000, 0.05, 2), 6, 5, 3);
  Matrix actual(0, 19);
  for (const int word : codebook.find_nearest_words(expected))
    actual.append_row(codebook.centres().row(word));
  EXPECT_LT(compute_max_abs_difference(actual, expected), 0.01);
}

TEST(Kmeans, MakesNoMoreWordsThanThereAreDistinctPoints) {
  EXPECT_EQ(fit_kmeans(make_clustered_points(make_random_matrix(3, 5, 1), 90, 0, 2), 8, 5, 3)
                .word_count(),
            3U);
}

TEST(Kmeans, DependsOnTheSeedButNotOnThreads) {
  const Matrix points = make_random_matrix(40'000, 8, 1);
  const auto fit_centres = [&](int thread_count, std::uint64_t seed) {
    return tbb::task_arena(thread_count)
        .execute([&] { return fit_kmeans(points, 9, 3, seed); })
        .centres();
  };
  EXPECT_EQ(fit_centres(1, 1), fit_centres(2, 1));
  EXPECT_NE(fit_centres(1, 1), fit_centres(1, 2));
}

}  // namespace
}  // namespace kinema
