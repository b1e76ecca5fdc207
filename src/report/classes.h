#pragma once

#include "kinema/evaluate.h"
#include "report/element.h"

namespace kinema::report {

/// Returns a table with one row of metrics per class.
Element make_class_metrics_section(const Evaluation& evaluation);

/// Returns a precision-recall curve for each class that has test clips.
Element make_pr_curves_section(const Evaluation& evaluation);

}  // namespace kinema::report
