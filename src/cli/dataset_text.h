#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>

#include "kinema/dataset.h"

namespace kinema::cli {

/// A data set's clips, counted by class, by group and by split.
struct DatasetCounts {
  struct ClassCounts {
    std::size_t clip_count = 0;
    std::set<std::string> groups;
  };

  explicit DatasetCounts(const Dataset& data);

  std::map<std::string, ClassCounts> classes;
  std::map<std::string, std::size_t> clips_per_group;
  std::map<std::string, std::size_t> clips_per_split;
};

std::string format_dataset(const Dataset& data);

}  // namespace kinema::cli
