#pragma once

#include "classify/classifier.h"

namespace kinema {

/// Predicts the class of the nearest training row. The distance margin to the other classes
/// determines the probabilities.
std::unique_ptr<ClassifierMethod> read_nearest_neighbour(Settings& settings);

}  // namespace kinema
