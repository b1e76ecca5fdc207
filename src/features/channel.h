#pragma once

#include <array>
#include <memory>
#include <string>

#include "features/descriptor.h"
#include "features/descriptor_location.h"

namespace kinema {

/// A sampler with a descriptor: one [channel.NAME] table. Each output row holds the normalised
/// descriptor values, then the auxiliary features that the recipe enables, all in [-1, 1].
class Channel {
 public:
  Channel(std::string name, std::size_t sampler_index, Settings settings,
          const TubeLimits& tube_limits, MapPlan& plan);

  const std::string& name() const { return name_; }
  /// Index into FeatureOptions::samplers.
  std::size_t sampler_index() const { return sampler_index_; }
  std::size_t value_count() const { return value_count_; }
  std::size_t size() const { return mirror_.size(); }
  /// The numbers of spatial and temporal scales if rows end with the tube's scale indices, else
  /// zeros.
  std::array<int, 2> scale_counts() const { return scale_counts_; }
  bool has_mirror() const { return descriptor_->has_mirror(); }
  const Mirror& mirror() const { return mirror_; }
  std::optional<CellGrid> get_cell_grid() const { return descriptor_->get_cell_grid(); }

  Matrix describe_tubes(const StepHistory& history, std::span<const Tube> tubes,
                        std::span<const DescriptorLocation> locations) const;

 private:
  std::string name_;
  std::size_t sampler_index_;
  std::unique_ptr<Descriptor> descriptor_;
  Mirror mirror_;
  std::size_t value_count_;
  /// Auxiliary features: the tube's position in the frame, and relative to the motion centroid.
  bool has_frame_position_;
  bool has_motion_position_;
  /// Auxiliary feature: the logarithm of the norm before normalisation, such as speed.
  bool has_strength_;
  std::array<int, 2> scale_counts_ = {};
};

}  // namespace kinema
