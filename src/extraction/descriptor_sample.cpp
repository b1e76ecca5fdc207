#include "extraction/descriptor_sample.h"

#include <algorithm>

#include "core/random.h"
#include "simd/vectors.h"

namespace kinema {

BottomKSampler::BottomKSampler(const FeatureOptions& features, std::size_t capacity,
                               std::uint64_t seed)
    : features_(&features), capacity_(capacity), seed_(seed), heaps_(features.channels.size()) {}

void BottomKSampler::add(const FeatureBlock& block, std::uint64_t block_index,
                         TimeInterval interval) {
  for (std::size_t channel = 0; capacity_ > 0 && channel < heaps_.size(); ++channel) {
    const std::vector<DescriptorLocation>& locations =
        block.locations[features_->channels[channel].sampler_index()];
    const Matrix& rows = block.descriptors[channel];
    const std::uint64_t block_seed = hash_with_seed(hash_with_seed(seed_, block_index), channel);
    std::vector<Entry>& heap = heaps_[channel];
    for (std::size_t row = 0; row < locations.size(); ++row) {
      const std::uint64_t hash_value = hash_with_seed(block_seed, row);
      const bool is_full = heap.size() == capacity_;
      if ((is_full && hash_value >= heap.front().hash_value) || !interval.contains(locations[row]))
        continue;
      if (is_full) {
        std::ranges::pop_heap(heap, {}, &Entry::hash_value);
      } else {
        heap.push_back({0, std::vector<std::int8_t>(rows.cols())});
      }
      heap.back().hash_value = hash_value;
      simd::quantise_values(rows.row(row), heap.back().quantised_values.data());
      std::ranges::push_heap(heap, {}, &Entry::hash_value);
    }
  }
}

DescriptorSample BottomKSampler::finish() && {
  DescriptorSample sample;
  for (std::vector<Entry>& heap : heaps_) {
    std::ranges::sort_heap(heap, {}, &Entry::hash_value);
    std::vector<std::int8_t>& quantised_values = sample.channels.emplace_back();
    for (const Entry& entry : heap)
      quantised_values.insert(quantised_values.end(), entry.quantised_values.begin(),
                              entry.quantised_values.end());
    quantised_values.shrink_to_fit();
  }
  return sample;
}

void DescriptorSample::draw(std::size_t channel, std::size_t max_count, Matrix& rows) const {
  const std::vector<std::int8_t>& quantised_values = channels[channel];
  std::vector<float> values(rows.cols());
  for (std::size_t row = 0; row < std::min(max_count, quantised_values.size() / values.size());
       ++row) {
    simd::dequantise_values(&quantised_values[row * values.size()], values);
    rows.append_row(values);
  }
}

}  // namespace kinema
