#include "video/file_layout.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "video/binary_file.h"

namespace kinema {
namespace {

constexpr std::size_t kChunkHeaderSize = 16;
/// The number of bytes that are searched for a header's fields, or read of an MP4 metadata box.
constexpr std::size_t kMetadataSize = 1 << 16;

/// A chunk's total length in bytes, parsed from its header; nullopt if the header does not declare
/// it.
using ChunkLength = std::optional<std::uint64_t>;

ChunkLength parse_riff_length(std::string_view header) {
  if (!header.starts_with("RIFF")) return std::nullopt;
  const std::uint64_t length = parse_little_endian(header, 4, 4);
  if (length == 0 || length == UINT32_MAX) return std::nullopt;
  return 8 + length;
}

ChunkLength parse_matroska_length(std::string_view header) {
  if (!header.starts_with("\x1A\x45\xDF\xA3") && !header.starts_with("\x18\x53\x80\x67")) {
    return std::nullopt;
  }
  const int length_byte_count = std::countl_zero(static_cast<std::uint8_t>(header[4])) + 1;
  const std::uint64_t value_mask = (std::uint64_t{1} << 7 * length_byte_count) - 1;
  const std::uint64_t length = parse_big_endian(header, 4, length_byte_count) & value_mask;
  if (length == value_mask) return std::nullopt;
  return 4 + length_byte_count + length;
}

ChunkLength parse_mp4_length(std::string_view header) {
  constexpr std::string_view kBoxTypes[] = {"ftyp", "moov", "mdat", "moof", "free", "wide", "skip",
                                            "uuid", "sidx", "meta", "mfra", "styp", "emsg", "prft"};
  if (std::ranges::count(kBoxTypes, header.substr(4, 4)) == 0) return std::nullopt;
  std::uint64_t length = parse_big_endian(header, 0, 4);
  if (length == 1) length = parse_big_endian(header, 8, 8);
  if (length < 8) return std::nullopt;
  return length;
}

/// An interrupted download can leave a preallocated file that ends in zeros.
FileEndStatus check_file_tail(BinaryFile& file) {
  const std::uint64_t tail_size = std::min<std::uint64_t>(file.size(), 256);
  return file.read_range(file.size() - tail_size, tail_size) == std::string(tail_size, '\0')
             ? FileEndStatus::kUnknown
             : FileEndStatus::kPresent;
}

FileLayout read_chunk_layout(BinaryFile& file, ChunkLength (*parse_length)(std::string_view)) {
  for (std::uint64_t offset = 0; offset < file.size();) {
    const ChunkLength length = parse_length(file.read_range(offset, kChunkHeaderSize));
    if (!length) return {};
    if (*length > file.size() - offset) return {FileEndStatus::kMissing};
    offset += *length;
  }
  return {check_file_tail(file)};
}

/// Whether the lengths of the child boxes in `payload`, and in its track fragments, are consistent.
bool is_valid_fragment_payload(std::string_view payload) {
  while (!payload.empty()) {
    const std::uint64_t length = parse_big_endian(payload, 0, 4);
    if (length < 8 || length > payload.size()) return false;
    if (payload.substr(4, 4) == "traf" && !is_valid_fragment_payload(payload.substr(8, length - 8)))
      return false;
    payload.remove_prefix(length);
  }
  return true;
}

/// Returns the offset of the first movie fragment at or after `offset`.
std::optional<std::uint64_t> find_fragment(BinaryFile& file, std::uint64_t offset) {
  constexpr std::string_view kSignature("moof\0\0\0\x10mfhd", 12);
  for (; offset < file.size(); offset += kMetadataSize - kSignature.size()) {
    const std::size_t index = file.read_range(offset + 4, kMetadataSize).find(kSignature);
    if (index != std::string::npos) return offset + index;
  }
  return std::nullopt;
}

/// Returns the duration in the "mehd" box of a fragmented file's `movie_box`, or 0.
double parse_fragmented_duration(std::string_view movie_box) {
  const std::size_t mvhd = movie_box.find("mvhd");
  const std::size_t mehd = movie_box.find("mehd", movie_box.find("mvex"));
  if (mvhd == std::string_view::npos || mehd == std::string_view::npos) return 0;
  const auto is_64_bit = [&](std::size_t box) {
    return parse_big_endian(movie_box, box + 4, 1) == 1;
  };
  const std::uint64_t timescale =
      parse_big_endian(movie_box, mvhd + (is_64_bit(mvhd) ? 24 : 16), 4);
  const std::uint64_t duration = parse_big_endian(movie_box, mehd + 8, is_64_bit(mehd) ? 8 : 4);
  return timescale == 0 || duration == UINT32_MAX ? 0 : 1.0 * duration / timescale;
}

/// Returns the number of bytes after a segment index that it refers to.
std::uint64_t count_indexed_bytes(std::string_view index_box) {
  std::uint64_t byte_count = 0;
  const std::size_t first_reference = parse_big_endian(index_box, 8, 1) == 1 ? 40 : 32;
  for (std::size_t offset = first_reference; offset + 12 <= index_box.size(); offset += 12)
    byte_count += parse_big_endian(index_box, offset, 4) & INT32_MAX;
  return byte_count;
}

FileLayout read_mp4_layout(BinaryFile& file) {
  FileLayout layout{check_file_tail(file)};
  bool is_fragmented = false;
  std::uint64_t intact_end = 0;  // A fragment is intact only with the header of its media data.
  for (std::uint64_t offset = 0; offset < file.size();) {
    const std::string header = file.read_range(offset, kChunkHeaderSize);
    const std::string type = header.substr(4, 4);
    const ChunkLength length = parse_mp4_length(header);
    const auto read_box = [&] {
      return file.read_range(offset, std::min<std::uint64_t>(*length, kMetadataSize));
    };
    const bool is_complete = length && *length <= file.size() - offset;
    if (!is_complete || (type == "moof" && *length <= kMetadataSize &&
                         !is_valid_fragment_payload(read_box().substr(8)))) {
      const auto next_offset = is_fragmented ? find_fragment(file, offset + 8) : std::nullopt;
      if (!next_offset) {
        layout.end_status =
            length || is_fragmented ? FileEndStatus::kMissing : FileEndStatus::kUnknown;
        return layout;
      }
      layout.damaged_ranges.push_back({intact_end, *next_offset - intact_end});
      intact_end = offset = *next_offset;
      continue;
    }
    if (type == "moov") {
      is_fragmented = read_box().find("mvex") != std::string::npos;
      layout.declared_duration = parse_fragmented_duration(read_box());
      if (layout.declared_duration > 0) layout.end_status = FileEndStatus::kUnknown;
    } else if (type == "sidx" && count_indexed_bytes(read_box()) > file.size() - offset - *length) {
      layout.end_status = FileEndStatus::kMissing;
    }
    offset += *length;
    is_fragmented |= type == "moof";
    if (type != "moof") intact_end = offset;
  }
  return layout;
}

FileLayout read_asf_layout(BinaryFile& file) {
  const std::string header = file.read_range(0, kMetadataSize);
  const std::size_t properties = header.find("\xA1\xDC\xAB\x8C\x47\xA9\xCF\x11");
  if (properties == std::string::npos) return {};
  const auto parse_field = [&](int offset) {
    return parse_little_endian(header, properties + offset, 8);
  };
  const bool is_broadcast = (parse_field(88) & 1) != 0;
  if (is_broadcast || parse_field(40) <= file.size()) return {};
  // The play duration, in units of 100 ns, includes the preroll, in milliseconds.
  return {FileEndStatus::kMissing, 1e-7 * parse_field(64) - 1e-3 * parse_field(80)};
}

FileLayout read_swf_layout(BinaryFile& file) {
  const std::string header = file.read_range(0, 32);
  const std::size_t rate_offset = 8 + (5 + 4 * (parse_big_endian(header, 8, 1) >> 3) + 7) / 8;
  const double rate = parse_little_endian(header, rate_offset, 2) / 256.0;
  const std::uint64_t size = parse_little_endian(header, 4, 4);
  constexpr std::uint64_t kUnknownSize = 100 << 20;  // Placeholder for non-seekable output.
  if (size <= file.size() || size == kUnknownSize || rate == 0) return {};
  return {FileEndStatus::kMissing, parse_little_endian(header, rate_offset + 2, 2) / rate};
}

/// The duration assumes that all frames have the first one's delay.
FileLayout read_apng_layout(BinaryFile& file) {
  const std::string header = file.read_range(0, 4096);
  const std::size_t animation = header.find("acTL");
  const std::size_t first_frame = header.find("fcTL", animation);
  if (first_frame == std::string::npos ||
      file.read_range(file.size() - 16, 16).find("IEND") != std::string::npos)
    return {};
  const std::uint64_t denominator = parse_big_endian(header, first_frame + 26, 2);
  const double delay =
      1.0 * parse_big_endian(header, first_frame + 24, 2) / (denominator == 0 ? 100 : denominator);
  return {FileEndStatus::kMissing, delay * parse_big_endian(header, animation + 4, 4)};
}

}  // namespace

FileLayout read_file_layout(const std::filesystem::path& path) {
  BinaryFile file(path);
  const std::string header = file.read_range(0, kChunkHeaderSize);
  if (parse_riff_length(header)) return read_chunk_layout(file, parse_riff_length);
  if (parse_matroska_length(header)) return read_chunk_layout(file, parse_matroska_length);
  if (parse_mp4_length(header)) return read_mp4_layout(file);
  if (header.starts_with("\x30\x26\xB2\x75")) return read_asf_layout(file);
  if (header.starts_with("FWS")) return read_swf_layout(file);
  if (header.starts_with("\x89PNG")) return read_apng_layout(file);
  return {};
}

}  // namespace kinema
