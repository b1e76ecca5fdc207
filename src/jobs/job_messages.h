#pragma once

// Jobs and their results as MessagePack. Both ends run one release, so this is no stored format.

#include <nlohmann/json.hpp>

#include "jobs/jobs.h"
#include "kinema/frame_array.h"

namespace kinema {

/// Serialises `values` as one byte string.
template <class Value>
nlohmann::json to_binary(std::span<const Value> values) {
  const auto* start = reinterpret_cast<const std::uint8_t*>(values.data());
  return nlohmann::json::binary({start, start + values.size_bytes()});
}

inline void to_json(nlohmann::json& json, const Matrix& matrix) {
  json = {matrix.rows(), matrix.cols(), to_binary(matrix.values())};
}
inline void from_json(const nlohmann::json& json, Matrix& matrix) {
  matrix = Matrix(json.at(0), json.at(1));
  const auto& bytes = json.at(2).get_binary();
  std::copy_n(bytes.begin(), std::min(bytes.size(), matrix.values().size_bytes()),
              reinterpret_cast<std::uint8_t*>(matrix.data()));
}

inline void to_json(nlohmann::json& json, const DescriptorSample& sample) {
  json = nlohmann::json::array();
  for (const auto& channel : sample.channels) json.push_back(to_binary(std::span(channel)));
}
inline void from_json(const nlohmann::json& json, DescriptorSample& sample) {
  for (const nlohmann::json& channel : json) {
    sample.channels.emplace_back(channel.get_binary().begin(), channel.get_binary().end());
  }
}

inline void to_json(nlohmann::json& json, const FrameArray& array) {
  std::vector<std::uint8_t> pixels(array.frame_count * array.height * array.get_row_size());
  for (std::int64_t frame = 0; frame < array.frame_count; ++frame) {
    for (int y = 0; y < array.height; ++y) {
      array.read_row(frame, y, &pixels[(frame * array.height + y) * array.get_row_size()]);
    }
  }
  json = {nlohmann::json::binary(std::move(pixels)),
          array.frame_count,
          array.height,
          array.width,
          array.channel_count,
          array.frame_rate};
}
inline void from_json(const nlohmann::json& json, FrameArray& array) {
  const auto pixels = std::make_shared<std::vector<std::uint8_t>>(json.at(0).get_binary());
  array = FrameArray::from_packed_bytes(pixels->data(), json.at(1), json.at(2), json.at(3),
                                        json.at(4), json.at(5));
  array.owner = pixels;
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Digest, high, low)

/// A worker has its own working directory, so paths are sent as absolute paths.
inline void to_json(nlohmann::json& json, const VideoSource& video) {
  json = {
      {"path", (video.frames || video.path.empty() ? video.path : absolute(video.path)).native()}};
  if (video.frames) json["frames"] = *video.frames;
  if (video.image_rate) json["image_rate"] = *video.image_rate;
  if (video.content_hash) json["content"] = *video.content_hash;
}
inline void from_json(const nlohmann::json& json, VideoSource& video) {
  video.path = json.at("path").get<std::string>();
  if (json.contains("frames")) {
    video.frames = std::make_shared<FrameArray>(json["frames"].get<FrameArray>());
  }
  if (json.contains("image_rate")) video.image_rate = json["image_rate"].get<double>();
  if (json.contains("content")) video.content_hash = json["content"].get<Digest>();
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MotionSketch, values, duration, tolerance)
inline void to_json(nlohmann::json& json, const SampleClip& clip) {
  json = {clip.start, nlohmann::json::array()};
  for (const PackedBlock& block : clip.blocks) json[1].push_back(to_binary(std::span(block)));
}

inline void from_json(const nlohmann::json& json, SampleClip& clip) {
  clip.start = json.at(0);
  for (const nlohmann::json& block : json.at(1)) {
    const Bytes bytes = std::as_bytes(std::span(block.get_binary()));
    clip.blocks.emplace_back(bytes.begin(), bytes.end());
  }
}

inline void to_json(nlohmann::json& json, const TableSlice& slice) {
  json = {slice.start, slice.end, nlohmann::json::binary(slice.rows)};
}

inline void from_json(const nlohmann::json& json, TableSlice& slice) {
  slice = {json.at(0), json.at(1), json.at(2).get_binary()};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Roi, left, top, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ClipInterval, start, end, clamp)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimeInterval, start, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScanOptions, reject_unknown, smoothing, max_uncertain_segments,
                                   cache_descriptors)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Event, start, end, label, score)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gap, start, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Moment, start, end, scores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UncertainSegment, start, end, label, score)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScanResult, duration, uncertain_segments)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckJob, video, intervals)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SamplingJob, video, intervals, sample_capacities)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EncodeJob, video, intervals, include_mirrored, windows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScanJob, video, scan_options, keep_time_steps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ClipSamplingJob, video, intervals)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TableJob, video, intervals)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ClipSamplingJobResult, clips)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PartialTable, slices, duration, gaps, sketch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobFailure, code, reason, parameter)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckJobResult, content_hash, duration, is_decoded, frame_size,
                                   frame_rate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SamplingJobResult, duration, tube_counts, samples, gaps, sketch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EncodeJobResult, duration, interval_signatures,
                                   moving_tube_counts, window_signatures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScanJobResult, result, events, time_steps, gaps)

template <class Variant>
nlohmann::json variant_to_json(const Variant& variant) {
  return std::visit(
      [&](const auto& alternative) {
        return nlohmann::json::array({variant.index(), alternative});
      },
      variant);
}

template <class Variant, std::size_t Index = 0>
Variant variant_from_json(const nlohmann::json& json) {
  if constexpr (Index + 1 < std::variant_size_v<Variant>) {
    if (json.at(0) != Index) return variant_from_json<Variant, Index + 1>(json);
  }
  return json.at(1).get<std::variant_alternative_t<Index, Variant>>();
}

}  // namespace kinema
