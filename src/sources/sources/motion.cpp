// Each channel's descriptors in three time steps, encoded and projected on their principal axes.
// `located_motion` appends each descriptor's position in the frame first.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/random.h"
#include "core/threads.h"
#include "encode/channel_encoder.h"
#include "encode/compaction.h"
#include "simd/vectors.h"
#include "sources/feature_source.h"

namespace kinema {
namespace {

class MotionSource final : public FeatureSource {
 public:
  MotionSource(Settings settings, const FeatureOptions& features, bool is_located)
      : features_(features),
        component_count_(settings.get_int("components", 64, {1, 512})),
        position_gain_(
            is_located ? static_cast<float>(settings.get_double("position_gain", 1, {0.01, 100}))
                       : 0),
        is_symmetric_(settings.get_bool("symmetric", false)),
        options_(settings) {}

  void fit(std::span<const std::vector<SourceChunk>> sample, std::uint64_t seed) override {
    channels_.resize(features_.channels.size());
    parallel_for_each_index(channels_.size(), [&](std::size_t channel) {
      const std::uint64_t channel_seed = hash_with_seed(seed, channel);
      channels_[channel].encoder =
          ChannelEncoder::fit(options_, get_shape(channel),
                              draw_descriptors(sample, channel, channel_seed), channel_seed);
      Matrix signatures(0, channels_[channel].encoder->get_signature_size());
      for (const std::vector<SourceChunk>& clip : sample)
        signatures.append_rows(encode_clip(clip, channel));
      set_axes(channel, estimate_principal_axes(std::move(signatures), component_count_));
    });
  }

  void load(NamedArrays arrays) override {
    channels_.resize(features_.channels.size());
    for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
      NamedArrays channel_arrays = arrays.extract_by_prefix(features_.channels[channel].name());
      channels_[channel].encoder = ChannelEncoder::load(
          options_, get_shape(channel), channel_arrays.extract_by_prefix("encoder"));
      set_axes(channel, channel_arrays.extract("axes", component_count_,
                                               channels_[channel].encoder->get_signature_size()));
    }
  }

  NamedArrays save() const override {
    NamedArrays arrays;
    for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
      const std::string& name = features_.channels[channel].name();
      arrays.insert_with_prefix(name + "/encoder", channels_[channel].encoder->save());
      arrays.insert(name + "/axes", channels_[channel].axes);
    }
    return arrays;
  }

  std::size_t get_sums_size() const override { return get_sums_offset(channels_.size()); }
  std::size_t get_column_count() const override {
    return features_.channels.size() * component_count_;
  }

  std::vector<ContextTerm> list_context_terms() const override {
    const ContextTerm window{{{get_column_count(), {{-3, 4}}, 0.6F}}, true};
    if (position_gain_ == 0) return {window};
    return {window,
            {{{96, {{-8, 0}, {1, 9}}, 0.45F},
              {32, {{-1, 2}, {-3, 0}, {1, 4}, {-20, 0}, {1, 21}, {-50, 0}, {1, 51}}, 0.3F}},
             true}};
  }

  void accumulate(const SourceChunk& chunk, StepSums& sums) const override {
    for (std::size_t channel = 0; channel < channels_.size(); ++channel)
      accumulate_channel(chunk, channel, get_sums_offset(channel), sums);
  }

  Matrix compute_rows(MatrixView sums, std::vector<float>& /*state*/) const override {
    Matrix rows(sums.rows - 2, get_column_count());
    for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
      const MatrixView channel_sums =
          sums.slice_cols(get_sums_offset(channel), channels_[channel].encoder->get_sums_size());
      const Matrix components =
          channels_[channel].projection.apply(compute_signatures(channel_sums, channel));
      for (std::size_t row = 0; row < rows.rows(); ++row)
        std::copy_n(components.row(row).begin(), component_count_,
                    &rows(row, channel * component_count_));
    }
    return rows;
  }

 private:
  struct FittedChannel {
    std::optional<ChannelEncoder> encoder;
    Matrix axes;
    simd::AffineTransform projection;
  };

  DescriptorShape get_shape(std::size_t channel) const {
    const Channel& source = features_.channels[channel];
    return {source.value_count(),
            source.size() - source.value_count() + (position_gain_ > 0 ? 2 : 0)};
  }

  std::size_t get_sums_offset(std::size_t end_channel) const {
    std::size_t offset = 0;
    for (std::size_t channel = 0; channel < end_channel; ++channel)
      offset += channels_[channel].encoder->get_sums_size();
    return offset;
  }

  void set_axes(std::size_t channel, Matrix axes) {
    channels_[channel].projection = {axes, std::vector<float>(axes.rows())};
    channels_[channel].axes = std::move(axes);
  }

  const std::vector<DescriptorLocation>& get_locations(const SourceChunk& chunk,
                                                       std::size_t channel) const {
    return chunk.descriptors.locations[features_.channels[channel].sampler_index()];
  }

  void write_descriptor(const SourceChunk& chunk, std::size_t channel, std::size_t row,
                        std::span<float> target) const {
    const std::span<const float> values = chunk.descriptors.descriptors[channel].row(row);
    const DescriptorLocation& location = get_locations(chunk, channel)[row];
    if (is_symmetric_ && location.motion_position.x < 0 &&
        features_.channels[channel].has_mirror()) {
      std::ranges::transform(
          features_.channels[channel].mirror(), target.begin(),
          [&](MirrorEntry entry) { return entry.sign * values[entry.source_index]; });
    } else {
      std::ranges::copy(values, target.begin());
    }
    if (position_gain_ == 0) return;
    const Point position = location.frame_position;
    target[target.size() - 2] = position_gain_ * (position.x - 0.5F);
    target[target.size() - 1] = position_gain_ * (position.y - 0.5F);
  }

  /// Returns a uniform sample of at most about `options_.sample_size` descriptors, or one row of
  /// zeros if there are none.
  Matrix draw_descriptors(std::span<const std::vector<SourceChunk>> sample, std::size_t channel,
                          std::uint64_t seed) const {
    double total_count = 0;
    for (const std::vector<SourceChunk>& clip : sample) {
      for (const SourceChunk& chunk : clip) total_count += get_locations(chunk, channel).size();
    }
    Random random(seed);
    std::vector<float> descriptor(get_shape(channel).size());
    Matrix rows(total_count > 0 ? 0 : 1, descriptor.size());
    for (const std::vector<SourceChunk>& clip : sample) {
      for (const SourceChunk& chunk : clip) {
        for (std::size_t row = 0; row < get_locations(chunk, channel).size(); ++row) {
          if (random.sample_uniform(0, total_count) >= options_.sample_size) continue;
          write_descriptor(chunk, channel, row, descriptor);
          rows.append_row(descriptor);
        }
      }
    }
    return rows;
  }

  void accumulate_channel(const SourceChunk& chunk, std::size_t channel, std::size_t offset,
                          StepSums& sums) const {
    const std::vector<DescriptorLocation>& locations = get_locations(chunk, channel);
    const ChannelEncoder& encoder = *channels_[channel].encoder;
    Matrix descriptors(locations.size(), get_shape(channel).size());
    for (std::size_t row = 0; row < descriptors.rows(); ++row)
      write_descriptor(chunk, channel, row, descriptors.row(row));
    for (std::size_t first = 0, end = 0; first < locations.size(); first = end) {
      const TimeStepIndex step = chunk.clock.find_step(locations[first].time);
      while (end < locations.size() && (locations[end].time == locations[first].time ||
                                        chunk.clock.find_step(locations[end].time) == step))
        ++end;
      encoder.accumulate(descriptors.view().slice_rows(first, end - first),
                         sums.get_step(step).subspan(offset, encoder.get_sums_size()));
    }
  }

  /// Returns the signature of each three consecutive rows of `sums`.
  Matrix compute_signatures(MatrixView sums, std::size_t channel) const {
    const ChannelEncoder& encoder = *channels_[channel].encoder;
    Matrix signatures(sums.rows - 2, encoder.get_signature_size());
    std::vector<float> window_sums(sums.cols);
    for (std::size_t row = 0; row < signatures.rows(); ++row) {
      std::ranges::copy(sums.row(row), window_sums.begin());
      simd::add_elements(sums.row(row + 1), window_sums);
      simd::add_elements(sums.row(row + 2), window_sums);
      encoder.finish(window_sums, signatures.row(row));
    }
    return signatures;
  }

  Matrix encode_clip(std::span<const SourceChunk> clip, std::size_t channel) const {
    StepSums sums(channels_[channel].encoder->get_sums_size());
    TimeStepIndex end_index = 0;
    for (const SourceChunk& chunk : clip) {
      accumulate_channel(chunk, channel, 0, sums);
      for (const DescriptorLocation& location : get_locations(chunk, channel))
        end_index = std::max(end_index, chunk.clock.find_step(location.time) + 1);
    }
    return compute_signatures(sums.extract_with_margin(0, end_index), channel);
  }

  const FeatureOptions& features_;
  std::size_t component_count_;
  /// 0 leaves the position out.
  float position_gain_;
  /// Mirrors the descriptors left of the motion's centre, so that a mirrored action looks the same.
  bool is_symmetric_;
  EncoderOptions options_;
  std::vector<FittedChannel> channels_;
};

template <bool kIsLocated>
std::unique_ptr<FeatureSource> create_motion_source(Settings settings,
                                                    const FeatureOptions& features) {
  return std::make_unique<MotionSource>(std::move(settings), features, kIsLocated);
}

}  // namespace

NamedSource make_motion_source() { return {"motion", create_motion_source<false>}; }
NamedSource make_located_motion_source() { return {"located_motion", create_motion_source<true>}; }

}  // namespace kinema
