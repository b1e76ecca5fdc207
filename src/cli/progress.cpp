#include "cli/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/text.h"

namespace kinema::cli {
namespace {

/// Rates measured over a shorter time are too noisy to display.
constexpr double kMinRateSeconds = 0.3;

std::string format_duration(double duration_seconds) {
  const long total_seconds = std::lround(std::ceil(std::min(duration_seconds, 1e7)));
  if (total_seconds < 3600) return fmt::format("{}:{:02}", total_seconds / 60, total_seconds % 60);
  return fmt::format("{}:{:02}:{:02}", total_seconds / 3600, total_seconds / 60 % 60,
                     total_seconds % 60);
}

std::string format_progress_bar(double fraction, std::size_t width) {
  const auto filled_width = static_cast<std::size_t>(fraction * width);
  return fmt::format(" [{:#<{}}{:.<{}}]", "", filled_width, "", width - filled_width);
}

}  // namespace

std::string Progress::format_line(double elapsed_seconds, std::size_t width) const {
  const double fraction = step_count > 0 ? std::clamp(completed_steps / step_count, 0.0, 1.0) : 0;
  std::string metrics_text;
  if (step_count > 0) metrics_text += fmt::format(" {:3.0f}%", std::floor(100 * fraction));
  if (elapsed_seconds >= kMinRateSeconds) {
    if (frame_count > 0)
      metrics_text += fmt::format("  {:.0f} frames/s", frame_count / elapsed_seconds);
    if (fraction > 0)
      metrics_text +=
          fmt::format("  {} left", format_duration(elapsed_seconds * (1 - fraction) / fraction));
  }
  const std::string bar_text =
      step_count > 0 && width >= 70 ? format_progress_bar(fraction, width >= 90 ? 24 : 12) : "";
  const std::size_t task_width = width - std::min(width, bar_text.size() + metrics_text.size());
  return truncate_middle(truncate_middle(escape_text(task), task_width) + bar_text + metrics_text,
                         width);
}

}  // namespace kinema::cli
