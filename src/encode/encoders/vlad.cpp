// VLAD (Jegou, Douze, Schmid and Perez 2010): for each word c, the sum of x - c over the points x
// that are nearest to it.

#include <algorithm>

#include "encode/encoder.h"
#include "encode/kmeans.h"

namespace kinema {
namespace {

class VladEncoder : public Encoder {
 public:
  explicit VladEncoder(Codebook codebook) : codebook_(std::move(codebook)) {}

  std::size_t get_word_count() const override { return codebook_.word_count(); }
  std::size_t get_sums_size() const override {
    return get_word_count() * codebook_.get_residual_size();
  }
  std::size_t get_signature_size() const override {
    return get_word_count() * (codebook_.dimension_count() + 1);
  }

  void accumulate(MatrixView points, std::span<float> sums) const override {
    codebook_.add_residuals(points, sums);
  }

  void finish(std::span<const float> sums, std::span<float> signature) const override {
    const std::size_t dimension_count = codebook_.dimension_count();
    for (std::size_t word = 0; word < get_word_count(); ++word) {
      const float* residual = &sums[word * codebook_.get_residual_size()];
      std::copy_n(residual, dimension_count, &signature[word * dimension_count]);
      signature.last(get_word_count())[word] = residual[dimension_count];
    }
  }

  NamedArrays save() const override {
    NamedArrays arrays;
    arrays.insert("centres", codebook_.centres());
    return arrays;
  }

 private:
  Codebook codebook_;
};

class VladMethod : public EncoderMethod {
 public:
  explicit VladMethod(Settings settings) : iteration_count_(read_iteration_count(settings)) {}

  std::unique_ptr<Encoder> fit(MatrixView sample, std::size_t word_count,
                               std::uint64_t seed) const override {
    return std::make_unique<VladEncoder>(fit_kmeans(sample, word_count, iteration_count_, seed));
  }

  std::unique_ptr<Encoder> load(NamedArrays& arrays, std::size_t dimension_count) const override {
    return std::make_unique<VladEncoder>(
        Codebook(extract_codebook_array(arrays, "centres", dimension_count)));
  }

 private:
  int iteration_count_;
};

}  // namespace

NamedEncoder make_vlad_encoder() { return make_named_encoder<VladMethod>("vlad"); }

}  // namespace kinema
