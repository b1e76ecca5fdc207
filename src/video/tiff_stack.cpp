#include <tiffio.h>

extern "C" {
#include <libavutil/imgutils.h>
}

#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/throw_error.h"
#include "video/binary_file.h"
#include "video/image_names.h"
#include "video/image_sequence.h"

namespace kinema {
namespace {

using TiffHandle = std::shared_ptr<TIFF>;

/// Returns null on failure. libtiff prints nothing for the handle.
TiffHandle open_tiff(const std::filesystem::path& path) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  const auto ignore_message = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), ignore_message, nullptr);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore_message, nullptr);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), tmsize_t{8} * kMaxFrameArea);
  TIFF* tiff = TIFFOpenExt(path.c_str(), "rm", options.get());
  return tiff != nullptr ? TiffHandle(tiff, TIFFClose) : nullptr;
}

/// `Value` must be the tag's type.
template <class Value>
Value get_tag(TIFF* tiff, std::uint32_t tag) {
  Value value{};
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

std::string get_description(TIFF* tiff) {
  const char* text = get_tag<char*>(tiff, TIFFTAG_IMAGEDESCRIPTION);
  return text != nullptr ? text : "";
}

/// Returns the number after `key` in ImageJ's or OME's `description`, or 0.
double parse_property(std::string_view description, std::string_view key) {
  double value = 0;
  if (const std::size_t offset = description.find(key); offset != std::string_view::npos)
    std::from_chars(description.data() + offset + key.size(),
                    description.data() + description.size(), value);
  return value > 0 && value < 1e9 ? value : 0;
}

bool is_thumbnail(TIFF* tiff) {
  return (get_tag<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) &
          (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
}

/// Returns the format that holds the current page's samples as stored, if there is one.
AVPixelFormat get_pixel_format(TIFF* tiff) {
  const int bit_count = get_tag<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  const int sample_count = get_tag<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL);
  const int photometric = get_tag<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC);
  const bool is_float = get_tag<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
  if (sample_count == 1 && photometric == PHOTOMETRIC_MINISBLACK) {
    if (bit_count == 8) return AV_PIX_FMT_GRAY8;
    if (bit_count == 16 && !is_float) return AV_PIX_FMT_GRAY16;
    if (bit_count == 32) return AV_PIX_FMT_GRAYF32;
  }
  if (sample_count == 3 && photometric == PHOTOMETRIC_RGB && !is_float &&
      get_tag<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG) {
    if (bit_count == 8) return AV_PIX_FMT_RGB24;
    if (bit_count == 16) return AV_PIX_FMT_RGB48;
  }
  return AV_PIX_FMT_NONE;
}

/// Converts signed 16-bit samples to unsigned, and 32-bit integers to float.
void convert_samples(TIFF* tiff, AVFrame& frame) {
  const int sample_format = get_tag<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT);
  const bool is_signed = sample_format == SAMPLEFORMAT_INT;
  for (std::ptrdiff_t y = 0; y < frame.height; ++y) {
    std::uint8_t* row = frame.data[0] + y * frame.linesize[0];
    if (frame.format == AV_PIX_FMT_GRAY16 && is_signed) {
      for (int x = 0; x < frame.width; ++x) reinterpret_cast<std::uint16_t*>(row)[x] ^= 0x8000;
    } else if (frame.format == AV_PIX_FMT_GRAYF32 && sample_format != SAMPLEFORMAT_IEEEFP) {
      for (auto* sample = reinterpret_cast<float*>(row);
           sample < reinterpret_cast<float*>(row) + frame.width; ++sample) {
        std::int32_t value = 0;
        std::memcpy(&value, sample, sizeof value);
        *sample = is_signed ? static_cast<float>(value)
                            : static_cast<float>(static_cast<std::uint32_t>(value));
      }
    }
  }
}

/// Reads the strips or tiles of the current page. Returns false if one is damaged.
bool read_blocks(TIFF* tiff, AVFrame& frame) {
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  const std::int64_t block_width =
      is_tiled ? get_tag<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : frame.width;
  const std::int64_t block_height =
      is_tiled ? get_tag<std::uint32_t>(tiff, TIFFTAG_TILELENGTH)
               : std::min<std::int64_t>(get_tag<std::uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP),
                                        frame.height);
  if (std::min(block_width, block_height) < 1 || block_width > kMaxFrameArea / block_height)
    return false;
  const int pixel_size = av_image_get_linesize(static_cast<AVPixelFormat>(frame.format), 1, 0);
  std::vector<std::uint8_t> block(block_width * block_height * pixel_size);
  const auto read_block = is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  std::uint32_t block_index = 0;
  for (std::int64_t y = 0; y < frame.height; y += block_height) {
    for (std::int64_t x = 0; x < frame.width; x += block_width) {
      if (read_block(tiff, block_index++, block.data(), std::ssize(block)) < 0) return false;
      av_image_copy_plane(frame.data[0] + y * frame.linesize[0] + x * pixel_size, frame.linesize[0],
                          block.data(), block_width * pixel_size,
                          std::min(block_width, frame.width - x) * pixel_size,
                          std::min(block_height, frame.height - y));
    }
  }
  return true;
}

/// For palettes, planar colour, JPEG's YCbCr and other layouts that libtiff converts.
bool read_as_rgba(TIFF* tiff, AVFrame& frame) {
  std::vector<std::uint32_t> pixels(std::size_t{1} * frame.width * frame.height);
  if (TIFFReadRGBAImageOriented(tiff, frame.width, frame.height, pixels.data(), ORIENTATION_TOPLEFT,
                                1) == 0)
    return false;
  av_image_copy_plane(frame.data[0], frame.linesize[0],
                      reinterpret_cast<std::uint8_t*>(pixels.data()), 4 * frame.width,
                      4 * frame.width, frame.height);
  return true;
}

ffmpeg::UniqueHandle<AVFrame> allocate_page(TIFF* tiff) {
  const auto width = get_tag<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH);
  const auto height = get_tag<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH);
  check_frame_size(TIFFFileName(tiff), width, height);
  const AVPixelFormat format = get_pixel_format(tiff);
  return ffmpeg::allocate_frame(format == AV_PIX_FMT_NONE ? AV_PIX_FMT_BGR32 : format, width,
                                height);
}

DecodedFrame decode_page(TIFF* tiff, std::uint64_t directory_offset, std::int64_t index) {
  if (TIFFSetSubDirectory(tiff, directory_offset) != 0) {
    auto frame = allocate_page(tiff);
    if (frame->format == AV_PIX_FMT_BGR32 ? read_as_rgba(tiff, *frame)
                                          : read_blocks(tiff, *frame)) {
      convert_samples(tiff, *frame);
      return {std::move(frame), {}};
    }
  }
  throw_error(ErrorCode::kInvalidVideo,
              "{}: page {} is damaged or has an unsupported sample format", TIFFFileName(tiff),
              index + 1);
}

/// ImageJ stores all images contiguously after the first page's directory. The other directories
/// are absent from a stack of over 4 GB, and from a truncated one.
void read_contiguous_images(const std::filesystem::path& path, const TiffHandle& tiff,
                            ImageSequence& sequence) {
  const auto file = std::make_shared<BinaryFile>(path);
  const std::uint64_t offset = std::min(TIFFGetStrileOffset(tiff.get(), 0), file->size());
  const auto row_size = static_cast<int>(TIFFScanlineSize(tiff.get()));
  const std::uint64_t image_size = std::uint64_t{1} * row_size * allocate_page(tiff.get())->height;
  sequence.image_count =
      std::min<std::int64_t>(*sequence.declared_count, (file->size() - offset) / image_size);
  if (sequence.image_count == sequence.declared_count) sequence.declared_count.reset();
  sequence.decode_image = [=](std::int64_t index) {
    std::string bytes = file->read_range(offset + index * image_size, image_size);
    const auto sample_size = get_tag<std::uint16_t>(tiff.get(), TIFFTAG_BITSPERSAMPLE) / 8;
    if (TIFFIsByteSwapped(tiff.get()) != 0) {
      for (auto sample = bytes.begin(); sample != bytes.end(); sample += sample_size)
        std::reverse(sample, sample + sample_size);
    }
    auto frame = allocate_page(tiff.get());
    av_image_copy_plane(frame->data[0], frame->linesize[0],
                        reinterpret_cast<const std::uint8_t*>(bytes.data()), row_size, row_size,
                        frame->height);
    convert_samples(tiff.get(), *frame);
    return DecodedFrame{std::move(frame), {}};
  };
}

/// The pages of a hyperstack interleave channels or focal planes, and are not one video.
void check_single_series(const std::filesystem::path& path, TIFF* tiff,
                         std::string_view description) {
  const auto get_size = [&](std::string_view imagej_key, std::string_view ome_key) {
    return std::max(parse_property(description, imagej_key), parse_property(description, ome_key));
  };
  const double channel_count = get_size("\nchannels=", "SizeC=\"");
  const double plane_count = get_size("\nslices=", "SizeZ=\"");
  if (channel_count > get_tag<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL) ||
      (plane_count > 1 && get_size("\nframes=", "SizeT=\"") > 1)) {
    throw_error(ErrorCode::kInvalidVideo,
                "{}: contains several image sequences ({} channels, {} slices); save one of them "
                "as a file of its own",
                path.string(), std::max(channel_count, 1.0), std::max(plane_count, 1.0));
  }
}

std::optional<double> parse_frame_rate(std::string_view description) {
  const auto contains = [&](std::string_view text) {
    return description.find(text) != std::string_view::npos;
  };
  const double interval = std::max(parse_property(description, "\nfinterval="),
                                   parse_property(description, "TimeIncrement=\""));
  const double unit = contains("\ntunit=ms") || contains("TimeIncrementUnit=\"ms")     ? 1e-3
                      : contains("\ntunit=min") || contains("TimeIncrementUnit=\"min") ? 60
                                                                                       : 1;
  const double rate = interval > 0 ? 1 / (interval * unit) : parse_property(description, "\nfps=");
  return rate > 0 ? std::optional(rate) : std::nullopt;
}

}  // namespace

bool is_tiff(const std::filesystem::path& path) {
  const std::string header = BinaryFile(path).read_range(0, 4);
  const std::uint64_t version = header.starts_with("II")   ? parse_little_endian(header, 2, 2)
                                : header.starts_with("MM") ? parse_big_endian(header, 2, 2)
                                                           : 0;
  return version == TIFF_VERSION_CLASSIC || version == TIFF_VERSION_BIG;
}

bool is_image_stack(const std::filesystem::path& file) {
  const TiffHandle tiff = is_tiff(file) ? open_tiff(file) : nullptr;
  if (!tiff) return false;
  if (parse_property(get_description(tiff.get()), "\nimages=") > 1) return true;
  int page_count = 0;
  do {
    page_count += is_thumbnail(tiff.get()) ? 0 : 1;
  } while (page_count < 2 && TIFFReadDirectory(tiff.get()) != 0);
  return page_count > 1;
}

ImageSequence read_tiff_stack(const std::filesystem::path& path) {
  ffmpeg::install_log_callback();
  const TiffHandle tiff = open_tiff(path);
  if (!tiff)
    throw_error(ErrorCode::kInvalidVideo, "{}: its TIFF header is truncated or invalid",
                path.string());
  const std::string description = get_description(tiff.get());
  ImageSequence sequence{.codec = "tiff", .rate = parse_frame_rate(description)};
  std::vector<std::uint64_t> offsets;
  do {
    if (!is_thumbnail(tiff.get())) offsets.push_back(TIFFCurrentDirOffset(tiff.get()));
    sequence.declared_count =
        TIFFLastDirectory(tiff.get()) != 0 ? std::nullopt : std::optional<std::int64_t>(0);
  } while (sequence.declared_count && TIFFReadDirectory(tiff.get()) != 0);
  sequence.image_count = std::ssize(offsets);
  if (offsets.empty() || TIFFSetSubDirectory(tiff.get(), offsets[0]) == 0) return {};

  const auto imagej_count = static_cast<std::int64_t>(parse_property(description, "\nimages="));
  if (std::max(sequence.image_count, imagej_count) > 1)
    check_single_series(path, tiff.get(), description);
  if (imagej_count > sequence.image_count) {
    sequence.declared_count = imagej_count;
    if (get_pixel_format(tiff.get()) != AV_PIX_FMT_NONE && TIFFIsTiled(tiff.get()) == 0 &&
        offsets.size() == 1 &&
        get_tag<std::uint16_t>(tiff.get(), TIFFTAG_COMPRESSION) == COMPRESSION_NONE) {
      read_contiguous_images(path, tiff, sequence);
      return sequence;
    }
  }
  sequence.decode_image = [tiff, offsets = std::move(offsets)](std::int64_t index) {
    return decode_page(tiff.get(), offsets[index], index);
  };
  return sequence;
}

}  // namespace kinema
