#pragma once

#include <memory>

#include "api/encode_segments.h"

namespace kinema {

/// Returns a model with the classes, counts and fingerprints of the segments of `recordings`. A
/// single class gets `kBackground` as its alternative.
std::shared_ptr<Model::Parts> make_untrained_model(Encoding encoding,
                                                   std::span<const Recording> recordings,
                                                   const RunOptions& options);

/// Fits the classifier of the encoding's recipe on the segments of `recordings`. The model has no
/// detector yet.
std::shared_ptr<Model::Parts> fit_classifier(Encoding encoding,
                                             std::span<const Recording> recordings,
                                             const SegmentSignatures& signatures,
                                             const RunOptions& options);

}  // namespace kinema
