#pragma once

#include <filesystem>

namespace kinema {

/// Whether `file` has the extension of an image format.
bool is_image(const std::filesystem::path& file);

/// Whether `file` is a TIFF file with several pages, and therefore a video.
bool is_image_stack(const std::filesystem::path& file);

/// Whether `file` can be a frame in an image directory: a non-hidden image with a digit in its
/// name.
bool is_numbered_image(const std::filesystem::path& file);

}  // namespace kinema
