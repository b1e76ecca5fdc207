#pragma once

// Helpers for this module's tests, which generate their inputs with the ffmpeg program.

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "core/testing.h"
#include "video/colour_reader.h"
#include "video/frame_rate_resampler.h"

namespace kinema {

/// ffmpeg input arguments for 2 s of a moving, asymmetric test pattern.
inline const std::string kPatternInput = "-f lavfi -i testsrc2=s=96x64:r=25:d=2 ";
/// H.264 with three consecutive B-frames, two of which are non-reference frames.
inline const std::string kH264Arguments =
    " -c:v libx264 -preset veryfast -crf 12 -bf 3 -b_strategy 0 ";

inline std::string read_file_bytes(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline std::vector<Frame> read_all_frames(const std::filesystem::path& path,
                                          const ReadOptions& options = {}) {
  VideoReader reader(path, options);
  std::vector<Frame> frames;
  while (auto frame = reader.read_frame()) frames.push_back(*frame);
  return frames;
}

inline Image render_thumbnail(const Frame& frame) {
  return render_region(frame.luma_frame, {}, {6, 4});
}

inline double compute_mean_difference(const RgbImage& a, const RgbImage& b) {
  if (a.size != b.size) return 255;
  double sum = 0;
  for (std::size_t index = 0; index < a.pixels.size(); ++index)
    sum += std::abs(a.pixels[index] - b.pixels[index]);
  return sum / a.pixels.size();
}

/// Returns the resampled frame count at `rate` for each frame in `times`.
inline std::vector<int> count_resampled_frames(const std::vector<double>& times, double rate) {
  FrameRateResampler resampler(rate);
  std::vector<int> counts;
  counts.reserve(times.size() + 1);
  for (const double time : times) counts.push_back(resampler.advance(time));
  counts.push_back(resampler.finish());
  counts.erase(counts.begin());
  return counts;
}

class VideoTest : public testing::Test {
 protected:
  /// Runs ffmpeg with `arguments` in the scratch directory, and returns the path of the output
  /// `name`.
  std::filesystem::path run_ffmpeg(const std::string& name, const std::string& arguments) const {
    const std::string command =
        fmt::format("cd '{}' && ffmpeg -nostdin -v error -y {} -threads 1 '{}'",
                    directory.path().string(), arguments, name);
    const int status = std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe)
    if (status != 0) throw std::runtime_error("failed: " + command);
    return directory / name;
  }

  TemporaryDirectory directory;
  WarningRecorder observer;
};

/// Returns `mp4` with the display matrix for `orientation_index`: one of 8 rotations and
/// mirrorings, where 0 is the identity. The ffmpeg option for this differs between versions.
inline std::string set_display_matrix(std::string mp4, int orientation_index) {
  const std::size_t matrix_offset = mp4.find("tkhd") + 44;
  const auto encode_fixed_point = [](int value) {
    return std::string{static_cast<char>(value >> 8), static_cast<char>(value), 0, 0};
  };
  const int x_sign = (orientation_index & 1) == 0 ? 1 : -1;
  const int y_sign = (orientation_index & 2) == 0 ? 1 : -1;
  const int is_transposed = orientation_index >> 2;
  mp4.replace(matrix_offset, 8,
              encode_fixed_point(x_sign * (1 - is_transposed)) +
                  encode_fixed_point(x_sign * is_transposed));
  return mp4.replace(matrix_offset + 12, 8,
                     encode_fixed_point(y_sign * is_transposed) +
                         encode_fixed_point(y_sign * (1 - is_transposed)));
}

}  // namespace kinema
