#pragma once

#include <functional>
#include <span>

#include "api/recording_set.h"

namespace kinema {

/// Labels each segment by the mean scores of its time steps, for a model with a ContextModel. Calls
/// `on_result(position, result)` from any thread, possibly concurrently.
void predict_from_scans(const Model& model, std::span<const Recording> recordings,
                        const JobContext& context,
                        const std::function<void(std::size_t, PredictionResult)>& on_result);

}  // namespace kinema
