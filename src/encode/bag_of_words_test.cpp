#include <tbb/global_control.h>
#include <vl/kmeans.h>

#include <numeric>

#include "encode/channel_encoder.h"
#include "encode/dictionaries.h"
#include "encode/testing.h"
#include "simd/pairwise.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

double compute_quantisation_error(MatrixView points, MatrixView centres) {
  const Matrix squared_distances =
      simd::compute_pairwise(simd::PairwiseMeasure::kSquaredEuclidean, points, centres);
  double error = 0;
  for (std::size_t row = 0; row < squared_distances.rows(); ++row)
    error += std::ranges::min(squared_distances.row(row));
  return error;
}

TEST(Dictionaries, HaveLowerQuantisationErrorThanVlfeatKmeans) {
  vl_set_num_threads(1);
  const Matrix points = make_clustered_points(make_random_matrix(25, 20, 1), 1500, 1, 2);
  const std::vector<std::size_t> sizes = {100, 200, 300};
  const std::vector<Codebook> codebooks = fit_dictionaries(points, sizes, 3, 1);
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    const std::unique_ptr<VlKMeans, void (*)(VlKMeans*)> reference(
        vl_kmeans_new(VL_TYPE_FLOAT, VlDistanceL2), vl_kmeans_delete);
    vl_kmeans_set_initialization(reference.get(), VlKMeansPlusPlus);
    vl_kmeans_set_num_repetitions(reference.get(), 3);
    EXPECT_EQ(codebooks[index].word_count(), sizes[index]);
    EXPECT_LT(compute_quantisation_error(points, codebooks[index].centres()),
              vl_kmeans_cluster(reference.get(), points.data(), points.cols(), points.rows(),
                                sizes[index]));
  }
}

TEST(Dictionaries, HandleFewOrIdenticalPoints) {
  for (const std::size_t point_count : {1, 2, 40}) {
    for (const Matrix& points : {Matrix(point_count, 5), make_random_matrix(point_count, 5, 1)}) {
      const std::vector<Codebook> codebooks =
          fit_dictionaries(points, std::vector<std::size_t>{1, point_count}, 2, 1);
      EXPECT_EQ(compute_quantisation_error(points, codebooks[1].centres()), 0);
    }
  }
}

TEST(Dictionaries, AreIndependentOfThreadCount) {
  const Matrix points = make_random_matrix(700, 8, 1);
  const std::vector<std::size_t> sizes = {10, 50};
  const Matrix multithreaded = fit_dictionaries(points, sizes, 4, 1)[1].centres();
  const tbb::global_control single_thread(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_EQ(fit_dictionaries(points, sizes, 4, 1)[1].centres(), multithreaded);
}

constexpr DescriptorShape kTwoByTwoScales{6, 2, {2, 2}};

/// Returns points around four centres, at `spatial_scale` and the finest temporal scale.
Matrix make_points_at_scale(int spatial_scale, std::size_t point_count) {
  Matrix rows = make_clustered_points(make_random_matrix(4, 8, 1), point_count, 0.01F, 2);
  for (std::size_t row = 0; row < point_count; ++row) {
    rows(row, 6) = spatial_scale * simd::kScaleStep;
    rows(row, 7) = 0;
  }
  return rows;
}

std::vector<float> encode_with_recipe(const std::string& recipe_keys, const Matrix& descriptors) {
  const EncoderOptions options(Settings::parse("words = 4\n" + recipe_keys));
  Matrix sample = make_points_at_scale(0, 80);
  sample.append_rows(make_points_at_scale(1, 80));
  const auto encoder = ChannelEncoder::load(
      options, kTwoByTwoScales, ChannelEncoder::fit(options, kTwoByTwoScales, sample, 1).save());
  std::vector<float> sums(encoder.get_sums_size());
  std::vector<float> signature(encoder.get_signature_size());
  encoder.accumulate(descriptors, sums);
  encoder.finish(sums, signature);
  return signature;
}

TEST(BagOfWords, IsAHistogramForEachDictionary) {
  const auto signature =
      encode_with_recipe("type = 'bag-of-words'\ndictionaries = 2", make_points_at_scale(1, 5));
  ASSERT_EQ(signature.size(), 6U);
  EXPECT_FLOAT_EQ(signature[0] + signature[1], 1);
  EXPECT_THAT(std::vector(signature.begin() + 2, signature.end()),
              testing::UnorderedElementsAre(0.4F, 0.2F, 0.2F, 0.2F));
}

TEST(BagOfWords, SeparateScalesLeaveOtherHistogramsZero) {
  const auto signature =
      encode_with_recipe("type = 'bag-of-words'\nscales = 'apart'", make_points_at_scale(1, 4));
  // Scales that are absent from the sample have one word.
  EXPECT_THAT(signature, testing::ElementsAre(0, 0, 0, 0, 0, 0.25, 0.25, 0.25, 0.25, 0));
}

TEST(BagOfWords, SharedCodebookGivesSameHistogramAtEveryScale) {
  const std::string recipe_keys = "type = 'bag-of-words'\nscales = 'shared-words'";
  auto fine_scale_signature = encode_with_recipe(recipe_keys, make_points_at_scale(0, 7));
  std::rotate(fine_scale_signature.begin(), fine_scale_signature.begin() + 8,
              fine_scale_signature.end());
  EXPECT_EQ(fine_scale_signature, encode_with_recipe(recipe_keys, make_points_at_scale(1, 7)));
}

TEST(BagOfWords, VladAlsoSupportsSeparateScales) {
  const auto signature =
      encode_with_recipe("type = 'vlad'\nscales = 'apart'", make_points_at_scale(0, 7));
  EXPECT_NEAR(std::inner_product(signature.begin(), signature.begin() + 28, signature.begin(), 0.0),
              1, 1e-5);
}

}  // namespace
}  // namespace kinema
