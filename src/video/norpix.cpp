extern "C" {
#include <libavutil/imgutils.h>
}

#include <bit>
#include <cstring>

#include "core/throw_error.h"
#include "video/binary_file.h"
#include "video/image_sequence.h"

// A header is followed by the images, each with a timestamp after it. Uncompressed images have a
// constant stride, and a compressed one starts with its length.

namespace kinema {
namespace {

constexpr std::size_t kHeaderSize = 1024;
constexpr std::size_t kPaddedHeaderSize = 8192;  // From version 5.
constexpr std::size_t kTimestampSize = 8;

struct NorpixHeader {
  explicit NorpixHeader(std::string_view bytes)
      : version(parse_little_endian(bytes, 28, 4)),
        width(parse_little_endian(bytes, 548, 4)),
        height(parse_little_endian(bytes, 552, 4)),
        bit_depth(parse_little_endian(bytes, 556, 4)),
        image_size(parse_little_endian(bytes, 564, 4)),
        image_format(parse_little_endian(bytes, 568, 4)),
        frame_count(parse_little_endian(bytes, 572, 4)),
        stride(parse_little_endian(bytes, 580, 4)),
        rate(std::bit_cast<double>(parse_little_endian(bytes, 584, 8))) {}

  std::uint32_t version, width, height, bit_depth, image_size, image_format, frame_count, stride;
  double rate;
};

struct ImageRecord {
  std::uint64_t offset;
  std::uint64_t size;
};

AVPixelFormat get_pixel_format(const NorpixHeader& header) {
  switch (header.image_format) {
    case 100:  // Monochrome.
    case 101:  // A Bayer mosaic, which downscaling averages.
      return header.bit_depth > 8 ? AV_PIX_FMT_GRAY16LE : AV_PIX_FMT_GRAY8;
    case 200:
      return header.bit_depth > 24 ? AV_PIX_FMT_BGR48LE : AV_PIX_FMT_BGR24;
    case 400:
      return header.bit_depth > 24 ? AV_PIX_FMT_RGB48LE : AV_PIX_FMT_RGB24;
    case 500:
      return AV_PIX_FMT_BGR0;
    default:
      return AV_PIX_FMT_NONE;
  }
}

AVCodecID detect_record_codec(BinaryFile& file, std::uint64_t offset) {
  const std::string signature = file.read_range(offset + 4, 4);
  if (signature.starts_with("\xFF\xD8\xFF")) return AV_CODEC_ID_MJPEG;
  return signature == "\x89PNG" ? AV_CODEC_ID_PNG : AV_CODEC_ID_NONE;
}

std::vector<ImageRecord> list_compressed_images(BinaryFile& file, std::uint64_t offset) {
  std::vector<ImageRecord> records;
  std::uint64_t trailer_size = kTimestampSize;
  while (true) {
    const std::uint64_t size = parse_little_endian(file.read_range(offset, 4), 0, 4);
    if (size <= 4 || size > INT32_MAX || offset + size > file.size()) return records;
    records.push_back({offset + 4, size - 4});
    offset += size;
    for (const int candidate : {6, 8, 16}) {  // The trailer's size depends on the writer.
      if (records.size() == 1 && detect_record_codec(file, offset + candidate) != AV_CODEC_ID_NONE)
        trailer_size = candidate;
    }
    offset += trailer_size;
  }
}

std::vector<ImageRecord> list_raw_images(const BinaryFile& file, const NorpixHeader& header) {
  const bool is_padded =
      header.version >= 5 &&
      ((file.size() - kHeaderSize) % header.stride != 0 ||
       file.size() == kPaddedHeaderSize + std::uint64_t{header.frame_count} * header.stride);
  std::vector<ImageRecord> records;
  for (std::uint64_t offset = is_padded ? kPaddedHeaderSize : kHeaderSize;
       offset + header.image_size <= file.size(); offset += header.stride)
    records.push_back({offset, header.image_size});
  return records;
}

/// Returns each image's time in seconds from the first image's whole second.
std::vector<double> read_timestamps(BinaryFile& file, const std::vector<ImageRecord>& records) {
  std::vector<double> timestamps;
  std::optional<double> first_second;
  for (const auto& [offset, size] : records) {
    const std::string bytes = file.read_range(offset + size, kTimestampSize);
    const auto second = static_cast<double>(parse_little_endian(bytes, 0, 4));
    const std::uint64_t microseconds = parse_little_endian(bytes, 6, 2);
    first_second = first_second.value_or(second);
    timestamps.push_back(second - *first_second + 1e-3 * parse_little_endian(bytes, 4, 2) +
                         (microseconds < 1000 ? 1e-6 * microseconds : 0));
  }
  return timestamps;
}

DecodedFrame copy_raw_image(const std::string& bytes, const NorpixHeader& header) {
  const AVPixelFormat format = get_pixel_format(header);
  auto frame = ffmpeg::allocate_frame(format, header.width, header.height);
  av_image_copy_plane(frame->data[0], frame->linesize[0],
                      reinterpret_cast<const std::uint8_t*>(bytes.data()),
                      header.image_size / header.height,
                      av_image_get_linesize(format, frame->width, 0), frame->height);
  return {std::move(frame), {}};
}

DecodedFrame decode_compressed_image(const std::string& bytes, AVCodecID codec_id,
                                     const std::filesystem::path& path) {
  const auto check_status = [&](int status) {
    ffmpeg::check_status(status, path, "an image cannot be decoded");
  };
  const auto codec = ffmpeg::take_ownership(avcodec_alloc_context3(avcodec_find_decoder(codec_id)));
  codec->max_pixels = kMaxFrameArea;
  check_status(avcodec_open2(codec.get(), nullptr, nullptr));
  const auto packet = ffmpeg::take_ownership(av_packet_alloc());
  check_status(av_new_packet(packet.get(), static_cast<int>(bytes.size())));
  std::memcpy(packet->data, bytes.data(), bytes.size());
  check_status(avcodec_send_packet(codec.get(), packet.get()));
  auto frame = ffmpeg::take_ownership(av_frame_alloc());
  check_status(avcodec_receive_frame(codec.get(), frame.get()));
  return {std::move(frame), {}};
}

bool has_valid_raw_layout(const NorpixHeader& header) {
  const int row_size = av_image_get_linesize(get_pixel_format(header), header.width, 0);
  return row_size > 0 && header.height > 0 &&
         header.image_size / header.height >= static_cast<std::uint32_t>(row_size) &&
         header.stride >= header.image_size;
}

}  // namespace

bool is_norpix(const std::filesystem::path& path) {
  return parse_little_endian(BinaryFile(path).read_range(0, 4), 0, 4) == 0xFEED;
}

ImageSequence read_norpix_sequence(const std::filesystem::path& path) {
  ffmpeg::install_log_callback();
  const auto file = std::make_shared<BinaryFile>(path);
  const NorpixHeader header(file->read_range(0, kHeaderSize));
  check_frame_size(path, header.width, header.height);
  const std::size_t first_offset =
      detect_record_codec(*file, kHeaderSize) != AV_CODEC_ID_NONE ? kHeaderSize : kPaddedHeaderSize;
  const AVCodecID codec = detect_record_codec(*file, first_offset);
  const bool is_raw = codec == AV_CODEC_ID_NONE;
  if (is_raw && !has_valid_raw_layout(header)) {
    throw_error(ErrorCode::kInvalidVideo,
                "{}: is a Norpix sequence with an unsupported image format ({}, {} bits) or a "
                "damaged header; convert it to AVI",
                path.string(), header.image_format, header.bit_depth);
  }
  auto records =
      is_raw ? list_raw_images(*file, header) : list_compressed_images(*file, first_offset);
  // The count is 0 if the recording was interrupted, and a file may be preallocated beyond it.
  if (header.frame_count > 0 && records.size() > header.frame_count)
    records.resize(header.frame_count);

  ImageSequence sequence{std::ssize(records), is_raw ? "rawvideo" : avcodec_get_name(codec)};
  if (records.size() < header.frame_count) sequence.declared_count = header.frame_count;
  if (header.rate >= 0.001 && header.rate <= 100000) sequence.rate = header.rate;
  sequence.set_timestamps(read_timestamps(*file, records));
  sequence.decode_image = [=, records = std::move(records)](std::int64_t index) {
    const std::string bytes = file->read_range(records[index].offset, records[index].size);
    return is_raw ? copy_raw_image(bytes, header) : decode_compressed_image(bytes, codec, path);
  };
  return sequence;
}

}  // namespace kinema
