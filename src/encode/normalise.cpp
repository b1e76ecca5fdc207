#include "encode/normalise.h"

#include <algorithm>
#include <cmath>

#include "simd/vectors.h"

namespace kinema {
namespace {

void scale_values(std::span<float> values, float gain) {
  for (float& value : values) value *= gain;
}

}  // namespace

void normalise_signature(std::span<float> signature, std::size_t word_count, float word_balance,
                         float count_fraction) {
  const std::span<float> counts = signature.last(word_count);
  const std::span<float> deviations = signature.first(signature.size() - word_count);
  simd::normalise_root(deviations, 0);
  const std::size_t values_per_word = deviations.size() / word_count;
  for (std::size_t word = 0; word_balance > 0 && word < word_count; ++word) {
    const std::span<float> word_deviations =
        deviations.subspan(word * values_per_word, values_per_word);
    // Down-weights a word whose soft count is below 1, because its direction is unreliable.
    const float count_weight = std::sqrt(std::min(counts[word], 1.0F));
    scale_values(word_deviations,
                 count_weight * std::pow(simd::normalise_l2(word_deviations, 0), 1 - word_balance));
  }
  simd::normalise_l2(deviations, 0);
  scale_values(deviations, std::sqrt(1 - count_fraction));
  simd::normalise_root(counts, 0);
  scale_values(counts, std::sqrt(count_fraction));
}

}  // namespace kinema
