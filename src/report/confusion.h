#pragma once

#include <string>
#include <vector>

#include "kinema/metrics.h"
#include "report/element.h"

namespace kinema::report {

/// Returns the confusion matrix and a table of the most frequent confusions.
Element make_confusion_section(const Metrics& metrics, const std::vector<std::string>& classes,
                               bool is_multi_label);

}  // namespace kinema::report
