#pragma once

#include <string>
#include <vector>

namespace kinema::cli {

/// Rows of text in aligned columns. Control characters in cells are escaped.
class TextTable {
 public:
  /// `alignments` has one letter per column: `l` for left or `r` for right.
  explicit TextTable(std::string alignments) : alignments_(std::move(alignments)) {}

  void add_row(std::vector<std::string> cells);
  std::size_t compute_width() const;
  std::string to_string() const;

 private:
  std::string alignments_;
  std::vector<std::size_t> widths_ = std::vector<std::size_t>(alignments_.size());
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace kinema::cli
