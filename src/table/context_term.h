#pragma once

#include <cstddef>
#include <vector>

namespace kinema {

/// The time steps [first, end), relative to the step that is scored.
struct StepOffsets {
  int first;
  int end;
};

/// No context reaches further from its step, in either direction. It is the look-ahead of a scan.
inline constexpr int kMaxContextRadius = 50;

/// Inputs that a source gives the temporal model: the means of its leading principal components
/// over each of `windows`. Validation gives each term its own weight.
struct ContextTerm {
  struct Scale {
    std::size_t component_count;
    std::vector<StepOffsets> windows;
    /// Multiplies the means. A lower gain is a stronger regularisation.
    float gain;
  };
  std::vector<Scale> scales;
  /// Divides each window's mean by its length, so that the kind of motion counts and not its
  /// amount.
  bool is_normalised = false;
};

}  // namespace kinema
