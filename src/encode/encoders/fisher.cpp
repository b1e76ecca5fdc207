// The Fisher vector (Perronnin, Sanchez and Mensink 2010). For component k with prior p, mean m
// and deviation s, and posteriors q of the points x:
//
//     u = 1 / sqrt(p)    sum q (x - m) / s
//     v = 1 / sqrt(2 p)  sum q (((x - m) / s)^2 - 1)
//
// The signature is u and v of each component in turn, and then each sum of q.

#include <algorithm>
#include <cmath>

#include "core/throw_error.h"
#include "encode/encoder.h"
#include "encode/mixture.h"

namespace kinema {
namespace {

class FisherEncoder : public Encoder {
 public:
  explicit FisherEncoder(GaussianMixture mixture)
      : mixture_(std::move(mixture)), inverse_deviations_(mixture_.variances()) {
    for (float& value : inverse_deviations_.values()) value = 1 / std::sqrt(value);
  }

  std::size_t get_word_count() const override { return mixture_.component_count(); }
  std::size_t get_sums_size() const override { return mixture_.get_sums_size(); }
  std::size_t get_signature_size() const override {
    return get_word_count() * (2 * mixture_.dimension_count() + 1);
  }

  void accumulate(MatrixView points, std::span<float> sums) const override {
    mixture_.accumulate(points, sums);
  }

  void finish(std::span<const float> sums, std::span<float> signature) const override {
    const std::size_t dimension_count = mixture_.dimension_count();
    for (std::size_t k = 0; k < get_word_count(); ++k) {
      const auto [q, qx, qxx] = mixture_.get_moments(sums, k);
      const float* m = mixture_.means().row(k).data();
      const float* inverse_s = inverse_deviations_.row(k).data();
      const float u_scale = 1 / std::sqrt(mixture_.priors()(0, k));
      const float v_scale = u_scale / std::sqrt(2.0F);
      float* u = &signature[2 * k * dimension_count];
      float* v = u + dimension_count;
      signature.last(get_word_count())[k] = q;
      for (std::size_t d = 0; d < dimension_count; ++d) {
        const float offset = qx[d] - q * m[d];
        u[d] = u_scale * offset * inverse_s[d];
        v[d] = v_scale * ((qxx[d] - m[d] * (qx[d] + offset)) * inverse_s[d] * inverse_s[d] - q);
      }
    }
  }

  NamedArrays save() const override {
    NamedArrays arrays;
    arrays.insert("means", mixture_.means());
    arrays.insert("variances", mixture_.variances());
    arrays.insert("priors", mixture_.priors());
    return arrays;
  }

 private:
  GaussianMixture mixture_;
  Matrix inverse_deviations_;
};

class FisherMethod : public EncoderMethod {
 public:
  explicit FisherMethod(Settings settings) : iteration_count_(read_iteration_count(settings)) {}

  std::unique_ptr<Encoder> fit(MatrixView sample, std::size_t word_count,
                               std::uint64_t seed) const override {
    return std::make_unique<FisherEncoder>(fit_mixture(sample, word_count, iteration_count_, seed));
  }

  std::unique_ptr<Encoder> load(NamedArrays& arrays, std::size_t dimension_count) const override {
    Matrix means = extract_codebook_array(arrays, "means", dimension_count);
    Matrix variances = arrays.extract("variances", means.rows(), dimension_count);
    Matrix priors = arrays.extract("priors", 1, means.rows());
    if (std::ranges::min(variances.values()) <= 0 || std::ranges::min(priors.values()) <= 0) {
      throw_error(ErrorCode::kInvalidModel,
                  "the mixture arrays 'variances' and 'priors' must contain only positive values");
    }
    return std::make_unique<FisherEncoder>(
        GaussianMixture(std::move(means), std::move(variances), std::move(priors)));
  }

 private:
  int iteration_count_;
};

}  // namespace

NamedEncoder make_fisher_encoder() { return make_named_encoder<FisherMethod>("fisher"); }

}  // namespace kinema
