#pragma once

#include <string>

#include "core/image.h"

namespace kinema {

/// Encodes `rgb` as a JPEG in a `data:` URL. Width and height must be even: otherwise FFmpeg reads
/// the last column's chroma from uninitialized memory.
std::string encode_jpeg_data_url(ByteImageView rgb);

}  // namespace kinema
