#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "dataset/error_list.h"
#include "kinema/dataset.h"

namespace kinema {

/// Returns the distinct labels, sorted. Throws above the class limit.
std::vector<std::string> collect_classes(const std::vector<Clip>& clips);

/// Reports labels that cannot name a class, and labels that are two spellings of one name.
class LabelChecker {
 public:
  explicit LabelChecker(ErrorList& errors) : errors_(errors) {}

  /// `clip` locates the label in messages, and must outlive the checker.
  void check_label(const std::string& label, const Clip& clip);

 private:
  ErrorList& errors_;
  std::set<std::string> seen_labels_;
  std::map<std::string, std::pair<std::string, const Clip*>> first_by_spelling_key_;
};

/// Reports groups that differ only in case, which would put one person on both sides of a split.
void check_group_case_conflicts(const std::vector<Clip>& clips, ErrorList& errors);

/// Sorts by path, start and end.
void sort_clips(std::vector<Clip>& clips);

}  // namespace kinema
