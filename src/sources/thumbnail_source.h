#pragma once

#include "sources/feature_source.h"

namespace kinema {

/// A source that describes each time step's thumbnail, whether or not anything moves.
class ThumbnailSource : public FeatureSource {
 public:
  std::size_t get_sums_size() const override { return kPixelSumCount; }
  void accumulate(const SourceChunk& chunk, StepSums& sums) const override;
  Matrix compute_rows(MatrixView sums, std::vector<float>& state) const final;

 protected:
  /// The pixels and their count. A subclass may append sums of its own.
  static constexpr std::size_t kPixelSumCount = kThumbnailSize.width * kThumbnailSize.height + 1;

  struct StepImages {
    MatrixView current;
    MatrixView previous;
    /// A running robust mean of the thumbnails, over about a minute.
    MatrixView background;
    std::span<const float> appended_sums;
  };
  virtual void describe_step(const StepImages& images, std::span<float> row) const = 0;

  /// Returns by how much each pixel is brighter (`sign` 1) or darker (-1) than the background,
  /// beyond a noise threshold and up to a saturation.
  static Matrix compute_foreground(const StepImages& images, float sign);
};

}  // namespace kinema
