#pragma once

// Each stage of the pipeline alone, on arrays. Options are `KEY=VALUE` assignments, with the keys,
// defaults and limits of the recipe's table for that stage.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kinema/dataset.h"
#include "kinema/matrix.h"
#include "kinema/recipe.h"
#include "kinema/run_options.h"

namespace kinema {

using Assignments = std::vector<std::string>;

struct FrameShape {
  int height = 0;
  int width = 0;
  /// Floats per pixel.
  int components = 1;

  std::size_t count_floats() const { return static_cast<std::size_t>(height) * width * components; }
};

/// A non-owning view of frames. Each is a row of `values`, ordered by y, x and component. Grey
/// levels go from 0 (black) to 1 (white).
struct VolumeView {
  MatrixView values;
  FrameShape shape;
};

struct Volume {
  Matrix values;
  FrameShape shape;

  operator VolumeView() const { return {values, shape}; }
};

struct DecodedVideo {
  Volume frames;
  double rate = 0;
};

/// Decodes `clip` as displayed, to grey frames of about `area` pixels at a constant `rate` per
/// second. A 0 for either keeps the video's own value.
DecodedVideo read_frames(const Clip& clip, int area, double rate, const RunOptions& options = {});

/// Returns, for each frame but the last, each pixel's displacement (right, down) to the next frame.
/// `assignments` set keys of [flow].
Volume compute_optical_flow(VolumeView frames, const Assignments& assignments = {},
                            const RunOptions& options = {});

/// Two filters in quadrature, with a tap for each lag from 0.
struct FilterTaps {
  std::vector<float> even;
  std::vector<float> odd;
  /// The lag at which the impulse response is strongest.
  int peak = 0;
};

/// `assignments` set `filter`, `tau` and `skew` of a salient [sampler].
FilterTaps compute_temporal_filter_taps(const Assignments& assignments = {});

/// Returns the sum of both filters' squared responses, each frame's taken `peak` frames later. The
/// video is padded by repeating its first and last frames.
Volume compute_motion_energy(VolumeView frames, const FilterTaps& filter,
                             const RunOptions& options = {});

struct DetectedSalientPoint {
  std::int64_t frame = 0;
  /// In pixels from the top left corner.
  float x = 0;
  float y = 0;
  /// Its scale, in pixels and in frames.
  double sigma = 0;
  double tau = 0;
  float strength = 0;
};

/// Returns the points sorted by time. `assignments` set keys of a salient [sampler].
std::vector<DetectedSalientPoint> salient_points(VolumeView frames,
                                                 const Assignments& assignments = {},
                                                 const RunOptions& options = {});

struct ChannelDescriptors {
  std::string channel;
  Matrix descriptors;
  /// For each descriptor: its time, its x and y as fractions of the frame, and its pyramid level.
  Matrix sites;
};

/// The descriptors of each of a recipe's channels.
///
/// `primitive` replaces the primitive of every channel. It has an entry for each frame of the
/// video, or for each but the last. Entries cover the frame at any size, and have one or two
/// components, or three for a separation in space and time.
std::vector<ChannelDescriptors> describe_video(const VideoInput& video, const Recipe& recipe,
                                               std::optional<VolumeView> primitive = std::nullopt,
                                               const RunOptions& options = {});

/// Turns any number of descriptors into one signature, by PCA and a codebook.
/// Copies are cheap, and one encoder may be used from many threads.
class DescriptorEncoder {
 public:
  /// Fits on an equal sample of each clip's descriptors. `assignments` set keys of [encoder].
  static DescriptorEncoder fit(std::span<const MatrixView> clips,
                               const Assignments& assignments = {}, const RunOptions& options = {});
  static DescriptorEncoder from_bytes(std::string_view bytes);
  std::string to_bytes() const;

  /// The length of a signature.
  std::size_t size() const;
  /// A row for each clip, which is zero for one without descriptors.
  Matrix encode(std::span<const MatrixView> clips, const RunOptions& options = {}) const;

 private:
  struct State;
  explicit DescriptorEncoder(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace kinema
