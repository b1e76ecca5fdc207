#include "features/salient_detector.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "core/throw_error.h"
#include "features/dense_options.h"

namespace kinema {
namespace {

std::vector<double> make_geometric_sequence(double first, double ratio, int count) {
  std::vector<double> values;
  values.reserve(count);
  for (int index = 0; index < count; ++index) values.push_back(first * std::pow(ratio, index));
  return values;
}

/// A few moving tubes suffice to label a clip, so their energy must exceed the noise threshold by
/// this factor. Key frames of a noisy, static video can exceed the threshold itself.
constexpr float kSignificantMotionRatio = 4;

}  // namespace

SalientOptions::SalientOptions(Settings& settings, double level_factor)
    : scale_space{&settings.get_registry_entry("filter", "sinc", list_temporal_filters()),
                  settings.get_double("skew", 2.0 / 3, {0, 1}),
                  &settings.get_registry_entry("saliency", "energy", list_structure_measures()),
                  make_geometric_sequence(settings.get_double("sigma", 2, {1, 16}),
                                          1 / level_factor, settings.get_int("scales", 3, {1, 8})),
                  make_geometric_sequence(settings.get_double("tau", 2, {1.5, 8}),
                                          std::numbers::sqrt2,
                                          settings.get_int("time_scales", 3, {1, 6})),
                  settings.get_bool("select_scale", false)},
      peak_filter(settings),
      side_tiles(read_window_side(settings)),
      length_in_taus(settings.get_double("length", 3, {1, 12})) {
  constexpr double kMaxSigmaRatio = 16;
  if (scale_space.sigmas.back() > kMaxSigmaRatio * scale_space.sigmas.front()) {
    settings.reject_value(
        "scales",
        "with this tiles.scale_factor, the ratio of the largest sigma to the smallest exceeds 16");
  }
  if (const int min_history = compute_lookahead() + kBatchStepCount;
      peak_filter.history_step_count != 0 && peak_filter.history_step_count < min_history) {
    settings.reject_value("memory", fmt::format("must be 0, or at least {}", min_history));
  }
}

int SalientOptions::compute_half_length(std::size_t time_scale) const {
  return static_cast<int>(std::lround(length_in_taus * scale_space.taus[time_scale] / 2));
}

int SalientOptions::compute_lookahead() const {
  BlurStack blurs(scale_space.sigmas);
  return std::max(ScaleSpace(scale_space, blurs).get_delay(),
                  compute_half_length(scale_space.taus.size() - 1));
}

/// Runs the scale spaces with delay compensation, emitting slices for every frame of the video.
class SalientDetectors::ScaleSpaceStream {
 public:
  using SliceCallback =
      std::function<void(std::size_t detector, std::int64_t step, std::vector<PeakSlice>)>;

  ScaleSpaceStream(std::span<const SalientOptions> detectors, SliceCallback on_slices)
      : blurs_(detectors.front().scale_space.sigmas), on_slices_(std::move(on_slices)) {
    for (const SalientOptions& detector : detectors)
      scale_spaces_.emplace_back(detector.scale_space, blurs_);
  }

  bool is_empty() const { return frame_count_ == 0; }
  void push(const Image& frame) {
    blurs_.push(frame);
    emit_slices(frame_count_++);
  }
  void finish() {
    const int max_delay =
        std::ranges::max_element(scale_spaces_, {}, &ScaleSpace::get_delay)->get_delay();
    for (int padding_count = 0; !is_empty() && padding_count < max_delay; ++padding_count) {
      blurs_.repeat_last_frame();
      emit_slices(frame_count_ + padding_count);
    }
  }

 private:
  void emit_slices(std::int64_t newest_step) {
    for (std::size_t detector = 0; detector < scale_spaces_.size(); ++detector) {
      const std::int64_t step = newest_step - scale_spaces_[detector].get_delay();
      if (step >= frame_count_) continue;
      std::vector<PeakSlice> slices = scale_spaces_[detector].process_frame();
      if (step >= 0) on_slices_(detector, step, std::move(slices));
    }
  }

  BlurStack blurs_;
  std::vector<ScaleSpace> scale_spaces_;
  SliceCallback on_slices_;
  std::int64_t frame_count_ = 0;
};

/// Buffers one detector's maxima until their thresholds are known.
class SalientDetectors::PeakSelector {
 public:
  explicit PeakSelector(const SalientOptions& options)
      : options_(options),
        lookahead_(options.compute_lookahead()),
        gates_(options.count_scales()),
        thresholds_(options.count_scales(), StrengthThreshold(options.peak_filter)) {}

  int lookahead() const { return lookahead_; }

  void collect_statistics(std::vector<PeakSlice> slices) {
    if (options_.has_first_pass()) update_thresholds(std::move(slices));
  }

  void add_candidates(std::int64_t step, std::vector<PeakSlice> slices) {
    for (std::size_t scale = 0; scale < slices.size(); ++scale) {
      const float min_energy =
          gates_[scale].update_energy_threshold(slices[scale], options_.peak_filter);
      for (const Peak& peak : slices[scale].peaks) {
        if (peak.energy > min_energy)
          pending_points_.push_back(
              {step, scale, peak, peak.energy > kSignificantMotionRatio * min_energy});
      }
    }
    if (!options_.has_first_pass()) update_thresholds(std::move(slices));
  }

  /// Applies the thresholds to the pending maxima before `end_step`, and returns those that pass.
  std::vector<SalientPoint> select_points(std::int64_t end_step) {
    std::vector<SalientPoint> points;
    if (pending_points_.empty()) return points;
    for (std::size_t scale = cached_ranges_.size(); scale < thresholds_.size(); ++scale) {
      cached_ranges_.push_back(thresholds_[scale].compute_range());
    }
    for (; !pending_points_.empty() && pending_points_.front().step < end_step;
         pending_points_.pop_front()) {
      const SalientPoint& point = pending_points_.front();
      const auto [threshold, max_strength] = cached_ranges_[point.scale];
      if (point.peak.strength <= threshold) continue;
      points.emplace_back(point).relative_strength = point.peak.strength / max_strength;
    }
    return points;
  }

 private:
  void update_thresholds(std::vector<PeakSlice> slices) {
    for (std::size_t scale = 0; scale < slices.size(); ++scale) {
      thresholds_[scale].add_slice(std::move(slices[scale]));
    }
    cached_ranges_.clear();
  }

  const SalientOptions& options_;
  int lookahead_;
  // Indexed by scale.
  std::vector<NoiseGate> gates_;
  std::vector<StrengthThreshold> thresholds_;
  /// Computed from `thresholds_`; cleared when they change.
  std::vector<StrengthThreshold::StrengthRange> cached_ranges_;
  std::deque<SalientPoint> pending_points_;
};

SalientDetectors::SalientDetectors(std::span<const SalientOptions> detectors)
    : selectors_(detectors.begin(), detectors.end()),
      stream_(std::make_unique<ScaleSpaceStream>(
          detectors, [this](std::size_t detector, std::int64_t step, auto slices) {
            selectors_[detector].add_candidates(step, std::move(slices));
          })) {
  if (std::ranges::none_of(detectors, &SalientOptions::has_first_pass)) return;
  first_pass_stream_ = std::make_unique<ScaleSpaceStream>(
      detectors, [this](std::size_t detector, std::int64_t, auto slices) {
        selectors_[detector].collect_statistics(std::move(slices));
      });
}

SalientDetectors::~SalientDetectors() = default;

void SalientDetectors::collect_statistics(const Image& frame) {
  if (first_pass_stream_) first_pass_stream_->push(frame);
}

void SalientDetectors::finish_first_pass() {
  if (first_pass_stream_->is_empty())
    throw_error(ErrorCode::kInvalidRecipe,
                "a sampler with memory = 0 reads a video twice, so cannot work on a stream");
  first_pass_stream_->finish();
  first_pass_stream_.reset();
}

SalientDetectors::Points SalientDetectors::push(const Image& frame) {
  if (first_pass_stream_) finish_first_pass();
  stream_->push(frame);
  const bool is_batch_end = ++frame_count_ % SalientOptions::kBatchStepCount == 0;
  Points points(selectors_.size());
  for (std::size_t detector = 0; is_batch_end && detector < selectors_.size(); ++detector) {
    points[detector] =
        selectors_[detector].select_points(frame_count_ - selectors_[detector].lookahead());
  }
  return points;
}

SalientDetectors::Points SalientDetectors::finish() {
  stream_->finish();
  Points points;
  for (PeakSelector& selector : selectors_) points.push_back(selector.select_points(frame_count_));
  return points;
}

}  // namespace kinema
