#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace kinema {

struct Size {
  int width = 0;
  int height = 0;

  int area() const { return width * height; }
  bool operator==(const Size&) const = default;
};

/// A rectangle in an image, in fractions of the image's width and height.
struct Region {
  double left = 0;
  double top = 0;
  double width = 1;
  double height = 1;

  /// Converts `inner`, given relative to this region, to fractions of the full image.
  Region map_subregion(Region inner) const {
    return {left + inner.left * width, top + inner.top * height, inner.width * width,
            inner.height * height};
  }
  bool operator==(const Region&) const = default;
};

/// A non-owning view of 8-bit pixels.
struct ByteImageView {
  const std::uint8_t* pixels = nullptr;
  Size size;
  std::ptrdiff_t stride = 0;

  const std::uint8_t* row(int y) const { return pixels + y * stride; }
};

/// A zero-initialised image with one float per pixel. Rows are aligned and padded on every side, so
/// kernels can process full SIMD vectors and read neighbours without edge cases.
class Image {
 public:
  /// The maximum SIMD width in floats, and the minimum left and right margin.
  static constexpr int kLanes = 16;
  /// Margin rows above and below the image.
  static constexpr int kMarginRows = 4;

  Image() = default;
  explicit Image(Size size);
  Image clone() const;

  Size size() const { return size_; }
  int width() const { return size_.width; }
  int height() const { return size_.height; }
  std::ptrdiff_t stride() const { return stride_; }
  float* row(int y) { return origin_ + y * stride_; }
  const float* row(int y) const { return origin_ + y * stride_; }

  /// Reallocates a zeroed image if `size` differs from the current size; otherwise keeps the
  /// pixels.
  void ensure_size(Size size);
  void clear();
  /// Replicates the edge pixels `depth` pixels into the margin.
  void extend_edges(int depth = 1);

 private:
  /// Returns the buffer to a pool, for reuse by the next image of the same size.
  struct PoolDeleter {
    std::size_t float_count;
    void operator()(float* buffer) const;
  };

  std::size_t count_floats() const;
  float* get_buffer_start() const { return origin_ - kMarginRows * stride_ - kLanes; }

  Size size_;
  std::ptrdiff_t stride_ = 0;
  std::unique_ptr<float[], PoolDeleter> storage_;
  float* origin_ = nullptr;
};

/// A vector per pixel, such as a gradient or optical flow.
struct VectorField {
  Image x;
  Image y;
  /// The temporal component; allocated only for a spatio-temporal gradient.
  Image t = {};

  void ensure_size(Size size) {
    x.ensure_size(size);
    y.ensure_size(size);
  }
};

}  // namespace kinema
