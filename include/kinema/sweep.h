#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kinema/dataset.h"
#include "kinema/findings.h"
#include "kinema/protocol.h"
#include "kinema/run_options.h"

// Studies that evaluate many recipes on the same folds. They share computation, and each metric
// equals that of `evaluate`. With a cache they store every fold's predictions, so an interrupted
// study resumes. Every recipe is validated before any video is read.

namespace kinema {

struct ComparisonOptions {
  /// The recipe that is varied, by name or file. Without one, the study's own.
  std::optional<std::string> recipe{};
  /// Changes to it, each `KEY=VALUE`.
  std::vector<std::string> assignments{};
  /// Further recipes to compare. Each is a comma-separated list of assignments to `recipe`, or
  /// another recipe's name or file followed by assignments to that recipe.
  std::vector<std::string> rows{};
  EvaluateOptions evaluate_options{};
};

/// Tries every combination of `grid`, whose entries are `KEY=A,B,C`. Each fold selects the best on
/// its validation clips, or else by cross-validation of its training clips, and is tested with it.
Findings sweep(const Dataset& data, const std::vector<std::string>& grid,
               const ComparisonOptions& comparison_options = {}, const RunOptions& options = {});

/// The published tables that a study can rebuild.
enum class PublishedStudy {
  /// Shabani's thesis: table 3.2; table 4.1; and tables 5.1, 5.2 and 6.1.
  kFilters,
  kSignatures,
  kVoting,
  /// Kihl, Picard and Gosselin: tables 3, 4 and 5.
  kDescriptors,
};

/// `tables` selects tables by number, such as "5.1". Empty selects all.
Findings rebuild_tables(PublishedStudy study, const Dataset& data,
                        const std::vector<std::string>& tables = {},
                        const ComparisonOptions& comparison_options = {},
                        const RunOptions& options = {});

}  // namespace kinema
