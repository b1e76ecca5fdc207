// The ten dictionaries of one scale, compared with one Faiss or VLFeat call per dictionary.

#include <faiss/Clustering.h>
#include <faiss/IndexFlat.h>
#include <omp.h>
#include <vl/kmeans.h>

#include <algorithm>

#include "encode/dictionaries.h"
#include "harness.h"
#include "samples.h"
#include "simd/pairwise.h"

namespace kinema::bench {
namespace {

constexpr int kRestarts = 10;
/// Faiss's default. VLFeat stops sooner when it has converged.
constexpr int kMaxKMeansIterations = 25;

Matrix cluster_with_faiss(const Matrix& points, std::size_t word_count, int restart_count) {
  omp_set_num_threads(1);
  faiss::Clustering clustering(static_cast<int>(points.cols()), static_cast<int>(word_count));
  clustering.niter = kMaxKMeansIterations;
  clustering.nredo = restart_count;
  clustering.min_points_per_centroid = 1;
  faiss::IndexFlatL2 index(clustering.d);
  clustering.train(points.rows(), points.data(), index);
  return Matrix({clustering.centroids.data(), word_count, points.cols(), points.cols()});
}

Matrix cluster_with_vlfeat(const Matrix& points, std::size_t word_count, int restart_count) {
  vl_set_num_threads(1);
  const std::unique_ptr<VlKMeans, void (*)(VlKMeans*)> kmeans(
      vl_kmeans_new(VL_TYPE_FLOAT, VlDistanceL2), vl_kmeans_delete);
  vl_kmeans_set_algorithm(kmeans.get(), VlKMeansElkan);
  vl_kmeans_set_initialization(kmeans.get(), VlKMeansPlusPlus);
  vl_kmeans_set_max_num_iterations(kmeans.get(), kMaxKMeansIterations);
  vl_kmeans_set_num_repetitions(kmeans.get(), restart_count);
  vl_kmeans_cluster(kmeans.get(), points.data(), points.cols(), points.rows(), word_count);
  const auto* centres = static_cast<const float*>(vl_kmeans_get_centers(kmeans.get()));
  return Matrix({centres, word_count, points.cols(), points.cols()});
}

double compute_squared_error(const Matrix& points, const Matrix& centres) {
  const Matrix squared_distances =
      simd::compute_pairwise(simd::PairwiseMeasure::kSquaredEuclidean, points, centres);
  double error = 0;
  for (std::size_t row = 0; row < squared_distances.rows(); ++row)
    error += std::ranges::min(squared_distances.row(row));
  return error;
}

/// Both implementations keep the best of `state.range(0)` runs. An error ratio below 1 means that
/// Kinema's error is lower.
void benchmark_dictionaries(benchmark::State& state,
                            Matrix (*peer)(const Matrix&, std::size_t, int)) {
  static const Matrix points = sample_reduced_descriptors("asymmetric-mcs", 8000, 64);
  const auto restart_count = static_cast<int>(state.range(0));
  std::vector<std::size_t> sizes;
  for (std::size_t word_count = 100; word_count <= std::min<std::size_t>(1000, points.rows());
       word_count += 100)
    sizes.push_back(word_count);
  if (sizes.empty()) return state.SkipWithError("too few features");
  std::vector<Codebook> codebooks;
  std::vector<Matrix> peer_centres;
  time_against_peer(
      state, [&] { codebooks = fit_dictionaries(points, sizes, restart_count, 1); },
      [&] {
        for (const std::size_t word_count : sizes)
          peer_centres.push_back(peer(points, word_count, restart_count));
      });
  std::vector<double> ratios;
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    ratios.push_back(compute_squared_error(points, codebooks[index].centres()) /
                     compute_squared_error(points, peer_centres[index]));
  }
  state.counters["points"] = static_cast<double>(points.rows());
  state.counters["best_error_ratio"] = std::ranges::min(ratios);
  state.counters["worst_error_ratio"] = std::ranges::max(ratios);
}
BENCHMARK_CAPTURE(benchmark_dictionaries, faiss, cluster_with_faiss)
    ->Arg(1)
    ->Arg(kRestarts)
    ->Iterations(1);
BENCHMARK_CAPTURE(benchmark_dictionaries, vlfeat, cluster_with_vlfeat)
    ->Arg(1)
    ->Arg(kRestarts)
    ->Iterations(1);

}  // namespace
}  // namespace kinema::bench
