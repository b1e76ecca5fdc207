#pragma once

// Helpers for the unit tests of every module.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>
#include <vector>

#include "core/image.h"
#include "core/random.h"
#include "kinema/error.h"
#include "kinema/matrix.h"
#include "kinema/observer.h"

namespace kinema {

/// Matches a callable that throws an Error whose message contains all `substrings`:
/// EXPECT_THAT([&] { ... }, throws_error_with("first", "second"));
template <class... Substrings>
auto throws_error_with(const Substrings&... substrings) {
  return testing::ThrowsMessage<Error>(testing::AllOf(testing::HasSubstr(substrings)...));
}

/// A unique temporary directory that the destructor removes recursively.
class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::string path_template = std::filesystem::temp_directory_path() / "kinema-test-XXXXXX";
    path_ = mkdtemp(path_template.data());
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  std::filesystem::path write_file(const std::filesystem::path& name,
                                   std::string_view bytes) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

struct WarningRecorder : Observer {
  void warn(std::string_view message) override {
    const std::lock_guard lock(mutex);
    warnings.emplace_back(message);
  }
  std::mutex mutex;
  std::vector<std::string> warnings;
};

inline Matrix make_random_matrix(std::size_t rows, std::size_t cols, std::uint64_t seed) {
  Random random(seed);
  Matrix matrix(rows, cols);
  for (float& value : matrix.values()) value = static_cast<float>(random.sample_normal());
  return matrix;
}

/// Returns an image of `compute_pixel(x, y)`, with its edges extended.
template <class PixelFunction>
Image generate_image(Size size, PixelFunction compute_pixel) {
  Image image(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) image.row(y)[x] = static_cast<float>(compute_pixel(x, y));
  }
  image.extend_edges(Image::kMarginRows);
  return image;
}

inline Image make_random_image(Size size, std::uint64_t seed, double low = 0, double high = 1) {
  Random random(seed);
  return generate_image(size, [&](int, int) { return random.sample_uniform(low, high); });
}

/// Returns infinity if the shapes differ or a value is NaN, so that every tolerance check fails.
inline float compute_max_abs_difference(MatrixView a, MatrixView b) {
  if (a.rows != b.rows || a.cols != b.cols) return INFINITY;
  float max_difference = 0;
  for (std::size_t r = 0; r < a.rows; ++r) {
    for (std::size_t c = 0; c < a.cols; ++c) {
      const float difference = std::abs(a.row(r)[c] - b.row(r)[c]);
      max_difference = std::isnan(difference) ? INFINITY : std::max(max_difference, difference);
    }
  }
  return max_difference;
}

inline float compute_max_abs_difference(const Image& a, const Image& b) {
  const auto make_view = [](const Image& image) {
    return MatrixView{image.row(0), static_cast<std::size_t>(image.height()),
                      static_cast<std::size_t>(image.width()),
                      static_cast<std::size_t>(image.stride())};
  };
  return compute_max_abs_difference(make_view(a), make_view(b));
}

}  // namespace kinema
