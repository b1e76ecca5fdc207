#pragma once

#include <optional>

#include "extraction/signature_encoder.h"
#include "extraction/vector_channel.h"

namespace kinema {

/// The unsupervised stages of a model, which map a clip to the classifier's input.
struct Encoding {
  Recipe recipe;
  SignatureEncoder encoder;
  /// Follows the encoder's part of a signature, if the clips come with vectors.
  std::optional<VectorChannel> vector_channel{};
  /// The axes that signatures are projected on, if the recipe compacts them.
  std::optional<Matrix> compaction{};

  /// Removes from `arrays` the entries that `save` added. `recipe` may differ in its classifier.
  static Encoding load(const Recipe& recipe, NamedArrays& arrays);
  void save(NamedArrays& arrays) const;

  std::size_t vector_size() const { return vector_channel ? vector_channel->size() : 0; }
  /// The signature length before compaction.
  std::size_t size() const { return encoder.size() + vector_size(); }
  /// Returns the parts of a signature after compaction.
  std::vector<SignaturePart> list_signature_parts() const;

  /// Appends the clip's scaled vector, if any, to `encoded`.
  std::vector<float> build_signature(std::span<const float> encoded, const Clip& clip) const;
  Matrix apply_compaction(MatrixView signatures) const;
};

}  // namespace kinema
