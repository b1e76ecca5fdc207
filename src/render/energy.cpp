#include <cmath>

#include "features/salient_detector.h"
#include "render/auto_gain.h"
#include "render/layer.h"
#include "render/plan.h"
#include "simd/vectors.h"

namespace kinema::overlay {
namespace {

constexpr Colour kEnergyRamp[] = {
    Colour::from_rgb(0x2846FF, 0),     Colour::from_rgb(0x2846FF, 0.1F),
    Colour::from_rgb(0x1E6EFF, 0.45F), Colour::from_rgb(0x00B4FF, 0.58F),
    Colour::from_rgb(0x28F0F0, 0.65F), Colour::from_rgb(0xDCFFFF, 0.72F)};

SalientOptions get_first_salient_options(const Recipe& recipe) {
  Settings settings = find_samplers_by_type(recipe, "salient").front().settings;
  return {settings, recipe.stages().features.level_factor};
}

/// The motion energy of one step.
struct EnergyMap {
  double start;
  double duration_seconds;
  Region view;
  /// The square root of the mean energy over all scales, and an estimate of its noise level.
  Image amplitude{};
  float noise_amplitude = 0;
};

/// Reads the energies of a ScaleSpace, and matches each delayed output with its input step.
class EnergyReader {
 public:
  EnergyReader(const RenderInput& input, const Recipe& recipe)
      : options_(get_first_salient_options(recipe)),
        step_reader_(input, recipe.stages(), /*find_tubes=*/false),
        blurs_(options_.scale_space.sigmas),
        scale_space_(options_.scale_space, blurs_) {}

  std::optional<EnergyMap> read_next() {
    std::vector<PeakSlice> slices;
    do {
      if (const std::shared_ptr<const PooledStep> step = step_reader_.read_step()) {
        pending_maps_.push_back({step->start_seconds, step->duration_seconds, step->view});
        blurs_.push(step->frame);
      } else if (pending_maps_.empty()) {
        return std::nullopt;
      } else {
        blurs_.repeat_last_frame();
      }
      slices = scale_space_.process_frame();
    } while (++pushed_step_count_ <= scale_space_.get_delay());

    EnergyMap map = std::move(pending_maps_.front());
    pending_maps_.pop_front();
    map.amplitude = compute_mean_amplitude();
    for (const PeakSlice& slice : slices)
      map.noise_amplitude += slice.median_energy / slices.size();
    map.noise_amplitude = std::sqrt(map.noise_amplitude);
    return map;
  }

 private:
  Image compute_mean_amplitude() const {
    Image mean(scale_space_.get_energy(0).size());
    const std::size_t scale_count = options_.count_scales();
    for (int y = 0; y < mean.height(); ++y) {
      const std::span row(mean.row(y), mean.width());
      for (std::size_t scale = 0; scale < scale_count; ++scale) {
        simd::add_elements({scale_space_.get_energy(scale).row(y), row.size()}, row);
      }
      for (float& value : row) value = std::sqrt(value / scale_count);
    }
    return mean;
  }

  SalientOptions options_;
  AnalysisReader step_reader_;
  BlurStack blurs_;
  ScaleSpace scale_space_;
  std::deque<EnergyMap> pending_maps_;
  std::int64_t pushed_step_count_ = 0;
};

class EnergyLayer final : public Layer {
 public:
  EnergyLayer(const RenderInput& input, const Recipe& recipe)
      : energy_reader_(input, recipe), map_(energy_reader_.read_next()) {}

  void draw(OverlayFrame& frame) override {
    while (map_ && map_->start + map_->duration_seconds <= frame.time)
      map_ = energy_reader_.read_next();
    if (!map_) return;
    // Compressed static video has no noise, except for a spike at each key frame.
    constexpr float kMinPeak = 0.05F;
    constexpr float kPeakToNoiseRatio = 12;
    const float min_peak =
        std::max(kMinPeak, std::min(kPeakToNoiseRatio * map_->noise_amplitude, 0.2F));
    frame.canvas.draw_heatmap(map_->amplitude,
                              auto_gain_.update_gain(map_->amplitude, frame.time, min_peak),
                              frame.canvas.to_pixel_box(map_->view), kEnergyRamp);
  }

 private:
  EnergyReader energy_reader_;
  std::optional<EnergyMap> map_;
  AutoGain auto_gain_;
};

}  // namespace

std::unique_ptr<Layer> make_energy_layer(const RenderInput& input, const Recipe& recipe) {
  return std::make_unique<EnergyLayer>(input, recipe);
}

}  // namespace kinema::overlay
