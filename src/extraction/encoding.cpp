#include "extraction/encoding.h"

#include "encode/compaction.h"

namespace kinema {

Encoding Encoding::load(const Recipe& recipe, NamedArrays& arrays) {
  Encoding encoding{recipe,
                    SignatureEncoder::load(recipe.stages(), arrays.extract_by_prefix("channels"))};
  if (arrays.contains("vectors/mean")) {
    encoding.vector_channel = VectorChannel::load(arrays.extract_by_prefix("vectors"));
  }
  if (arrays.contains("compaction")) {
    encoding.compaction = arrays.extract("compaction", NamedArrays::kAny, encoding.size());
  }
  return encoding;
}

void Encoding::save(NamedArrays& arrays) const {
  arrays.insert_with_prefix("channels", encoder.save());
  if (vector_channel) arrays.insert_with_prefix("vectors", vector_channel->save());
  if (compaction) arrays.insert("compaction", *compaction);
}

std::vector<SignaturePart> Encoding::list_signature_parts() const {
  if (compaction) return {{0, compaction->rows()}};
  std::vector<SignaturePart> signature_parts = encoder.list_signature_parts();
  if (vector_channel)
    signature_parts.push_back(
        {encoder.size(), vector_channel->size(), signature_parts.back().channel_index + 1});
  return signature_parts;
}

std::vector<float> Encoding::build_signature(std::span<const float> encoded,
                                             const Clip& clip) const {
  std::vector<float> full_signature(encoded.begin(), encoded.end());
  full_signature.resize(encoded.size() + vector_size());
  if (vector_channel)
    vector_channel->write(clip.vector, std::span(full_signature).last(vector_channel->size()));
  return full_signature;
}

Matrix Encoding::apply_compaction(MatrixView signatures) const {
  return compaction ? compact_signatures(signatures, *compaction) : Matrix(signatures);
}

}  // namespace kinema
