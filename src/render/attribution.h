#pragma once

// Attributes a linear model's score to individual descriptors. A signature is
//
//     s = N(v),   v = sum of phi(x) over the descriptors x
//
// where phi is the encoder's feature map, and the normalisation N multiplies each element of v by a
// positive gain g = s / v. With g fixed at its value for this video,
//
//     w . s = sum of (w g) . phi(x)
//
// exactly. See docs/guide/rendering.md.

#include <vector>

#include "model/model_parts.h"

namespace kinema::overlay {

/// Returns the reason why `model` does not support score attribution, or nullopt if it does.
std::optional<std::string_view> find_attribution_error(const Model::Parts& model);

/// Returns w g, the weights that map v to the score of `class_index` minus its bias. `signature` is
/// the encoder's output for `sums`.
std::vector<float> compute_effective_weights(const Model::Parts& model, std::size_t class_index,
                                             const EncoderSums& sums,
                                             std::span<const float> signature);

/// Returns the attribution of tube `tube_index` of `block`, summed over the channels of its
/// sampler.
float compute_tube_attribution(const Model::Parts& model, std::span<const float> weights,
                               const FeatureBlock& block, std::size_t sampler_index,
                               std::size_t tube_index);

}  // namespace kinema::overlay
