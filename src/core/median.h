#pragma once

#include <algorithm>
#include <cassert>
#include <iterator>

namespace kinema {

/// Returns the median of the non-empty `values`; for an even count, the upper middle value.
/// `Values` must be an owning container, because the copy is reordered.
template <class Values>
auto compute_upper_median(Values values) {
  assert(values.begin() != values.end());
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace kinema
