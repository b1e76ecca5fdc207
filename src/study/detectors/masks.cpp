#include "study/detectors/masks.h"

#include <cmath>

#include "core/throw_error.h"
#include "dataset/text.h"
#include "formats/class_directories.h"
#include "video/reader.h"

namespace kinema::detectors {
namespace {

namespace fs = std::filesystem;

/// Removes a video file's extension from `path`, and applies Unicode composition.
fs::path normalize_mask_path(const fs::path& path) {
  std::error_code ignored_error;
  return normalize_nfc(
      (fs::is_directory(path, ignored_error) ? path : path.parent_path() / path.stem()).string());
}

float compute_brightness(const LumaFrame& picture, int value) {
  return picture.levels().gain * value + picture.levels().offset;
}

/// The silhouette fraction of each pixel at the working resolution.
Image render_silhouette(const LumaFrame& picture, float threshold, Region region, Size size) {
  const ByteImageView luma = picture.luma();
  const auto max_background_value =
      static_cast<int>((threshold - picture.levels().offset) / picture.levels().gain);
  std::vector<std::uint8_t> bytes(luma.size.area());
  for (int y = 0; y < luma.size.height; ++y) {
    std::transform(luma.row(y), luma.row(y) + luma.size.width, &bytes[y * luma.size.width],
                   [&](int value) { return value > max_background_value ? 255 : 0; });
  }
  return render_region(
      {{bytes.data(), luma.size, luma.size.width}, {}, kFullRange, picture.presentation()}, region,
      size);
}

/// A summed-area table, which gives the mean of any rectangle in constant time.
class IntegralImage {
 public:
  explicit IntegralImage(const Image& image)
      : width_(image.width()), height_(image.height()), sums_((width_ + 1) * (height_ + 1)) {
    for (int y = 0; y < height_; ++y) {
      double row_sum = 0;
      for (int x = 0; x < width_; ++x) {
        row_sum += image.row(y)[x];
        sums_[(y + 1) * (width_ + 1) + x + 1] = sums_[y * (width_ + 1) + x + 1] + row_sum;
      }
    }
  }

  double compute_image_mean() const { return sums_.back() / (width_ * height_); }
  double compute_box_mean(const Box& box) const {
    const double left = std::max<double>(box.x - box.radius, 0);
    const double top = std::max<double>(box.y - box.radius, 0);
    const double right = std::min<double>(box.x + box.radius, width_);
    const double bottom = std::min<double>(box.y + box.radius, height_);
    return (interpolate_sum(right, bottom) - interpolate_sum(left, bottom) -
            interpolate_sum(right, top) + interpolate_sum(left, top)) /
           ((right - left) * (bottom - top));
  }

 private:
  /// Between integer coordinates the sum is exactly bilinear.
  double interpolate_sum(double x, double y) const {
    const int column = std::min(static_cast<int>(x), width_ - 1);
    const int row = std::min(static_cast<int>(y), height_ - 1);
    const auto interpolate_row = [&](int row_index) {
      const double* corner = &sums_[row_index * (width_ + 1) + column];
      return corner[0] + (x - column) * (corner[1] - corner[0]);
    };
    return interpolate_row(row) + (y - row) * (interpolate_row(row + 1) - interpolate_row(row));
  }

  int width_;
  int height_;
  std::vector<double> sums_;
};

/// Adds the contribution of `step` to the `fractions` of the boxes that overlap it.
void accumulate_step_coverage(const IntegralImage& integral, float step, float step_count,
                              const Boxes& boxes, float time_radius, std::span<const int> shifts,
                              Matrix& fractions) {
  for (const Box& box : find_boxes_near_time(boxes, step, time_radius)) {
    const auto mean = static_cast<float>(integral.compute_box_mean(box));
    const std::span<float> row = fractions.row(&box - boxes.data());
    for (std::size_t column = 0; column < shifts.size(); ++column) {
      const float time = box.time + shifts[column];
      if (const float step_overlap = compute_intersection_length(time, box.time_radius, step, 0.5F);
          step_overlap > 0) {
        row[column] += mean * step_overlap /
                       compute_intersection_length(time, box.time_radius, (step_count - 1) / 2,
                                                   step_count / 2);
      }
    }
  }
}

}  // namespace

MaskFinder::MaskFinder(const fs::path& directory, const std::vector<StudyVideo>& videos)
    : directory_(directory) {
  std::map<fs::path, std::vector<fs::path>> by_name;
  for (const fs::path& mask : find_clip_paths(directory)) {
    by_name[normalize_mask_path(mask).lexically_relative(normalize_nfc(directory.string()))]
        .push_back(mask);
  }
  for (const StudyVideo& video : videos) {
    const fs::path video_path = normalize_mask_path(fs::absolute(video.path));
    fs::path suffix;
    for (fs::path prefix = video_path; prefix.has_relative_path(); prefix = prefix.parent_path()) {
      suffix = suffix.empty() ? prefix.filename() : prefix.filename() / suffix;
      if (by_name.contains(suffix)) masks_[video.path] = by_name[suffix];
    }
    for (const fs::path& mask : masks_[video.path]) ++match_counts_[mask];
  }
}

const fs::path& MaskFinder::find_mask(const StudyVideo& video) const {
  const std::vector<fs::path>& masks = masks_.at(video.path);
  if (masks.empty())
    throw UnsuitableVideoError(ErrorCode::kInvalidVideo,
                               fmt::format("it has no mask in {}", directory_.string()));
  if (masks.size() > 1) {
    throw UnsuitableVideoError(
        ErrorCode::kInvalidVideo,
        fmt::format("both {} and {} match its mask name", masks[0].string(), masks[1].string()));
  }
  if (match_counts_.at(masks[0]) > 1) {
    throw UnsuitableVideoError(
        ErrorCode::kInvalidVideo,
        fmt::format("{} matches the mask name of other clips too", masks[0].string()));
  }
  if (std::error_code ignored_error; fs::equivalent(masks[0], video.path, ignored_error)) {
    throw UnsuitableVideoError(ErrorCode::kInvalidVideo, "its mask is the clip itself");
  }
  return masks[0];
}

SilhouetteMask::SilhouetteMask(fs::path path, const VideoInfo& video, const VideoOptions& options)
    : path_(std::move(path)), options_(options) {
  VideoReader reader(path_, {options_});
  const auto [width, height] = reader.get_display_size();
  std::int64_t frame_count = 0;
  float min_brightness = 1;
  float max_brightness = 0;
  for (; const std::optional<Frame> frame = reader.read_frame(); ++frame_count) {
    const ByteImageView luma = frame->luma_frame.luma();
    for (int y = 0; y < luma.size.height; ++y) {
      const auto [low, high] = std::ranges::minmax(std::span(luma.row(y), luma.size.width));
      min_brightness = std::clamp(compute_brightness(frame->luma_frame, low), 0.0F, min_brightness);
      max_brightness = std::max(compute_brightness(frame->luma_frame, high), max_brightness);
    }
  }
  if (frame_count != video.frame_count) {
    throw UnsuitableVideoError(ErrorCode::kInvalidVideo,
                               fmt::format("the video has {} frames, but its mask has {}",
                                           video.frame_count, frame_count));
  }
  constexpr double kAspectRatioTolerance = 0.02;
  if (std::abs(1.0 * width / height * video.height / video.width - 1) > kAspectRatioTolerance) {
    throw UnsuitableVideoError(
        ErrorCode::kInvalidVideo,
        fmt::format("the video is {}x{}, but its mask has a different aspect ratio: {}x{}",
                    video.width, video.height, width, height));
  }
  if (max_brightness <= min_brightness)
    throw UnsuitableVideoError(ErrorCode::kInvalidVideo, "its mask is blank");
  // Above codec noise on black, but below the darkest of a few label values or colours.
  threshold_ = min_brightness + (max_brightness - min_brightness) / 8;
  if (const std::optional<Roi> roi = options.roi) {
    region_ = {1.0 * roi->left / video.width, 1.0 * roi->top / video.height,
               1.0 * roi->width / video.width, 1.0 * roi->height / video.height};
  }
}

SilhouetteMask::Coverage SilhouetteMask::compute_coverage(const Detections& detections,
                                                          std::span<const int> shifts) const {
  Coverage coverage;
  const int max_shift = std::abs(std::ranges::max(shifts, {}, [](int s) { return std::abs(s); }));
  std::vector<float> time_radii;
  for (const Boxes& boxes : detections.boxes) {
    coverage.fractions.emplace_back(boxes.size(), shifts.size());
    time_radii.push_back(find_max_time_radius(boxes) + max_shift + 0.5F);
  }
  VideoReader reader(path_, {options_});
  std::optional<Frame> frame = reader.read_frame();
  const std::size_t step_count = detections.frame_indices.size();
  for (std::size_t step = 0; step < step_count; ++step) {
    while (frame && frame->index < detections.frame_indices[step]) frame = reader.read_frame();
    if (!frame)
      throw_error(ErrorCode::kInvalidVideo, "{}: the file changed while it was being read",
                  path_.string());
    const IntegralImage integral(
        render_silhouette(frame->luma_frame, threshold_, region_, detections.size));
    coverage.overall_fraction += integral.compute_image_mean() / step_count;
    for (std::size_t list_index = 0; list_index < detections.boxes.size(); ++list_index) {
      accumulate_step_coverage(integral, step, step_count, detections.boxes[list_index],
                               time_radii[list_index], shifts, coverage.fractions[list_index]);
    }
  }
  return coverage;
}

}  // namespace kinema::detectors
