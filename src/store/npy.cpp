#include "store/npy.h"

#include <bit>
#include <charconv>
#include <string_view>
#include <vector>

#include "core/throw_error.h"

namespace kinema {
namespace {

static_assert(std::endian::native == std::endian::little,
              "values are written in native byte order, which must be little-endian");

constexpr std::string_view kNpyMagic{"\x93NUMPY\x01\x00", 8};
constexpr std::size_t kNpyPreambleSize = kNpyMagic.size() + 2;
constexpr std::size_t kNpyHeaderSize = 128;

/// Parses the dimensions in "'shape': (3, 4)".
std::vector<std::uint64_t> parse_shape(std::string_view header) {
  constexpr std::string_view kShapeKey = "'shape': (";
  const std::size_t start = header.find(kShapeKey);
  if (start == std::string_view::npos)
    throw_error(ErrorCode::kInvalidModel, "the .npy header has no 'shape' key");
  header.remove_prefix(start + kShapeKey.size());
  std::vector<std::uint64_t> shape;
  while (!header.starts_with(')')) {
    const auto [end, error] =
        std::from_chars(header.data(), header.data() + header.size(), shape.emplace_back());
    if (error != std::errc())
      throw_error(ErrorCode::kInvalidModel,
                  "the 'shape' in the .npy header is not a tuple of integers");
    header.remove_prefix(end - header.data());
    while (header.starts_with(',') || header.starts_with(' ')) header.remove_prefix(1);
  }
  return shape;
}

}  // namespace

std::string format_npy_header(std::uint64_t row_count, std::uint64_t column_count) {
  constexpr std::size_t kFieldsLength = kNpyHeaderSize - kNpyPreambleSize;
  const std::string fields = fmt::format(
      "{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", row_count, column_count);
  return fmt::format("{}{}{}{:<{}}\n", kNpyMagic, char{kFieldsLength}, '\0', fields,
                     kFieldsLength - 1);
}

Matrix read_npy(std::uint64_t size, const std::function<void(std::span<std::byte>)>& read_bytes) {
  const auto read_text = [&](std::size_t length) {
    if (length > size) throw_error(ErrorCode::kInvalidModel, "the .npy header is truncated");
    size -= length;
    std::string text(length, '\0');
    read_bytes(std::as_writable_bytes(std::span(text)));
    return text;
  };
  const std::string preamble = read_text(kNpyPreambleSize);
  if (!preamble.starts_with(kNpyMagic))
    throw_error(ErrorCode::kInvalidModel, "the array is not in .npy format version 1.0");
  const std::string header = read_text(static_cast<std::uint8_t>(preamble[8]) +
                                       static_cast<std::uint8_t>(preamble[9]) * 256);
  if (header.find("'descr': '<f4'") == std::string::npos ||
      header.find("'fortran_order': False") == std::string::npos) {
    throw_error(ErrorCode::kInvalidModel,
                "the array does not contain float32 values in row-major order");
  }

  std::vector<std::uint64_t> shape = parse_shape(header);
  if (shape.size() == 1) shape.insert(shape.begin(), 1);
  if (shape.size() != 2)
    throw_error(ErrorCode::kInvalidModel, "the array has {} dimensions, expected 2", shape.size());
  std::uint64_t expected_size = 0;
  if (__builtin_mul_overflow(shape[0], shape[1], &expected_size) ||
      __builtin_mul_overflow(expected_size, sizeof(float), &expected_size) ||
      expected_size != size) {
    throw_error(ErrorCode::kInvalidModel,
                "the shape ({}, {}) does not match the data size of {} bytes", shape[0], shape[1],
                size);
  }
  Matrix matrix(shape[0], shape[1]);
  read_bytes(std::as_writable_bytes(matrix.values()));
  return matrix;
}

}  // namespace kinema
