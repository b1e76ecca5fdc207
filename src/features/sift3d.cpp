// 3D SIFT (Scovanner, Ali and Shah 2007), as a primitive, a separation and a projection.

#include <algorithm>
#include <array>
#include <cmath>

#include "features/descriptor.h"

namespace kinema {
namespace {

constexpr int kAzimuthCount = 8;

/// The azimuth rings among a separation's channels. A ring of 4 bins merges opposite directions.
struct RingLayout {
  std::string_view name;
  std::size_t channel_count;
  std::vector<int> ring_sizes;

  /// Calls `visit` with each ring of each cell.
  template <class Value, class Visit>
  void for_each_ring(std::span<Value> values, Visit visit) const {
    for (std::size_t cell = 0; cell < values.size(); cell += channel_count) {
      for (std::size_t first = cell; const int length : ring_sizes) {
        visit(values.subspan(first, length));
        first += length;
      }
    }
  }
};

/// Expresses every azimuth relative to the window's dominant azimuth.
class RotationInvariantSift : public Descriptor {
 public:
  RotationInvariantSift(std::unique_ptr<Descriptor> upright, RingLayout layout)
      : upright_(std::move(upright)),
        layout_(std::move(layout)),
        size_(upright_->build_mirror().size()) {}

  bool has_mirror() const override { return upright_->has_mirror(); }

  /// Mirroring maps azimuth a to pi - a, and thus an azimuth difference d to -d.
  Mirror build_mirror() const override {
    Mirror half_rotation = make_identity_mirror(size_);
    layout_.for_each_ring(std::span(half_rotation), [](std::span<MirrorEntry> ring) {
      std::rotate(ring.begin(), ring.begin() + kAzimuthCount / 2, ring.end());
    });
    return compose_mirrors(upright_->build_mirror(), half_rotation);
  }

  void describe_tubes(const StepHistory& history, std::span<const Tube> tubes,
                      Matrix& out) const override {
    upright_->describe_tubes(history, tubes, out);
    for (std::size_t row = 0; row < tubes.size(); ++row) {
      const std::span<float> values = out.row(row).first(size_);
      const float rotation_bins = find_dominant_azimuth(values) + kAzimuthCount;
      const auto integer_bins = static_cast<std::size_t>(rotation_bins);
      layout_.for_each_ring(values, [&](std::span<float> ring) {
        std::array<float, kAzimuthCount> original;
        std::ranges::copy(ring, original.begin());
        for (std::size_t bin = 0; bin < ring.size(); ++bin) {
          ring[bin] = std::lerp(original[(bin + integer_bins) % ring.size()],
                                original[(bin + integer_bins + 1) % ring.size()],
                                rotation_bins - integer_bins);
        }
      });
    }
  }

  float normalise_values(std::span<float> values) const override {
    return upright_->normalise_values(values);
  }

 private:
  /// In bins: parabolic interpolation around the maximum of the window's azimuth histogram.
  float find_dominant_azimuth(std::span<const float> values) const {
    std::array<float, kAzimuthCount> sums{};
    layout_.for_each_ring(values, [&](std::span<const float> ring) {
      for (int bin = 0; bin < kAzimuthCount; ++bin) sums[bin] += ring[bin % ring.size()];
    });
    const auto peak_bin = static_cast<int>(std::ranges::max_element(sums) - sums.begin());
    const float left_difference =
        sums[peak_bin] - sums[(peak_bin + kAzimuthCount - 1) % kAzimuthCount];
    const float right_difference = sums[peak_bin] - sums[(peak_bin + 1) % kAzimuthCount];
    return peak_bin +
           (left_difference + right_difference > 0
                ? (left_difference - right_difference) / (2 * (left_difference + right_difference))
                : 0);
  }

  std::unique_ptr<Descriptor> upright_;
  RingLayout layout_;
  std::size_t size_;
};

}  // namespace

std::unique_ptr<Descriptor> read_sift3d(Settings settings, const TubeLimits& tube_limits,
                                        MapPlan& plan) {
  settings.inherit_defaults(Settings::parse("projection = 'gaussian-cells'\ntime = 2"));
  auto upright =
      read_window_descriptor(settings, tube_limits, plan, {"gradient-3d", "orientation-3d"});
  if (!settings.get_bool("turn", false)) return upright;
  if (!settings.get_string("projection", "").ends_with("cells")) {
    settings.reject_value("turn",
                          "needs histograms, so projection must be cells or gaussian-cells");
  }
  const RingLayout layouts[] = {{"orientation-3d", 26, {8, 8, 8}}, {"axis-3d", 13, {8, 4}}};
  return std::make_unique<RotationInvariantSift>(
      std::move(upright), settings.get_registry_entry("separation", "", layouts));
}

}  // namespace kinema
