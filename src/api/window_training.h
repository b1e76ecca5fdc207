#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/first_pass.h"
#include "temporal/detector.h"

namespace kinema {

/// Collects training windows, computed exactly as in a scan, and fits a Detector.
class DetectorTrainer {
 public:
  DetectorTrainer(const Encoding& encoding, std::span<const Recording> recordings,
                  const FirstPass& first_pass, const std::vector<std::string>& event_classes);

  RequestedWindows list_requested_windows(std::size_t video) const;
  /// Stores the signatures of the requested windows. Thread-safe for different videos.
  void store_signatures(std::size_t video, MatrixView signatures);
  /// Requires that the static class of `model` has been fitted.
  Detector finish(const Model::Parts& model, std::uint64_t seed) &&;

 private:
  WindowPlan plan_;
  /// For each video, its window indices in `plan_`, in the order of `list_requested_windows`.
  std::vector<std::vector<std::size_t>> rows_;
  Matrix signatures_;
};

}  // namespace kinema
