#pragma once

#include <hwy/targets.h>

#include "core/testing.h"

namespace kinema::simd {

/// Widths below, equal to, and not a multiple of the vector width.
inline const std::vector<Size> kEdgeCaseSizes = {{1, 1}, {3, 7}, {16, 4}, {17, 9}, {47, 33}};

/// Runs `check` with kernels dispatched to each instruction set that this machine has.
template <class Check>
void run_on_all_targets(Check check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace kinema::simd
