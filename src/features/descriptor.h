#pragma once

#include <memory>
#include <optional>
#include <span>

#include "features/mirror.h"
#include "features/sampler.h"

namespace kinema {

/// Layout of descriptor values as consecutive square grids of cells, each in row-major order.
struct CellGrid {
  int side;
  /// Number of values per cell.
  int channel_count;
};

/// Computes a fixed-size feature vector for each tube. Thread-safe.
class Descriptor {
 public:
  virtual ~Descriptor() = default;

  /// Returns one entry per descriptor value.
  virtual Mirror build_mirror() const = 0;
  /// If false, mirrored values cannot be derived, and only the size of `build_mirror()` is valid.
  virtual bool has_mirror() const { return true; }
  /// Writes each tube's values, not yet normalised, at the start of its row of `out`.
  virtual void describe_tubes(const StepHistory& history, std::span<const Tube> tubes,
                              Matrix& out) const = 0;
  /// Scales `values` of one descriptor to [-1, 1], and returns their original norm.
  virtual float normalise_values(std::span<float> values) const = 0;
  virtual std::optional<CellGrid> get_cell_grid() const { return std::nullopt; }
};

/// Reads the descriptor of one [channel.NAME] table, and adds its required maps to `plan`.
std::unique_ptr<Descriptor> read_descriptor(Settings settings, const TubeLimits& tube_limits,
                                            MapPlan& plan);

/// Default values of the keys `primitive` and `separation` for a named descriptor.
struct WindowDefaults {
  std::string_view primitive;
  std::string_view separation;
};
std::unique_ptr<Descriptor> read_window_descriptor(Settings settings, const TubeLimits& tube_limits,
                                                   MapPlan& plan, WindowDefaults defaults);
std::unique_ptr<Descriptor> read_sift3d(Settings settings, const TubeLimits& tube_limits,
                                        MapPlan& plan);
std::unique_ptr<Descriptor> read_trajectory_shape(const Settings& settings,
                                                  const TubeLimits& tube_limits, MapPlan& plan);

}  // namespace kinema
