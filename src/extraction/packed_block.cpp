// Layout: the watermark time and the run; the change map's size and values; for each sampler, a
// count and that many locations; for each channel, its rows; and in the remaining bytes, the cut
// times.

#include "extraction/packed_block.h"

#include <array>
#include <cstring>

#include "core/throw_error.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

template <class Item>
void append_packed_items(PackedBlock& packed, std::span<const Item> items) {
  const Bytes bytes = std::as_bytes(items);
  packed.insert(packed.end(), bytes.begin(), bytes.end());
}

void check_cache_entry(bool is_valid) {
  if (!is_valid) throw Error(ErrorCode::kIo, "a cache entry is malformed", "cache");
}

/// Times are converted to time step indices, which must not overflow.
void check_packed_time(double seconds) {
  constexpr double kMaxSeconds = 1e12;
  check_cache_entry(seconds >= 0 && seconds < kMaxSeconds);
}

Bytes consume_bytes(Bytes& remaining, std::uint64_t count, std::size_t item_size) {
  check_cache_entry(count <= remaining.size() / item_size);
  const Bytes consumed = remaining.first(count * item_size);
  remaining = remaining.subspan(consumed.size());
  return consumed;
}

template <class Item>
std::vector<Item> consume_items(Bytes& remaining, std::uint64_t count) {
  const Bytes bytes = consume_bytes(remaining, count, sizeof(Item));
  std::vector<Item> items(count);
  if (count > 0) std::memcpy(items.data(), bytes.data(), bytes.size());
  return items;
}

}  // namespace

PackedBlock pack_block(const FeatureBlock& block, const FrameRun& run,
                       std::span<const std::int8_t> change_map) {
  PackedBlock packed;
  append_packed_items<double>(packed, std::array{block.watermark_seconds, run.start, run.end,
                                                 run.gap_start, run.is_complete ? 1.0 : 0.0});
  append_packed_items<std::uint64_t>(packed, std::array<std::uint64_t, 1>{change_map.size()});
  append_packed_items(packed, change_map);
  for (const std::vector<DescriptorLocation>& locations : block.locations) {
    const std::uint64_t count = locations.size();
    append_packed_items(packed, std::span(&count, 1));
    append_packed_items(packed, std::span(locations));
  }
  std::size_t end = packed.size();
  std::size_t size = end;
  for (const Matrix& rows : block.descriptors) size += rows.values().size();
  packed.resize(size);
  for (const Matrix& rows : block.descriptors) {
    simd::quantise_values(rows.values(), reinterpret_cast<std::int8_t*>(packed.data() + end));
    end += rows.values().size();
  }
  append_packed_items(packed, std::span(block.cut_times));
  return packed;
}

DescriptorBlock unpack_block(const FeatureOptions& features, Bytes packed) {
  const std::vector<double> header = consume_items<double>(packed, 5);
  for (const double time : header) check_packed_time(time);
  DescriptorBlock block{{{}, {}, header[0]}, {header[1], header[2], header[3], header[4] != 0}};
  block.change_map =
      consume_items<std::int8_t>(packed, consume_items<std::uint64_t>(packed, 1).front());
  for (std::size_t sampler = 0; sampler < features.samplers.size(); ++sampler) {
    const std::uint64_t count = consume_items<std::uint64_t>(packed, 1).front();
    block.locations.push_back(consume_items<DescriptorLocation>(packed, count));
    for (const DescriptorLocation& location : block.locations.back())
      check_packed_time(location.time);
  }
  for (const Channel& channel : features.channels) {
    const std::size_t count = block.locations[channel.sampler_index()].size();
    const Bytes quantised_values = consume_bytes(packed, count, channel.size());
    simd::dequantise_values(reinterpret_cast<const std::int8_t*>(quantised_values.data()),
                            block.descriptors.emplace_back(count, channel.size()).values());
  }
  block.cut_times = consume_items<double>(packed, packed.size() / sizeof(double));
  for (const double cut : block.cut_times) check_packed_time(cut);
  return block;
}

DescriptorBlock compute_quantised_features(const FeatureOptions& features, const TubeBlock& tubes,
                                           const FrameRun& run) {
  return unpack_block(features, pack_block(compute_features(features, tubes), run));
}

}  // namespace kinema
