#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "kinema/model.h"

namespace kinema {

struct ResultTable {
  enum class Unit {
    kText,
    kCount,
    kNumber,
    /// From 0 to 1, and shown as a percentage.
    kFraction,
    kSeconds,
  };
  struct Column {
    /// The machine-readable name, such as "features_per_second".
    std::string key;
    /// The display name, such as "Features a second".
    std::string title;
    Unit unit = Unit::kText;
  };
  /// Empty where nothing could be measured.
  using Cell = std::variant<std::monostate, double, std::string>;

  std::string key;
  std::string title;
  /// A sentence or two on how to read it.
  std::string caption;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

struct Plot {
  struct Line {
    std::string name;
    std::vector<double> x;
    std::vector<double> y;
  };

  std::string title;
  std::string caption;
  std::string x_label;
  std::string y_label;
  std::vector<Line> lines;
};

/// The results of a study, in a form shared by the text, JSON and report outputs.
struct Findings {
  /// The study's name on the command line.
  std::string study;
  std::string title;
  /// Sentences on what was read and how it was measured.
  std::vector<std::string> method;
  /// The main results by measure and subject, such as `headline["precision"]["sinc"]`.
  std::map<std::string, std::map<std::string, double>> headline;
  std::vector<ResultTable> tables;
  std::vector<Plot> plots;
  std::vector<SkippedClip> skipped;
  /// The complete recipe that the study varied, as TOML.
  std::string recipe;
};

}  // namespace kinema
