#include "formats/boris.h"

#include <algorithm>
#include <map>

#include "core/throw_error.h"
#include "dataset/text.h"
#include "formats/boris_observation.h"
#include "formats/boris_table.h"
#include "formats/media.h"

namespace kinema {
namespace {

using Rows = std::vector<const Table::Row*>;

/// An event, with times on the playlist timeline of its observation.
struct BorisEvent {
  const Table::Row* row;
  double start;
  double end;
};

/// Reads the rows of one observation.
class ObservationReader {
 public:
  ObservationReader(const BorisTable& table, const Rows& rows, const DatasetReadContext& context)
      : table_(table), rows_(rows), errors_(context.errors), offset_seconds_(read_offset()) {}

  std::vector<BorisEvent> read_events() const {
    std::vector<BorisEvent> events =
        table_.is_aggregated() ? read_aggregated_events() : read_tabular_events();
    std::ranges::stable_sort(events, {}, &BorisEvent::start);
    return events;
  }

 private:
  /// BORIS adds the observation's offset to the time of every event.
  double read_offset() const {
    const std::string_view text = table_.get_time_offset(*rows_.front());
    const std::optional<double> offset = BorisTable::parse_time(text);
    if (!offset) errors_.add(rows_.front()->line, "the time offset '{}' is not a time", text);
    for (const Table::Row* row : rows_) {
      if (!offset || BorisTable::parse_time(table_.get_time_offset(*row)) == offset) continue;
      errors_.add(row->line, "the time offset differs from that on line {}", rows_.front()->line);
    }
    return offset.value_or(0);
  }

  std::optional<double> read_time(const Table::Row& row, std::string_view column) const {
    const std::string_view text = table_.get_event_field(row, {column});
    const std::optional<double> seconds = BorisTable::parse_time(text);
    if (!seconds) {
      errors_.add(row.line, "'{}' is '{}', but must be a time in seconds", column, text);
    } else if (*seconds < offset_seconds_) {
      errors_.add(row.line, "{} s is before the video starts, at the time offset of {} s", *seconds,
                  offset_seconds_);
    } else {
      return *seconds - offset_seconds_;
    }
    return std::nullopt;
  }

  std::vector<BorisEvent> read_aggregated_events() const {
    std::vector<BorisEvent> events;
    for (const Table::Row* row : rows_) {
      const auto start = read_time(*row, "start (s)");
      const auto end = table_.get_event_type(*row) == "point" ? start : read_time(*row, "stop (s)");
      if (!start || !end) continue;
      if (*end < *start) {
        errors_.add(row->line, "the stop is before the start");
      } else {
        events.push_back({row, *start, *end});
      }
    }
    return events;
  }

  std::vector<BorisEvent> read_tabular_events() const {
    std::vector<BorisEvent> events;
    std::map<std::vector<std::string>, std::vector<BorisEvent>> transitions_by_state;
    for (const Table::Row* row : rows_) {
      const std::optional<double> seconds = read_time(*row, "time");
      if (!seconds) continue;
      const std::string event_type = table_.get_event_type(*row);
      if (event_type == "point") {
        events.push_back({row, *seconds, *seconds});
      } else if (event_type == "start" || event_type == "stop") {
        transitions_by_state[table_.get_state_key(*row)].push_back({row, *seconds, *seconds});
      } else {
        errors_.add(row->line, "the status is '{}', but must be START, STOP or POINT", event_type);
      }
    }
    for (auto& [state, transitions] : transitions_by_state) pair_transitions(transitions, events);
    return events;
  }

  /// Pairs starts with stops by time, not by row order, because a spreadsheet may have sorted the
  /// rows.
  void pair_transitions(std::vector<BorisEvent>& transitions,
                        std::vector<BorisEvent>& events) const {
    const auto is_start = [&](const BorisEvent& event) {
      return table_.get_event_type(*event.row) == "start";
    };
    std::ranges::stable_sort(transitions, {}, &BorisEvent::start);
    bool is_active = false;
    for (auto current = transitions.begin(); current != transitions.end(); ++current) {
      const auto successor = current + 1;
      if (is_start(*current) == is_active && successor != transitions.end() &&
          successor->start == current->start) {
        std::iter_swap(current, successor);
      }
      if (is_start(*current) && is_active) report_unpaired(*(current - 1), "START with no STOP");
      if (!is_start(*current) && !is_active) report_unpaired(*current, "STOP with no START");
      if (!is_start(*current) && is_active)
        events.push_back({(current - 1)->row, (current - 1)->start, current->end});
      is_active = is_start(*current);
    }
    if (is_active) report_unpaired(transitions.back(), "START with no STOP");
  }

  void report_unpaired(const BorisEvent& event, std::string_view problem) const {
    errors_.add(event.row->line, "'{}' has a {}", table_.get_label(*event.row), problem);
  }

  const BorisTable& table_;
  const Rows& rows_;
  ErrorList& errors_;
  double offset_seconds_;
};

/// Returns the first player's videos. The oldest aggregated layout lists only videos in which an
/// event starts.
Playlist build_playlist(const BorisTable& table, const std::vector<BorisEvent>& events,
                        MediaFinder& finder, const DatasetReadContext& context) {
  const Table::Row& first_row = *events.front().row;
  std::vector<std::string_view> names = table.list_media_files(first_row);
  const bool is_listed = !names.empty();
  double last_video_first_event = 0;
  for (const BorisEvent& event : events) {
    const std::string_view name = table.get_media_file(*event.row);
    if (is_listed || name.empty() || std::ranges::count(names, name) > 0) continue;
    names.push_back(name);
    last_video_first_event = event.start;
  }
  if (names.empty())
    throw_error(ErrorCode::kInvalidDataset, "{}:{}: the event names no video",
                context.errors.current_file(), first_row.line);
  std::vector<Clip> videos;
  videos.reserve(names.size());
  for (const auto name : names)
    videos.push_back(finder.resolve_video({std::string(name)}, first_row.line));
  Playlist playlist(std::move(videos), table.parse_media_durations(first_row), context.errors);
  const std::optional<double> total_seconds =
      BorisTable::parse_time(table.get_observation_field(first_row, "total length"));
  if (!is_listed && total_seconds)
    playlist.check_no_unlisted_predecessor(*total_seconds, last_video_first_event, context);
  return playlist;
}

/// BORIS can add a date to the times, as the time offset or from the video's creation date, and no
/// export records the latter.
void check_no_unix_times(const std::vector<BorisEvent>& events, ErrorList& errors) {
  constexpr double kMinUnixSeconds = 1e8;  // Three years.
  if (events.back().start < kMinUnixSeconds) return;
  errors.add(
      events.back().row->line,
      "{:.0f} s is a Unix time, and the export does not record the time offset or the video's "
      "creation date that BORIS added; use the .boris project instead",
      events.back().start);
}

}  // namespace

std::optional<std::vector<Annotation>> read_boris(const std::filesystem::path& file,
                                                  std::string_view text,
                                                  const DatasetReadContext& context) {
  const std::optional<BorisTable> table = BorisTable::try_parse(text, context.errors);
  if (!table) return std::nullopt;
  std::map<std::string, Rows> observations;
  for (const Table::Row& row : table->rows()) {
    if (table->get_label(row).empty()) context.errors.add(row.line, "the behavior is empty");
    observations[std::string(table->get_observation_field(row, "observation id"))].push_back(&row);
  }

  std::vector<Annotation> annotations;
  std::vector<std::string> non_video_observations;
  MediaFinder finder(file, context);
  for (const auto& [id, rows] : observations) {
    const bool has_video = table->has_video(*rows.front());
    if (!has_video && !context.is_analysis) {
      non_video_observations.push_back(id.empty() ? file.filename().string() : id);
      continue;
    }
    const std::vector<BorisEvent> events = ObservationReader(*table, rows, context).read_events();
    if (events.empty()) continue;
    if (has_video) check_no_unix_times(events, context.errors);
    BorisObservation observation{file, id};
    for (const auto& [row, start, end] : events) {
      observation.events.push_back({std::string(table->get_label(*row)),
                                    std::string(table->get_subject(*row)), start, end, row->line});
    }
    observation.append_annotations(has_video
                                       ? build_playlist(*table, events, finder, context)
                                       : observation.make_placeholder_playlist(context.errors),
                                   annotations);
  }
  warn_about_skipped_observations(non_video_observations, context.observer);
  if (!annotations.empty() && !table->has_time_offset()) {
    context.observer.warn(fmt::format(
        "{}: this BORIS version does not export the time offset, so it is assumed to be 0; if an "
        "observation has one, use the .boris project instead",
        file.string()));
  }
  return annotations;
}

}  // namespace kinema
