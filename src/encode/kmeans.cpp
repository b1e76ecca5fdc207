#include "encode/kmeans.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/random.h"
#include "encode/block_sums.h"
#include "simd/pairwise.h"

namespace kinema {
namespace {

/// Seeding is serial, so it considers only this many points per word.
constexpr std::size_t kCandidatesPerWord = 32;

/// k-means++: each new centre is drawn in proportion to its squared distance from the others.
Matrix initialise_centres(MatrixView points, std::size_t word_count, Random random) {
  std::vector<std::size_t> order(points.rows);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  order.resize(std::min(order.size(), word_count * kCandidatesPerWord));
  Matrix candidates(0, points.cols);
  for (const std::size_t row : order) candidates.append_row(points.row(row));

  Matrix centres(0, points.cols);
  std::vector<float> min_distances(order.size(), std::numeric_limits<float>::max());
  std::vector<double> cumulative_weights(order.size());
  for (std::size_t sampled_row = 0; centres.rows() < word_count;) {
    centres.append_row(candidates.row(sampled_row));
    const Matrix distances =
        simd::compute_pairwise(simd::PairwiseMeasure::kSquaredEuclidean,
                               candidates.view().slice_rows(sampled_row, 1), candidates);
    double total = 0;
    for (std::size_t row = 0; row < min_distances.size(); ++row) {
      min_distances[row] = std::min(min_distances[row], distances(0, row));
      cumulative_weights[row] = total += min_distances[row];
    }
    if (total == 0) break;
    sampled_row = std::ranges::upper_bound(cumulative_weights, random.sample_uniform(0, total)) -
                  cumulative_weights.begin();
  }
  return centres;
}

/// Moves each centre to the mean of its points. The centre of an empty cluster is unchanged.
Matrix update_centres(const Codebook& codebook, MatrixView points) {
  const std::size_t residual_size = codebook.get_residual_size();
  const std::vector<float> sums = sum_in_blocks(points, codebook.word_count() * residual_size,
                                                [&](MatrixView rows, std::span<float> block_sums) {
                                                  codebook.add_residuals(rows, block_sums);
                                                });
  Matrix centres = codebook.centres();
  for (std::size_t word = 0; word < centres.rows(); ++word) {
    const float* residual = &sums[word * residual_size];
    const float count = std::max(residual[centres.cols()], 1.0F);
    for (std::size_t d = 0; d < centres.cols(); ++d) centres(word, d) += residual[d] / count;
  }
  return centres;
}

}  // namespace

Codebook fit_kmeans(MatrixView points, std::size_t word_count, int iteration_count,
                    std::uint64_t seed) {
  assert(points.rows > 0 && word_count > 0);
  Codebook codebook(initialise_centres(points, word_count, Random(seed)));
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    codebook = Codebook(update_centres(codebook, points));
  }
  return codebook;
}

}  // namespace kinema
