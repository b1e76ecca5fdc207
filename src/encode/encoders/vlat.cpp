// VLAT (Picard and Gosselin 2011). For each word c, with training covariance C, and the n points x
// that are nearest to it:
//
//     T = sum (x - c)(x - c)' - n C
//
// The signature is the upper triangle of each T. The compact form (Negrel, Picard and Gosselin
// 2012) takes that of P T P' instead, where the rows of P are the leading axes of C.

#include <algorithm>

#include "encode/block_sums.h"
#include "encode/eigenvectors.h"
#include "encode/encoder.h"
#include "encode/kmeans.h"
#include "simd/moments.h"
#include "simd/pairwise.h"

namespace kinema {
namespace {

/// The sums are a padded square of outer products for each word, and then the words' counts.
class TensorSumsLayout {
 public:
  explicit TensorSumsLayout(const Codebook& codebook)
      : word_count_(codebook.word_count()),
        dimension_count_(codebook.dimension_count()),
        stride_(simd::round_up_to_lanes(dimension_count_)) {}

  std::size_t get_size() const { return get_counts_offset() + word_count_; }
  float get_count(std::span<const float> sums, std::size_t word) const {
    return sums[get_counts_offset() + word];
  }
  /// Returns the full symmetric matrix of `word`.
  Matrix get_outer_products(std::span<const float> sums, std::size_t word) const {
    Matrix symmetric(dimension_count_, dimension_count_);
    for (std::size_t r = 0; r < dimension_count_; ++r) {
      for (std::size_t c = r; c < dimension_count_; ++c) {
        symmetric(r, c) = symmetric(c, r) = sums[(word * dimension_count_ + r) * stride_ + c];
      }
    }
    return symmetric;
  }
  void accumulate(const Codebook& codebook, MatrixView points, std::span<float> sums) const {
    const std::vector<int> words = codebook.find_nearest_words(points);
    simd::add_outer_products(points, codebook.centres(), words, sums);
    for (const int word : words) ++sums[get_counts_offset() + word];
  }

 private:
  std::size_t get_counts_offset() const { return word_count_ * dimension_count_ * stride_; }

  std::size_t word_count_;
  std::size_t dimension_count_;
  std::size_t stride_;
};

class VlatEncoder : public Encoder {
 public:
  /// `covariances` and `axes` hold each word's C and P in turn. If `axes` is empty, T is not
  /// projected.
  VlatEncoder(Codebook codebook, Matrix covariances, Matrix axes)
      : codebook_(std::move(codebook)),
        layout_(codebook_),
        covariances_(std::move(covariances)),
        axes_(std::move(axes)),
        axis_count_(axes_.rows() > 0 ? axes_.rows() / get_word_count()
                                     : codebook_.dimension_count()) {}

  std::size_t get_word_count() const final { return codebook_.word_count(); }
  std::size_t get_sums_size() const override { return layout_.get_size(); }
  std::size_t get_signature_size() const override {
    return get_word_count() * (axis_count_ * (axis_count_ + 1) / 2 + 1);
  }

  void accumulate(MatrixView points, std::span<float> sums) const override {
    layout_.accumulate(codebook_, points, sums);
  }

  void finish(std::span<const float> sums, std::span<float> signature) const override {
    auto out = signature.begin();
    for (std::size_t word = 0; word < get_word_count(); ++word) {
      const float count = signature.last(get_word_count())[word] = layout_.get_count(sums, word);
      if (count == 0) {
        out = std::fill_n(out, axis_count_ * (axis_count_ + 1) / 2, 0.F);
        continue;
      }
      Matrix tensor = layout_.get_outer_products(sums, word);
      const float* covariance = covariances_.row(word * tensor.rows()).data();
      for (float& value : tensor.values()) value -= count * *covariance++;
      if (axes_.rows() > 0) {
        const MatrixView axes = axes_.view().slice_rows(word * axis_count_, axis_count_);
        constexpr auto kProduct = simd::PairwiseMeasure::kProduct;
        tensor =
            simd::compute_pairwise(kProduct, axes, simd::compute_pairwise(kProduct, axes, tensor));
      }
      for (std::size_t r = 0; r < axis_count_; ++r)
        out = std::ranges::copy(tensor.row(r).subspan(r), out).out;
    }
  }

  NamedArrays save() const override {
    NamedArrays arrays;
    arrays.insert("centres", codebook_.centres());
    arrays.insert("covariances", covariances_);
    arrays.insert("axes", axes_);
    return arrays;
  }

 private:
  Codebook codebook_;
  TensorSumsLayout layout_;
  Matrix covariances_;
  Matrix axes_;
  std::size_t axis_count_;
};

/// Returns evenly spaced rows. A covariance needs all of `sample`, but a centre only a few hundred
/// points.
MatrixView subsample_for_kmeans(MatrixView sample, std::size_t word_count) {
  constexpr std::size_t kPointsPerWord = 200;
  const std::size_t max_step =
      std::max<std::size_t>(sample.rows / (word_count * kPointsPerWord), 1);
  const std::size_t step =
      max_step - (max_step + 1) % 2;  // Odd, since every other row may be mirrored.
  return {sample.data, sample.rows / step, sample.cols, sample.stride * step};
}

class VlatMethod : public EncoderMethod {
 public:
  explicit VlatMethod(Settings settings)
      : iteration_count_(read_iteration_count(settings)),
        word_dimensions_(settings.get_int("word_dimensions", 0, {0, 256})) {}

  std::size_t estimate_sums_per_word(std::size_t dimension_count) const override {
    return dimension_count * dimension_count;
  }

  std::unique_ptr<Encoder> fit(MatrixView sample, std::size_t word_count,
                               std::uint64_t seed) const override {
    Codebook codebook =
        fit_kmeans(subsample_for_kmeans(sample, word_count), word_count, iteration_count_, seed);
    const TensorSumsLayout layout(codebook);
    const std::vector<float> sums =
        sum_in_blocks(sample, layout.get_size(), [&](MatrixView rows, std::span<float> block_sums) {
          layout.accumulate(codebook, rows, block_sums);
        });
    Matrix covariances(0, sample.cols);
    Matrix axes(0, sample.cols);
    for (std::size_t word = 0; word < codebook.word_count(); ++word) {
      Matrix covariance = layout.get_outer_products(sums, word);
      for (float& value : covariance.values())
        value /= std::max(layout.get_count(sums, word), 1.0F);
      covariances.append_rows(covariance);
      if (word_dimensions_ > 0) {
        axes.append_rows(
            compute_leading_eigenvectors(covariance, count_axes_per_word(sample.cols)).vectors);
      }
    }
    return std::make_unique<VlatEncoder>(std::move(codebook), std::move(covariances),
                                         std::move(axes));
  }

  std::unique_ptr<Encoder> load(NamedArrays& arrays, std::size_t dimension_count) const override {
    Codebook codebook(extract_codebook_array(arrays, "centres", dimension_count));
    Matrix covariances =
        arrays.extract("covariances", codebook.word_count() * dimension_count, dimension_count);
    Matrix axes = arrays.extract(
        "axes", codebook.word_count() * count_axes_per_word(dimension_count), dimension_count);
    return std::make_unique<VlatEncoder>(std::move(codebook), std::move(covariances),
                                         std::move(axes));
  }

 private:
  std::size_t count_axes_per_word(std::size_t dimension_count) const {
    return std::min(word_dimensions_, dimension_count);
  }

  int iteration_count_;
  std::size_t word_dimensions_;
};

}  // namespace

NamedEncoder make_vlat_encoder() { return make_named_encoder<VlatMethod>("vlat"); }

}  // namespace kinema
