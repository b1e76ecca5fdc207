#include <algorithm>

#include "api/stage_inputs.h"
#include "core/random.h"
#include "core/threads.h"
#include "core/throw_error.h"
#include "encode/channel_encoder.h"
#include "store/archive.h"

namespace kinema {
namespace {

/// PCA allocates a square matrix with this many rows.
constexpr std::size_t kMaxDescriptorLength = 4096;

EncoderOptions parse_encoder_options(const Settings& settings) {
  EncoderOptions options(settings);
  settings.reject_unread_keys();
  if (options.compact_dimension_count > 0)
    settings.reject_value("compact", "must be 0 outside a recipe");
  if (options.scale_mode != ScaleMode::kPooled)
    settings.reject_value("scales", "must be pooled outside a recipe");
  return options;
}

void check_descriptors(std::span<const MatrixView> clips, std::size_t length) {
  for (std::size_t clip = 0; clip < clips.size(); ++clip) {
    if (clips[clip].cols != length) {
      throw_error(ErrorCode::kInvalidArgument, "clip {} has descriptors of length {}, expected {}",
                  clip, clips[clip].cols, length);
    }
    check_values(clips[clip], fmt::format("the descriptors of clip {}", clip));
  }
}

Matrix sample_descriptors(std::span<const MatrixView> clips, std::size_t sample_size,
                          std::uint64_t seed) {
  const std::size_t rows_per_clip = sample_size / clips.size() + 1;
  Matrix sample(0, clips.front().cols);
  Random random(seed);
  for (const MatrixView clip : clips) {
    // Knuth's selection sampling, which keeps the rows in order.
    for (std::size_t row = 0, remaining = rows_per_clip; row < clip.rows && remaining > 0; ++row) {
      if (random.sample_index(clip.rows - row) >= remaining) continue;
      sample.append_row(clip.row(row));
      --remaining;
    }
  }
  return sample;
}

}  // namespace

struct DescriptorEncoder::State {
  /// The [encoder] table, as TOML.
  std::string settings_toml;
  std::size_t descriptor_length;
  ChannelEncoder encoder;
};

DescriptorEncoder DescriptorEncoder::fit(std::span<const MatrixView> clips,
                                         const Assignments& assignments,
                                         const RunOptions& options) {
  const Settings settings = parse_stage_settings("encoder", assignments);
  const EncoderOptions encoder_options = parse_encoder_options(settings);
  if (std::ranges::all_of(clips, [](MatrixView clip) { return clip.rows == 0; })) {
    throw_error(ErrorCode::kInvalidArgument, "there are no descriptors to fit the encoder on");
  }
  const std::size_t length = clips.front().cols;
  if (length < 1 || length > kMaxDescriptorLength) {
    throw_error(ErrorCode::kInvalidArgument, "the descriptor length is {}, expected 1 to {}",
                length, kMaxDescriptorLength);
  }
  check_descriptors(clips, length);

  options.observer->begin("Learning a codebook", 1);
  const Matrix sample = sample_descriptors(clips, encoder_options.sample_size, options.seed);
  ChannelEncoder encoder = run_in_thread_arena(options, [&] {
    return ChannelEncoder::fit(encoder_options, {length}, sample, options.seed);
  });
  if (static_cast<int>(encoder.get_word_count()) < encoder_options.word_count) {
    options.observer->warn(fmt::format(
        "there are only {} training descriptors, so the codebook has {} words instead of {}",
        sample.rows(), encoder.get_word_count(), encoder_options.word_count));
  }
  options.observer->advance(1, 0);
  return DescriptorEncoder(
      std::make_shared<State>(State{settings.to_toml(), length, std::move(encoder)}));
}

DescriptorEncoder DescriptorEncoder::from_bytes(std::string_view bytes) {
  const std::string name = "the stored encoder";
  Archive archive = parse_archive(bytes, name);
  const EncoderOptions encoder_options =
      parse_encoder_options(Settings::parse(archive.manifest, name));
  const auto weights = archive.arrays.entries().find("pca_weights");
  const std::size_t length = weights != archive.arrays.entries().end() ? weights->second.cols() : 0;
  return DescriptorEncoder(std::make_shared<State>(
      State{archive.manifest, length,
            ChannelEncoder::load(encoder_options, {length}, std::move(archive.arrays))}));
}

std::string DescriptorEncoder::to_bytes() const {
  return serialize_archive(state_->settings_toml, state_->encoder.save());
}

std::size_t DescriptorEncoder::size() const { return state_->encoder.get_signature_size(); }

Matrix DescriptorEncoder::encode(std::span<const MatrixView> clips,
                                 const RunOptions& options) const {
  check_descriptors(clips, state_->descriptor_length);
  Matrix signatures(clips.size(), size());
  options.observer->begin("Encoding", clips.size());
  run_in_thread_arena(options, [&] {
    parallel_for_each_index(clips.size(), [&](std::size_t clip) {
      std::vector<float> sums(state_->encoder.get_sums_size());
      state_->encoder.accumulate(clips[clip], sums);
      state_->encoder.finish(sums, signatures.row(clip));
      options.observer->advance(1, 0);
    });
  });
  return signatures;
}

}  // namespace kinema
