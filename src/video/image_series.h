#pragma once

#include <string>
#include <vector>

namespace kinema {

/// The order and timing that the file names of a directory's images imply.
struct ImageSeries {
  std::vector<std::string> names{};
  /// If the names have a frame counter, each image's position in frame periods from the first.
  std::vector<double> positions{};
  /// If the names have a timestamp, each image's time in seconds.
  std::vector<double> timestamps{};
  /// Single images with another prefix, such as a background image.
  std::vector<std::string> ignored_names{};
};

/// Each of `names` must have a digit in its stem. Throws if they belong to several series, as those
/// of two cameras do. `directory` is for that message.
ImageSeries sort_image_series(const std::string& directory, std::vector<std::string> names);

}  // namespace kinema
