#pragma once

#include <rapidcheck.h>

#include <cstdlib>

namespace kinema {

/// Checks a RapidCheck `property` with a fixed seed, unless `RC_PARAMS` is already set.
template <class Property>
bool check_property(Property property) {
  setenv("RC_PARAMS", "seed=1", 0);  // NOLINT(concurrency-mt-unsafe)
  return rc::check(property);
}

}  // namespace kinema
