#include "video/image_names.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace kinema {

bool is_image(const std::filesystem::path& file) {
  constexpr std::string_view kExtensions[] = {".bmp", ".heic", ".jpeg", ".jpg", ".pbm",  ".pgm",
                                              ".png", ".pnm",  ".ppm",  ".tif", ".tiff", ".webp"};
  std::string extension = file.extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return std::ranges::count(kExtensions, extension) > 0;
}

bool is_numbered_image(const std::filesystem::path& file) {
  const std::string stem = file.stem();
  return is_image(file) && !stem.starts_with('.') &&
         stem.find_first_of("0123456789") != std::string::npos;
}

}  // namespace kinema
