#pragma once

#include "api/encode_segments.h"

namespace kinema {

/// Returns a prediction for each segment, by position.
std::vector<Prediction> predict_segments(const Model::Parts& model,
                                         const SegmentSignatures& signatures,
                                         const RunOptions& options);

}  // namespace kinema
