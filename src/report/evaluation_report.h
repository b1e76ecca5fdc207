#pragma once

// Sections shared by the training report and the evaluation report.

#include "kinema/report.h"
#include "report/element.h"

namespace kinema::report {

/// `qualifier` is appended to the name of each metric.
Element make_evaluation_headline(const Evaluation& evaluation, std::string_view qualifier = "");

/// Returns a warning that the dataset is partial, or an empty element unless `is_partial`.
Element make_partial_dataset_warning(bool is_partial);

/// Returns the confusion matrix, misclassifications, per-class metrics and precision-recall curves.
Element make_evaluation_details(const Evaluation& evaluation, const ReportOptions& options);

}  // namespace kinema::report
