#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "features/feature_options.h"
#include "features/salient_detector.h"
#include "kinema/recipe.h"
#include "kinema/run_options.h"
#include "study/detectors/warp.h"

namespace kinema::detectors {

/// The output of a DetectorSet for one video.
struct Detections {
  /// The working frame size before any warp.
  Size size;
  double seconds = 0;
  /// For each step, the index of its source frame.
  std::vector<std::int64_t> frame_indices;
  /// One list per detector.
  std::vector<Boxes> boxes;
};

/// Variants of a recipe's salient sampler, which process the same frames and share blurred images.
class DetectorSet {
 public:
  /// A detector for each of `names`, which are values of the sampler's `filter` or `saliency`.
  DetectorSet(const Recipe& recipe, const std::vector<std::string>& names);

  /// Adds a detector, and returns its index.
  std::size_t add(SalientOptions detector);
  const SalientOptions& operator[](std::size_t detector) const { return detectors_[detector]; }
  /// The recipe configured with the detector `name`, and that detector's options.
  Recipe make_detector_recipe(const std::string& name) const;
  SalientOptions make_detector_options(const std::string& name) const;
  /// The index of the salient sampler in the recipe.
  std::size_t sampler_index() const { return sampler_index_; }

  /// Box coordinates are in pixels of the warped frames.
  Detections detect(const std::filesystem::path& video, const RunOptions& options,
                    const Warp& warp = {}) const;

 private:
  Recipe recipe_;
  std::size_t sampler_index_ = 0;
  std::string sampler_name_;
  /// The recipe's feature options, with a plan that requests only frames.
  FeatureOptions frame_options_;
  std::vector<SalientOptions> detectors_;
};

}  // namespace kinema::detectors
