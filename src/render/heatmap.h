#pragma once

#include <map>

#include "features/extractor.h"

namespace kinema::overlay {

/// The score attributions of tubes, distributed over the positions and times that the tubes cover.
class AttributionHeatmap {
 public:
  /// Distributes `attribution` over `tube`, weighted by motion and by proximity to the window
  /// centre. The total is conserved.
  void add(const StepHistory& history, const Tube& tube, float attribution);
  /// Fills `map`, which covers the region of interest, with the attribution density at `time`, per
  /// second and per region area. Discards earlier slices.
  void render(double time, Image& map);

 private:
  /// The attributions of one step, per tile of its finest level.
  struct StepSlice {
    double start;
    double duration_seconds;
    Region view;
    Image attributions;

    double compute_mid_time() const { return start + duration_seconds / 2; }
    void add_to(Image& map, float weight);
  };
  StepSlice& get_or_create_slice(const StepHistory& history, std::int64_t step_index);

  std::map<std::int64_t, StepSlice> slices_;
};

}  // namespace kinema::overlay
