#include "core/image.h"

#include <algorithm>
#include <cassert>
#include <map>
#include <mutex>
#include <vector>

namespace kinema {
namespace {

/// Pools image buffers, since each video block frees the images that the next one needs. The
/// allocator would return them to the OS in between, and the page faults would cost a sixth of the
/// run time on two threads.
///
/// The mutex is only try-locked, so threads never block and a forked child cannot deadlock.
class ImageBufferPool {
 public:
  static ImageBufferPool& get_instance() {
    static auto& pool = *new ImageBufferPool;  // Leaked, to outlive every static Image.
    return pool;
  }

  std::unique_ptr<float[]> acquire(std::size_t count) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock);
        lock && !free_buffers_[count].empty()) {
      std::unique_ptr<float[]> buffer = std::move(free_buffers_[count].back());
      free_buffers_[count].pop_back();
      pooled_float_count_ -= count;
      return buffer;
    }
    return std::make_unique_for_overwrite<float[]>(count);
  }

  void release(std::unique_ptr<float[]> buffer, std::size_t count) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || count > kMaxPooledFloats) return;
    if (pooled_float_count_ + count >
        kMaxPooledFloats) {  // Evicts all: many sizes may be obsolete.
      free_buffers_.clear();
      pooled_float_count_ = 0;
    }
    free_buffers_[count].push_back(std::move(buffer));
    pooled_float_count_ += count;
  }

 private:
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t kMaxPooledFloats = 0;  // Pooling would hide a use-after-free.
#else
  static constexpr std::size_t kMaxPooledFloats = (64 << 20) / sizeof(float);
#endif

  std::mutex mutex_;
  std::map<std::size_t, std::vector<std::unique_ptr<float[]>>> free_buffers_;
  std::size_t pooled_float_count_ = 0;
};

}  // namespace

void Image::PoolDeleter::operator()(float* buffer) const {
  ImageBufferPool::get_instance().release(std::unique_ptr<float[]>(buffer), float_count);
}

Image::Image(Size size)
    : size_(size), stride_((size.width + kLanes - 1) / kLanes * kLanes + 2 * kLanes) {
  assert(size.width > 0 && size.height > 0);
  constexpr std::size_t kAlignment = kLanes * sizeof(float);
  const std::size_t count = count_floats() + kLanes;
  storage_ = {ImageBufferPool::get_instance().acquire(count).release(), {count}};
  std::fill_n(storage_.get(), count, 0.0F);
  void* start = storage_.get();
  std::size_t alignment_space = kAlignment;
  std::align(kAlignment, 0, start, alignment_space);
  origin_ = static_cast<float*>(start) + kMarginRows * stride_ + kLanes;
}

std::size_t Image::count_floats() const { return stride_ * (height() + 2 * kMarginRows); }

Image Image::clone() const {
  Image copy(size_);
  std::copy_n(get_buffer_start(), count_floats(), copy.get_buffer_start());
  return copy;
}

void Image::ensure_size(Size size) {
  if (size != size_ || !storage_) *this = Image(size);
}

void Image::clear() { std::fill_n(get_buffer_start(), count_floats(), 0.0F); }

void Image::extend_edges(int depth) {
  assert(depth <= kMarginRows);
  const int last_column = width() - 1;
  for (int offset = 1; offset <= depth; ++offset) {
    for (int y = 0; y < height(); ++y) {
      float* pixels = row(y);
      pixels[-offset] = pixels[0];
      pixels[last_column + offset] = pixels[last_column];
    }
  }
  for (int offset = 1; offset <= depth; ++offset) {
    std::copy_n(row(0) - kLanes, stride_, row(-offset) - kLanes);
    std::copy_n(row(height() - 1) - kLanes, stride_, row(height() - 1 + offset) - kLanes);
  }
}

}  // namespace kinema
