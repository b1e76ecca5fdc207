#pragma once

#include "classify/one_against_all.h"

namespace kinema {

/// A one-against-all linear SVM, stored as one weight vector per class.
std::unique_ptr<ClassifierMethod> read_linear_svm(Settings& settings);

/// Fits the same SVMs for a caller that needs decision values. The weights apply to the task's
/// columns.
FittedSvm fit_linear_svms(const TrainingSet& training_set, SvmOptions options, std::uint64_t seed,
                          Observer& observer);

}  // namespace kinema
