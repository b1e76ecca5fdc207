#pragma once

// A voter receives complete signatures, and reads only the parts that its task lists.

#include "classify/classifier.h"
#include "simd/pairwise.h"

namespace kinema {

/// The concatenation of a task's columns. They are copied only if they are not contiguous.
class JoinedParts {
 public:
  JoinedParts(const ClassificationTask& task, MatrixView signatures);
  JoinedParts(const JoinedParts&) = delete;
  JoinedParts& operator=(const JoinedParts&) = delete;

  MatrixView rows() const { return rows_; }

 private:
  Matrix copy_;
  MatrixView rows_;
};

/// Whether `signature` is zero in all parts of `task`, as when a clip has no descriptors.
bool is_zero_signature(const ClassificationTask& task, std::span<const float> signature);

/// Returns `measure` between `signature` and each of `task.stored_rows`.
std::vector<float> compute_stored_row_measures(simd::PairwiseMeasure measure,
                                               std::span<const float> signature,
                                               const ClassificationTask& task);

}  // namespace kinema
