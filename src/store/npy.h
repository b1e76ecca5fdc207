#pragma once

// NumPy's `.npy` format, for matrices of little-endian float32 in row-major order.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "kinema/matrix.h"

namespace kinema {

/// Returns the header that precedes the values. Its length is independent of the shape, so a writer
/// can reserve it before `row_count` is known.
std::string format_npy_header(std::uint64_t row_count, std::uint64_t column_count);

/// Reads an array of `size` bytes, header included. `read_bytes` fills its argument with the next
/// bytes. Throws, before allocating, if the header does not match `size`. A 1-D array becomes one
/// row.
Matrix read_npy(std::uint64_t size, const std::function<void(std::span<std::byte>)>& read_bytes);

}  // namespace kinema
