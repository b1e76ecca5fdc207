#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/table.h"

namespace kinema {

/// Accesses the fields of every BORIS export layout. The tabular export of version 7 stores the
/// fields of its single observation above the header; other layouts repeat them in every row.
class BorisTable {
 public:
  using Row = Table::Row;

  static std::optional<BorisTable> try_parse(std::string_view text, ErrorList& errors);
  /// Like `parse_seconds`, but also accepts negative times.
  static std::optional<double> parse_time(std::string_view text);

  const std::vector<Row>& rows() const { return table_.rows; }
  /// Whether each row is a complete event rather than a start or a stop.
  bool is_aggregated() const { return table_.find_column("start (s)").has_value(); }

  // User-defined variables, which may have any name, are between the observation columns and the
  // event columns. Both getters return an empty string for a missing column.
  std::string_view get_observation_field(const Row& row, std::string_view name) const;
  /// Returns the event's cell in the first of `columns` that exists.
  std::string_view get_event_field(const Row& row,
                                   std::initializer_list<std::string_view> columns) const;
  std::string_view get_label(const Row& row) const { return get_event_field(row, {"behavior"}); }
  /// Empty if the event has no focal subject.
  std::string_view get_subject(const Row& row) const;
  /// "state", "point", "start" or "stop".
  std::string get_event_type(const Row& row) const;
  /// The key that matches a start to its stop: subject, label and modifiers.
  std::vector<std::string> get_state_key(const Row& row) const;
  std::string_view get_time_offset(const Row& row) const;
  /// False for layouts whose times include the observation's offset without stating it.
  bool has_time_offset() const;

  /// False for a live or image-based observation.
  bool has_video(const Row& row) const;
  /// The video in which the event of `row` starts. Empty if unknown.
  std::string_view get_media_file(const Row& row) const;
  /// The first player's videos in playback order. Empty if the layout does not list them.
  std::vector<std::string_view> list_media_files(const Row& row) const;
  /// The durations of those videos in seconds. Empty if any is missing.
  std::vector<double> parse_media_durations(const Row& row) const;

 private:
  explicit BorisTable(Table table) : table_(std::move(table)) {}
  std::vector<std::string_view> find_preamble_values(std::string_view name) const;

  Table table_;
};

}  // namespace kinema
