#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kinema {

/// The clip count of each class.
using ClassCounts = std::map<std::string, std::size_t>;

/// Returns a fold index for each group, such that every fold has about the same fraction of each
/// class. No fold is empty if `groups.size() >= fold_count`.
std::vector<std::size_t> assign_stratified_folds(const std::vector<ClassCounts>& groups,
                                                 std::size_t fold_count, std::uint64_t seed);

/// Returns the indices of a random sample of `groups` with about `fraction` of each class. The
/// sample never contains all clips of a class, and otherwise contains every class where possible.
std::vector<std::size_t> sample_groups(const std::vector<ClassCounts>& groups, double fraction,
                                       std::uint64_t seed);

}  // namespace kinema
