#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kinema/events.h"
#include "kinema/video_list.h"

namespace kinema {

enum class EventFormat { kCsv, kJsonLines, kElan, kBoris, kWebVtt };

/// In the order of `EventFormat`.
inline constexpr std::array<std::string_view, 5> kEventFormatNames = {"csv", "jsonl", "elan",
                                                                      "boris", "vtt"};

/// Throws for a name that is not in `kEventFormatNames`.
EventFormat parse_event_format(std::string_view name);

/// Returns the format for the extension of `file`, or CSV if it has none. Throws for an unknown
/// extension.
EventFormat infer_event_format(const std::filesystem::path& file);

/// The classes and the video of a scan.
struct ScanMetadata {
  /// In the order of `Moment::scores`.
  std::vector<std::string> event_classes;
  /// Named in the output, so that it can be trained on. Empty for a live source.
  std::filesystem::path video{};
  /// The output covers several videos, and `video` is unused. Each row then ends with `path` and
  /// `subject`. Only tables and JSON Lines support this.
  bool is_batch = false;
};

/// Returns `gap` as outputs record it: a final event with `kUnobservedLabel` and a NaN score.
Event make_gap_event(const Gap& gap);

/// Writes a scan's results. A file is replaced atomically by `finish`, and is unchanged without
/// that call. Standard output or a pipe receives each line immediately.
class ScanWriter : public ScanListener {
 public:
  /// With `ScanMetadata::is_batch`, these two enclose the results of each video, and `finish`
  /// ignores its argument.
  virtual void begin_video(const ListedVideo& /*video*/) {}
  virtual void end_video(const ScanResult& /*result*/) {}
  virtual void finish(const ScanResult& result) = 0;
};

// An empty `file` is standard output. Tables have commas, or tabs if the name ends in `.tsv`.

std::unique_ptr<ScanWriter> open_events(const std::filesystem::path& file, EventFormat format,
                                        const ScanMetadata& metadata);
/// Appends each final event to a new CSV file beside `file` and syncs it, so that the events of a
/// killed scan remain on disk. `finish` removes the journal: call it after `file` is complete.
std::unique_ptr<ScanWriter> open_journal(const std::filesystem::path& file);
/// Writes a row per time step, with a column per class. The row of a gap has empty scores.
std::unique_ptr<ScanWriter> open_scores(const std::filesystem::path& file,
                                        const ScanMetadata& metadata);
/// Writes a row per class, with its `EventStatistics`, and one for the gaps if there are any.
std::unique_ptr<ScanWriter> open_summary(const std::filesystem::path& file,
                                         const ScanMetadata& metadata);
/// Writes a row per entry of `ScanResult::uncertain_segments`.
std::unique_ptr<ScanWriter> open_uncertain_segments(const std::filesystem::path& file,
                                                    const ScanMetadata& metadata = {});

/// Accumulates the count and duration of the final events of each class.
class EventStatistics : public ScanListener {
 public:
  struct Row {
    std::string label;
    std::size_t count = 0;
    double seconds = 0;
    /// When its first event starts, if there is one.
    std::optional<double> latency{};
  };

  explicit EventStatistics(const std::vector<std::string>& event_classes);

  void event(const Event& event) override;
  const std::vector<Row>& rows() const { return rows_; }

 private:
  std::vector<Row> rows_;
};

}  // namespace kinema
