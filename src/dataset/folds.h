#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kinema/dataset.h"
#include "kinema/protocol.h"

namespace kinema {

struct Fold {
  std::string name;
  /// Sorted clip indices. A published split may omit a clip from both `test` and `train`.
  std::vector<std::size_t> test;
  std::vector<std::size_t> train{};
};

struct FoldPlan {
  Protocol protocol = Protocol::kSplit;
  /// A sentence for the output.
  std::string description;
  std::vector<Fold> folds;
  /// Each fold is an independent split, so test sets may overlap. If false, they are disjoint.
  bool has_independent_splits = false;
  /// No groups are known, so related clips may be in both the training and the test set.
  bool can_leak = false;
};

/// Prepares `data` for the protocol: removes videos that a published protocol does not use and
/// classes that are in one group, marks the validation clips, and adds a background class if there
/// is only one class.
Dataset prepare_for_protocol(const Dataset& data, const EvaluateOptions& options,
                             Observer& observer);

/// Divides the result of `prepare_for_protocol` into folds. Every fold trains on every class; if
/// that is impossible, throws an error that lists the classes.
///
/// `content_keys`, if not empty, has one key per clip, equal for copies of one video. Where the
/// protocol allows, copies are assigned to the same fold.
FoldPlan plan_folds(const Dataset& data, const EvaluateOptions& options, std::uint64_t seed,
                    std::span<const std::string> content_keys = {});

}  // namespace kinema
