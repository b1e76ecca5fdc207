#include "render/attribution.h"

#include <cmath>

#include "classify/gram.h"
#include "simd/vectors.h"

namespace kinema::overlay {
namespace {

/// The classifier's input is A s / |A s|, so its weights w equal A' w / |A s| on the signature s.
std::vector<float> back_project_weights(std::span<const float> weights, MatrixView axes,
                                        std::span<const float> signature) {
  std::vector<float> coordinates =
      compute_row_measures(simd::PairwiseMeasure::kProduct, signature, axes);
  const float norm = simd::normalise_l2(coordinates, 0);
  std::vector<float> expanded(axes.cols);
  for (std::size_t axis = 0; norm > 0 && axis < axes.rows; ++axis) {
    const float weight = weights[axis] / norm;
    for (std::size_t d = 0; d < axes.cols; ++d) expanded[d] += weight * axes.row(axis)[d];
  }
  return expanded;
}

}  // namespace

std::optional<std::string_view> find_attribution_error(const Model::Parts& model) {
  if (model.context_model) return "it was trained on feature tables (scan.model = window is not)";
  if (model.classifier->get_linear_weights().rows == 0) {
    return "its classifier is not linear (only classifier.type = linear-svm is)";
  }
  if (model.vector_channel) return "it requires an external feature vector for each clip";
  return std::nullopt;
}

std::vector<float> compute_effective_weights(const Model::Parts& model, std::size_t class_index,
                                             const EncoderSums& sums,
                                             std::span<const float> signature) {
  const std::span<const float> class_weights =
      model.classifier->get_linear_weights().row(class_index);
  std::vector<float> weights =
      model.compaction ? back_project_weights(class_weights, *model.compaction, signature)
                       : std::vector(class_weights.begin(), class_weights.end());
  std::span<const float> remaining_sums = sums.values;
  std::size_t feature_index = 0;
  for (const ChannelEncoder& channel : model.encoder.channels()) {
    std::vector<float> linear_signature(channel.get_signature_size());
    channel.finish_linear(remaining_sums.first(channel.get_sums_size()), linear_signature);
    remaining_sums = remaining_sums.subspan(channel.get_sums_size());
    for (const float value : linear_signature) {
      weights[feature_index] *= std::isnormal(value) ? signature[feature_index] / value : 0;
      ++feature_index;
    }
  }
  return weights;
}

float compute_tube_attribution(const Model::Parts& model, std::span<const float> weights,
                               const FeatureBlock& block, std::size_t sampler_index,
                               std::size_t tube_index) {
  const std::vector<Channel>& channels = model.recipe.stages().features.channels;
  float attribution = 0;
  for (std::size_t index = 0; index < channels.size(); ++index) {
    const ChannelEncoder& encoder = model.encoder.channels()[index];
    const std::span<const float> channel_weights = weights.first(encoder.get_signature_size());
    weights = weights.subspan(channel_weights.size());
    if (channels[index].sampler_index() != sampler_index) continue;

    std::vector<float> sums(encoder.get_sums_size());
    std::vector<float> phi(channel_weights.size());
    encoder.accumulate(block.descriptors[index].view().slice_rows(tube_index, 1), sums);
    encoder.finish_linear(sums, phi);
    attribution +=
        compute_row_measures(simd::PairwiseMeasure::kProduct, phi, view_as_row(channel_weights))
            .front();
  }
  return attribution;
}

}  // namespace kinema::overlay
