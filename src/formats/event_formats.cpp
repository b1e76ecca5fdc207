#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/throw_error.h"
#include "formats/line_file.h"
#include "formats/writers.h"

namespace kinema {

namespace fs = std::filesystem;

fs::path make_relative_video_path(const fs::path& file, const fs::path& video) {
  // Resolves directory symlinks so that `..` is correct. The video's file name is not resolved.
  const auto resolve_parent_directory = [](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path).parent_path());
  };
  const fs::path absolute_path = resolve_parent_directory(video) / video.filename();
  return is_stream(file) ? absolute_path
                         : absolute_path.lexically_proximate(resolve_parent_directory(file));
}

Event make_gap_event(const Gap& gap) {
  return {gap.start, gap.end, std::string(kUnobservedLabel), NAN};
}

EventFormat parse_event_format(std::string_view name) {
  const auto* const found = std::ranges::find(kEventFormatNames, name);
  if (found == kEventFormatNames.end()) {
    throw_error(ErrorCode::kInvalidArgument, "there is no format '{}'; the choices are {}", name,
                fmt::join(kEventFormatNames, ", "));
  }
  return static_cast<EventFormat>(found - kEventFormatNames.begin());
}

EventFormat infer_event_format(const fs::path& file) {
  using enum EventFormat;
  static const std::map<std::string, EventFormat> kFormatByExtension = {
      {"", kCsv},      {".csv", kCsv},     {".tsv", kCsv},   {".jsonl", kJsonLines},
      {".eaf", kElan}, {".boris", kBoris}, {".vtt", kWebVtt}};
  const auto found = kFormatByExtension.find(get_lowercase_extension(file));
  if (found == kFormatByExtension.end()) {
    throw_error(ErrorCode::kInvalidArgument,
                "{}: its extension matches no event format; use .csv, .tsv, .jsonl, .eaf (ELAN), "
                ".boris (BORIS) or .vtt",
                file.string());
  }
  return found->second;
}

std::unique_ptr<ScanWriter> open_events(const fs::path& file, EventFormat format,
                                        const ScanMetadata& metadata) {
  const fs::path path = default_to_standard_output(file);
  if (format == EventFormat::kJsonLines) return open_json_lines(path);
  if (metadata.is_batch && format != EventFormat::kCsv) {
    throw_error(ErrorCode::kInvalidArgument,
                "the format '{}' holds the events of one video; for several, use csv or jsonl",
                kEventFormatNames[static_cast<std::size_t>(format)]);
  }
  if (format == EventFormat::kElan) return open_elan_file(path, metadata);
  if (format == EventFormat::kBoris) return open_boris_project(path, metadata);
  if (format == EventFormat::kWebVtt) return open_web_vtt(path);
  return open_event_table(path, metadata);
}

}  // namespace kinema
