#include "encode/encoder.h"

#include <vl/fisher.h>
#include <vl/vlad.h>

#include <numeric>

#include "encode/channel_encoder.h"
#include "encode/codebook.h"
#include "encode/testing.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

constexpr std::size_t kDimensionCount = 18;
constexpr std::size_t kWordCount = 7;
constexpr std::size_t kPointCount = 300;

Matrix make_training_points() {
  return make_clustered_points(make_random_matrix(9, kDimensionCount, 1), 3000, 1, 2);
}
Matrix make_clip_points() {
  return make_clustered_points(make_random_matrix(4, kDimensionCount, 1), kPointCount, 1.2, 3);
}

std::unique_ptr<Encoder> fit_test_encoder(std::string_view toml) {
  return EncoderOptions(Settings::parse(toml)).method->fit(make_training_points(), kWordCount, 1);
}

template <class AnyEncoder>
Matrix encode_batches(const AnyEncoder& encoder, std::initializer_list<MatrixView> batches) {
  std::vector<float> sums(encoder.get_sums_size());
  for (const MatrixView batch : batches) {
    std::vector<float> batch_sums(sums.size());
    encoder.accumulate(batch, batch_sums);
    simd::add_elements(batch_sums, sums);
  }
  Matrix signature(1, encoder.get_signature_size());
  encoder.finish(sums, signature.values());
  return signature;
}

Matrix compute_deviations(const Encoder& encoder, MatrixView points) {
  const Matrix signature = encode_batches(encoder, {points});
  const std::span<const float> counts = signature.values().last(kWordCount);
  EXPECT_NEAR(std::reduce(counts.begin(), counts.end()), points.rows, 0.01);
  return Matrix(signature.view().slice_cols(0, signature.cols() - kWordCount));
}

TEST(FisherEncoder, AgreesWithVlfeat) {
  const auto encoder = fit_test_encoder("type = 'fisher'");
  const auto arrays = encoder->save().entries();
  const Matrix points = make_clip_points();
  Matrix expected(2 * kWordCount, kDimensionCount);
  vl_fisher_encode(expected.data(), VL_TYPE_FLOAT, arrays.at("means").data(), kDimensionCount,
                   kWordCount, arrays.at("variances").data(), arrays.at("priors").data(),
                   points.data(), kPointCount, 0);
  Matrix expected_by_word(0, kDimensionCount);  // VLFeat puts every u before any v.
  for (std::size_t word = 0; word < kWordCount; ++word) {
    expected_by_word.append_row(expected.row(word));
    expected_by_word.append_row(expected.row(kWordCount + word));
  }
  Matrix actual = compute_deviations(*encoder, points);
  for (float& value : actual.values()) value /= kPointCount;
  EXPECT_LT(compute_max_abs_difference(actual, Matrix::from_row(expected_by_word.values())), 1e-4);
}

TEST(VladEncoder, AgreesWithVlfeat) {
  const auto encoder = fit_test_encoder("type = 'vlad'");
  const Codebook codebook(encoder->save().entries().at("centres"));
  const Matrix points = make_clip_points();
  Matrix assignments(kPointCount, kWordCount);
  const std::vector<int> words = codebook.find_nearest_words(points);
  for (std::size_t point = 0; point < kPointCount; ++point) assignments(point, words[point]) = 1;
  Matrix expected(1, kWordCount * kDimensionCount);
  vl_vlad_encode(expected.data(), VL_TYPE_FLOAT, codebook.centres().data(), kDimensionCount,
                 kWordCount, points.data(), kPointCount, assignments.data(),
                 VL_VLAD_FLAG_UNNORMALIZED);
  EXPECT_LT(compute_max_abs_difference(compute_deviations(*encoder, points), expected), 1e-3);
}

TEST(VlatEncoder, FollowsItsFormula) {
  const auto encoder = fit_test_encoder("type = 'vlat'");
  const auto arrays = encoder->save().entries();
  const Matrix& centres = arrays.at("centres");
  const Matrix points = make_clip_points();
  const std::vector<int> words = Codebook(centres).find_nearest_words(points);
  Matrix expected(kWordCount, kDimensionCount * (kDimensionCount + 1) / 2);
  for (std::size_t p = 0; p < kPointCount; ++p) {
    const int word = words[p];
    float* out = &expected(word, 0);
    for (std::size_t r = 0; r < kDimensionCount; ++r) {
      for (std::size_t c = r; c < kDimensionCount; ++c) {
        *out++ += (points(p, r) - centres(word, r)) * (points(p, c) - centres(word, c)) -
                  arrays.at("covariances")(word * kDimensionCount + r, c);
      }
    }
  }
  EXPECT_LT(compute_max_abs_difference(compute_deviations(*encoder, points),
                                       Matrix::from_row(expected.values())),
            1e-3);
}

TEST(VlatEncoder, TrainingPointsHaveZeroDeviation) {
  const Matrix signature =
      compute_deviations(*fit_test_encoder("type = 'vlat'"), make_training_points());
  EXPECT_LT(compute_max_abs_difference(signature, Matrix(1, signature.cols())), 0.01);
}

TEST(VlatEncoder, RotationToPerWordAxesPreservesTrace) {
  const auto compute_first_trace = [](std::string_view toml) {
    const Matrix signature = encode_batches(*fit_test_encoder(toml), {make_clip_points()});
    float trace = 0;
    for (std::size_t r = 0, offset = 0; r < kDimensionCount; offset += kDimensionCount - r++)
      trace += signature(0, offset);
    return trace;
  };
  EXPECT_NEAR(compute_first_trace("type = 'vlat'\nword_dimensions = 18"),
              compute_first_trace("type = 'vlat'"), 0.01);
  EXPECT_EQ(fit_test_encoder("type = 'vlat'\nword_dimensions = 4")->get_signature_size(),
            kWordCount * (10 + 1));
}

class EveryEncoder : public testing::TestWithParam<const char*> {};

TEST_P(EveryEncoder, IsAdditiveHasUnitNormAndRoundTrips) {
  const EncoderOptions options(Settings::parse(std::string("dimensions = 9\n") + GetParam()));
  const DescriptorShape shape{kDimensionCount - 2, 2};
  const auto encoder = ChannelEncoder::fit(options, shape, make_training_points(), 1);
  const Matrix points = make_clip_points();
  const Matrix single_batch_signature = encode_batches(encoder, {points});
  const std::span<const float> values = single_batch_signature.values();

  EXPECT_NEAR(std::inner_product(values.begin(), values.end(), values.begin(), 0.0), 1, 1e-4);
  const Matrix two_batch_signature = encode_batches(
      encoder, {points.view().slice_rows(0, 101), points.view().slice_rows(101, 199)});
  EXPECT_LT(compute_max_abs_difference(two_batch_signature, single_batch_signature), 1e-3);
  EXPECT_EQ(encode_batches(ChannelEncoder::load(options, shape, encoder.save()), {points}),
            single_batch_signature);
  EXPECT_THAT(encode_batches(encoder, {}).values(), testing::Each(0));
  EXPECT_EQ(ChannelEncoder::fit(options, shape, points.view().slice_rows(0, 1), 1).get_word_count(),
            1U);
}

INSTANTIATE_TEST_SUITE_P(Encoder, EveryEncoder,
                         testing::Values("type = 'fisher'", "whiten = true\nword_balance = 0.5",
                                         "type = 'vlad'", "type = 'vlat'",
                                         "type = 'vlat'\nword_dimensions = 5"),
                         [](const auto& test) { return std::to_string(test.index); });

}  // namespace
}  // namespace kinema
