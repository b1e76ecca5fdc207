#pragma once

#include "classify/classifier.h"

namespace kinema {

using VoterReader = std::unique_ptr<ClassifierMethod> (*)(Settings);

/// A majority vote of classifiers: each method under `voters` is fitted on each partition of the
/// signature that `over` defines. A voter may itself be a vote.
std::unique_ptr<ClassifierMethod> read_vote(Settings& settings, VoterReader read_voter);

}  // namespace kinema
