#pragma once

#include "kinema/report.h"
#include "report/element.h"

namespace kinema::report {

/// Returns the most confident misclassifications and, if there are few, the correct predictions
/// with the smallest margins.
Element make_misclassification_sections(const Evaluation& evaluation, const ReportOptions& options);

}  // namespace kinema::report
