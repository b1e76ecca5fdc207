#pragma once

#include <cstddef>
#include <string>

#include "kinema/evaluate.h"

namespace kinema::cli {

/// Formats any scan metrics, then the clips' per-class metrics, confusion matrix and overall
/// metrics. A matrix wider than `width` columns is replaced by the most frequent confusions.
std::string format_results(const Evaluation& evaluation, std::size_t width);

/// Formats the data, grouping and protocol, followed by `format_results`.
std::string format_evaluation(const Evaluation& evaluation, std::size_t width);

}  // namespace kinema::cli
