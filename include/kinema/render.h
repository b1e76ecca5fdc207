#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kinema/model.h"

namespace kinema {

/// What can be drawn on a video, from the bottom layer to the top.
enum class Overlay {
  /// The motion energy in which salient points are detected.
  kEnergy,
  /// The regions that contributed to a label's score. Needs a model with a linear classifier.
  kEvidence,
  kFlow,
  kTracks,
  /// Salient points.
  kPoints,
  /// The events that a scan finds. It needs a model.
  kLabels,
};
inline constexpr std::array<std::string_view, 6> kOverlayNames = {"energy", "evidence", "flow",
                                                                  "tracks", "points",   "labels"};

/// The limits of RenderOptions.
inline constexpr int kMinRenderedSide = 64;
inline constexpr int kMaxRenderedSide = 4096;
inline constexpr double kMaxRenderedRate = 120;

/// Reads a list such as "points,flow".
std::vector<Overlay> parse_overlays(std::string_view names);
/// The seconds in "83.5", "1:23.5" or "00:01:23.500".
double parse_time(std::string_view text);

struct RenderOptions {
  /// If empty: the overlays that the model supports, else those of the recipe, else energy and
  /// points.
  std::vector<Overlay> overlays{};
  std::optional<Model> model{};
  /// For energy, flow, tracks and points. Without it they follow the model's recipe. One that the
  /// recipe does not compute follows a built-in recipe that does.
  std::optional<Recipe> recipe{};
  /// Each `KEY=VALUE` changes the recipe of those four, whichever it is. It never changes a model.
  std::vector<std::string> assignments{};
  /// The class for `Overlay::kEvidence`, instead of the predicted class.
  std::optional<std::string> label{};

  /// The interval of the video, in seconds.
  double start = 0;
  double end = std::numeric_limits<double>::infinity();
  /// Frames are scaled to fit in a box of this size. 0 leaves a side unconstrained; with both 0,
  /// frames keep their size, within limits.
  int width = 0;
  int height = 0;
  /// Frames per second. 0 is the video's own rate, reduced to at most 60, or 15 in a GIF.
  double rate = 0;
};

/// The properties of the written video.
struct RenderResult {
  std::vector<Overlay> overlays;
  int width = 0;
  int height = 0;
  std::int64_t frame_count = 0;
  double rate = 0;

  std::vector<std::string_view> list_overlay_names() const;
};

/// Draws overlays on a video file or a directory of numbered images, and writes a .mp4, .mov, .mkv,
/// .avi, .webm or .gif. Memory does not grow with the video's length.
RenderResult render_video(const std::filesystem::path& video, const std::filesystem::path& output,
                          const RenderOptions& render_options = {}, const RunOptions& options = {});

}  // namespace kinema
