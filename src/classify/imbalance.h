#pragma once

#include <span>
#include <vector>

#include "classify/classifier.h"

namespace kinema {

/// Returns, per class, the factor by which (decision value + 1) must be scaled to be comparable
/// with that of the class with the most examples. All factors are 1 for balanced classes.
///
/// Class weights affect only rows that violate the margin, and with high-dimensional signatures no
/// row does. A class with few examples is then fitted exactly, yet a new clip of that class scores
/// only a fraction of the way from -1 to 1, below a large but dissimilar class. As when a mean is
/// estimated from n examples, that fraction is about n / (n + k).
std::vector<float> compute_imbalance_gains(const TrainingSet& training_set,
                                           std::span<const std::size_t> rows);

}  // namespace kinema
