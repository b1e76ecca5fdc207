#pragma once

// The tests of salient feature detectors in Shabani's thesis, sections 3.7.2 and 3.7.3. Each varies
// the first salient sampler of a recipe, and takes its other settings as they are.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kinema/dataset.h"
#include "kinema/findings.h"
#include "kinema/recipe.h"
#include "kinema/run_options.h"

namespace kinema {

/// The built-in recipe "asymmetric-mcs", on frames with the area of 180x144 pixels in which the
/// thesis gives its scales, and changed by each `KEY=VALUE` of `assignments`.
Recipe load_thesis_detector_recipe(std::vector<std::string> assignments = {});

/// The five filters that the thesis compares. A study takes any other value of a sampler's `filter`
/// or `saliency` too, such as "scaled-sinc" or "harris".
inline std::vector<std::string> list_thesis_detectors() {
  return {"gabor", "log-gaussian", "scale-derivative", "poisson", "sinc"};
}

struct PrecisionOptions {
  /// A directory with a mask video or image directory per clip, named like the clip except for the
  /// extension.
  std::filesystem::path masks;
  std::vector<std::string> detectors = list_thesis_detectors();
  /// A feature is on the actor if at least this fraction of its box is silhouette.
  double min_silhouette_fraction = 0.2;
  /// A feature counts only if its strength is at least this fraction of the maximum at its scale.
  /// With 0, all features count. The findings report both values and intermediate thresholds.
  double min_relative_strength = 0.35;
};

/// Measures the fraction of features on the actor. A clip whose mask is missing or misaligned is
/// skipped and listed in `Findings::skipped`.
Findings study_precision(const Dataset& data, const Recipe& recipe,
                         const PrecisionOptions& study_options, const RunOptions& options = {});

struct ReproducibilityOptions {
  /// The clips to rotate, shear and subsample.
  std::optional<Dataset> data{};
  /// A directory of clips of one action. The first by name is the reference view.
  std::filesystem::path views{};
  std::vector<std::string> detectors = list_thesis_detectors();
  /// Two features correspond if their boxes' intersection over union is at least this. The default
  /// avoids 0.5 and 0.71, the exact values for nested boxes of adjacent scales.
  double min_overlap = 0.6;
  /// Between views, a descriptor matches if the ratio of the nearest to the second nearest distance
  /// is at most this.
  double match_ratio = 0.8;
};

/// Measures the fraction of features redetected after a transform. Needs `data`, `views` or both.
Findings study_reproducibility(const Recipe& recipe, const ReproducibilityOptions& study_options,
                               const RunOptions& options = {});

}  // namespace kinema
