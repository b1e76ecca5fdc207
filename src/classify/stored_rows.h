#pragma once

#include "classify/classifier.h"

namespace kinema {

/// Wraps `method` so that its classifiers own, save and load the training rows that they compare
/// inputs with.
std::unique_ptr<ClassifierMethod> wrap_with_row_storage(std::unique_ptr<ClassifierMethod> method);

}  // namespace kinema
