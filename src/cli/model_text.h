#pragma once

#include <string>
#include <vector>

#include "kinema/model.h"

namespace kinema::cli {

/// Formats the classes and the training summary of `model`.
std::string format_model(const Model& model, const Dataset* training_data = nullptr);

/// Returns text such as "walk  0.97", or the reason that there is no label.
std::string format_prediction(const Prediction& prediction,
                              const std::vector<std::string>& classes);

/// Returns a paragraph that lists `skipped`, or an empty string if there are none.
std::string format_skipped_clips(const std::vector<SkippedClip>& skipped);

}  // namespace kinema::cli
