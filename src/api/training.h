#pragma once

#include <memory>

#include "api/first_pass.h"

namespace kinema {

/// Fits every stage, including codebooks, on `recordings` only. The model can scan, and be saved,
/// only if `fit_detector` is true.
std::shared_ptr<Model::Parts> train_model(std::span<const Recording> recordings,
                                          const FirstPass& first_pass, const JobContext& context,
                                          bool fit_detector);

}  // namespace kinema
