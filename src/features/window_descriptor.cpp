// Primitive, separation and projection (Kihl, Picard and Gosselin 2013). The first two are computed
// once per frame, into tile maps; this file projects each tube's tiles.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "features/basis.h"
#include "features/descriptor.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

struct Normalisation {
  std::string_view name;
  float (*apply)(std::span<float>, float epsilon);
};
constexpr Normalisation kNormalisations[] = {{"root", simd::normalise_root},
                                             {"l2", simd::normalise_l2}};

/// Far below any real signal: only prevents amplification of rounding errors in a blank window.
constexpr float kNormEpsilon = 1e-3F;
constexpr int kMaxDescriptorSize = 2048;

Mirror make_channel_mirror(const PrimitiveField& field, const Separation& separation) {
  const Mirror identity = make_identity_mirror(separation.count_channels());
  return compose_mirrors(field.mirror_negates_x ? separation.negated_x : identity,
                         field.mirror_negates_y ? separation.negated_y : identity);
}

/// The first index of `side` tiles centred on `centre`, clamped to fit within `tile_count`.
int compute_first_tile(float centre, int side, int tile_count) {
  const auto nearest = static_cast<int>(centre / simd::TileMap::kTileSide - (side - 1) / 2.0F);
  return std::clamp(nearest, 0, tile_count - side);
}

class WindowDescriptor : public Descriptor {
 public:
  WindowDescriptor(Settings& settings, const TubeLimits& tube_limits, MapPlan& plan,
                   WindowDefaults defaults)
      : primitive_(settings.get_registry_entry("primitive", defaults.primitive, list_primitives())),
        separation_(
            settings.get_registry_entry("separation", defaults.separation, list_separations())),
        projection_(settings.get_registry_entry("projection", "cells", list_projections())),
        spatial_basis_(settings, projection_,
                       {"space", 2, tube_limits.min_side_tiles, "tiles of 4 pixels across"}),
        temporal_basis_(settings, projection_,
                        {"time", 1, tube_limits.min_waypoint_count, "steps in length"}),
        normalisation_(settings.get_registry_entry("normalise", "root", kNormalisations)) {
    if (separation_.has_time_component != primitive_.has_time_component) {
      settings.reject_value("separation",
                            "the primitive gradient-3d requires orientation-3d or axis-3d, which "
                            "no other primitive accepts");
    }
    if (const std::size_t size = compute_field_size() * primitive_.fields.size();
        size > kMaxDescriptorSize) {
      settings.reject_value("space",
                            fmt::format("the descriptor has {} values, and the maximum is {}", size,
                                        kMaxDescriptorSize));
    }
    for (const PrimitiveField* field : primitive_.fields) {
      map_indices_.push_back(plan.request_map({field, &separation_}, tube_limits.level_count));
    }
  }

  bool has_mirror() const override { return spatial_basis_.build_mirror().has_value(); }

  Mirror build_mirror() const override {
    const Mirror window = nest_mirrors(make_identity_mirror(temporal_basis_.count_functions()),
                                       spatial_basis_.build_mirror().value_or(make_identity_mirror(
                                           spatial_basis_.list_function_pairs().size())));
    Mirror mirror;
    for (const PrimitiveField* field : primitive_.fields) {
      append_mirror(mirror, nest_mirrors(window, make_channel_mirror(*field, separation_)));
    }
    return mirror;
  }

  void describe_tubes(const StepHistory& history, std::span<const Tube> tubes,
                      Matrix& out) const override {
    const auto has_different_shape = [](const Tube& a, const Tube& b) {
      return a.level != b.level || a.side_tiles != b.side_tiles || a.path.size() != b.path.size();
    };
    for (auto first = tubes.begin(); first != tubes.end();) {
      const auto last = std::find_if(
          first, tubes.end(), [&](const Tube& tube) { return has_different_shape(*first, tube); });
      describe_batch(history, {first, last}, out, first - tubes.begin());
      first = last;
    }
  }

  float normalise_values(std::span<float> values) const override {
    return normalisation_.apply(values, kNormEpsilon);
  }

  std::optional<CellGrid> get_cell_grid() const override {
    if (!spatial_basis_.has_all_pairs()) return std::nullopt;
    return CellGrid{spatial_basis_.count_functions(), separation_.count_channels()};
  }

 private:
  std::size_t compute_field_size() const {
    return temporal_basis_.count_functions() * spatial_basis_.list_function_pairs().size() *
           separation_.count_channels();
  }

  /// `tubes` must have the same level and shape. Writes the rows of `out` from `first_row` on.
  void describe_batch(const StepHistory& history, std::span<const Tube> tubes, Matrix& out,
                      std::size_t first_row) const {
    const int level = tubes.front().level;
    const int side = tubes.front().side_tiles;
    const int step_count = static_cast<int>(tubes.front().path.size());
    const simd::WindowBasis basis{
        side, simd::make_basis_functions(spatial_basis_.sample_functions(side)),
        spatial_basis_.list_function_pairs(),
        simd::make_basis_functions(temporal_basis_.sample_functions(step_count))};
    std::vector<const float*> corners(tubes.size() * step_count);
    for (std::size_t field = 0; field < map_indices_.size(); ++field) {
      const auto get_map = [&](std::int64_t step) -> const simd::TileMap& {
        return history[step].levels[level].maps[map_indices_[field]];
      };
      auto corner = corners.begin();
      for (const Tube& tube : tubes) {
        for (const auto& [step, centre] : tube.path) {
          const simd::TileMap& map = get_map(step);
          *corner++ =
              map.row(compute_first_tile(centre.y, side, map.grid_size().height)) +
              compute_first_tile(centre.x, side, map.grid_size().width) * simd::TileMap::kQuadSize;
        }
      }
      simd::project_windows(basis, get_map(tubes.front().path.front().step_index), corners,
                            step_count, out, first_row, field * compute_field_size());
    }
  }

  const Primitive& primitive_;
  const Separation& separation_;
  const Projection& projection_;
  Basis spatial_basis_;
  Basis temporal_basis_;
  const Normalisation& normalisation_;
  std::vector<std::size_t> map_indices_;  // One per field of the primitive.
};

}  // namespace

std::unique_ptr<Descriptor> read_window_descriptor(Settings settings, const TubeLimits& tube_limits,
                                                   MapPlan& plan, WindowDefaults defaults) {
  return std::make_unique<WindowDescriptor>(settings, tube_limits, plan, defaults);
}

}  // namespace kinema
