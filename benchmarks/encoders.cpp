// Gaussian mixtures and Fisher vectors compared with VLFeat's, on real descriptors.

#include <vl/fisher.h>
#include <vl/generic.h>
#include <vl/gmm.h>

#include <cmath>

#include "encode/encoder.h"
#include "encode/mixture.h"
#include "harness.h"
#include "samples.h"

namespace kinema::bench {
namespace {

constexpr std::size_t kPointCount = 40'000;
constexpr std::size_t kDimensions = 48;
constexpr std::size_t kComponentCount = 128;
constexpr int kIterations = 10;

const Matrix& get_reduced_descriptors() {
  static const Matrix reduced = sample_reduced_descriptors("default", kPointCount, kDimensions);
  vl_set_num_threads(1);
  return reduced;
}

/// Kinema's time includes the k-means initialisation; VLFeat receives it precomputed.
void benchmark_mixture_against_vlfeat(benchmark::State& state) {
  const Matrix& points = get_reduced_descriptors();
  const GaussianMixture initial_mixture = fit_mixture(points, kComponentCount, 0, 1);
  const std::unique_ptr<VlGMM, void (*)(VlGMM*)> peer(
      vl_gmm_new(VL_TYPE_FLOAT, points.cols(), initial_mixture.component_count()), vl_gmm_delete);
  vl_gmm_set_initialization(peer.get(), VlGMMCustom);
  vl_gmm_set_means(peer.get(), initial_mixture.means().data());
  vl_gmm_set_covariances(peer.get(), initial_mixture.variances().data());
  vl_gmm_set_priors(peer.get(), initial_mixture.priors().data());
  vl_gmm_set_max_num_iterations(peer.get(), kIterations);

  std::optional<GaussianMixture> mixture;
  double peer_likelihood = 0;
  time_against_peer(
      state, [&] { mixture = fit_mixture(points, kComponentCount, kIterations, 1); },
      [&] { peer_likelihood = vl_gmm_cluster(peer.get(), points.data(), points.rows()); });
  std::vector<float> sums(mixture->get_sums_size());
  state.counters["likelihood_ratio"] = mixture->accumulate(points, sums) / peer_likelihood;
}
BENCHMARK(benchmark_mixture_against_vlfeat);

void benchmark_fisher_against_vlfeat(benchmark::State& state) {
  const Matrix& points = get_reduced_descriptors();
  const auto encoder =
      EncoderOptions(Settings::parse("type = 'fisher'")).method->fit(points, kComponentCount, 1);
  const auto model = encoder->save().entries();
  const MatrixView clip = points.view().slice_rows(0, points.rows() / 4);
  const std::size_t word_count = encoder->get_word_count();
  std::vector<float> signature(encoder->get_signature_size());
  Matrix peer_signature(2 * word_count, clip.cols);
  time_against_peer(
      state,
      [&] {
        constexpr std::size_t kBatchSize = 100;  // Descriptors come in small blocks.
        std::vector<float> sums(encoder->get_sums_size());
        for (std::size_t first = 0; first < clip.rows; first += kBatchSize) {
          encoder->accumulate(clip.slice_rows(first, std::min(kBatchSize, clip.rows - first)),
                              sums);
        }
        encoder->finish(sums, signature);
      },
      [&] {
        vl_fisher_encode(peer_signature.data(), VL_TYPE_FLOAT, model.at("means").data(), clip.cols,
                         word_count, model.at("variances").data(), model.at("priors").data(),
                         clip.data, clip.rows, 0);
      });
  double max_difference = 0;
  for (std::size_t row = 0; row < 2 * word_count; ++row) {
    for (std::size_t d = 0; d < clip.cols; ++d) {  // VLFeat puts every u before any v.
      const double difference = signature[row * clip.cols + d] / clip.rows -
                                peer_signature(row % 2 * word_count + row / 2, d);
      max_difference = std::max(max_difference, std::abs(difference));
    }
  }
  state.counters["largest_difference"] = max_difference;
}
BENCHMARK(benchmark_fisher_against_vlfeat);

}  // namespace
}  // namespace kinema::bench
