#include "encode/codebook.h"

#include <numeric>

#include "simd/moments.h"

namespace kinema {
namespace {

simd::AffineTransform make_similarity_transform(const Matrix& centres) {
  std::vector<float> bias(centres.rows());
  for (std::size_t word = 0; word < centres.rows(); ++word) {
    const std::span<const float> centre = centres.row(word);
    bias[word] = -std::inner_product(centre.begin(), centre.end(), centre.begin(), 0.0F) / 2;
  }
  return {centres, bias};
}

}  // namespace

Codebook::Codebook(Matrix centres)
    : centres_(std::move(centres)), similarity_(make_similarity_transform(centres_)) {}

std::vector<int> Codebook::find_nearest_words(MatrixView points) const {
  std::vector<int> words(points.rows);
  std::vector<float> max_similarities(points.rows);
  similarity_.find_max_outputs(points, words, max_similarities);
  return words;
}

void Codebook::add_residuals(MatrixView points, std::span<float> sums) const {
  simd::add_residuals(points, centres_, find_nearest_words(points), sums);
}

}  // namespace kinema
