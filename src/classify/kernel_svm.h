#pragma once

#include "classify/classifier.h"

namespace kinema {

/// A one-against-all SVM with a kernel whose width is scaled to the training rows.
std::unique_ptr<ClassifierMethod> read_kernel_svm(Settings& settings);

}  // namespace kinema
