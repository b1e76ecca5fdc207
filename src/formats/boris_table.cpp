#include "formats/boris_table.h"

#include <algorithm>

#include "dataset/seconds.h"
#include "dataset/text.h"
#include "formats/annotations.h"

namespace kinema {
namespace {

/// Whether `cell` is one of BORIS's placeholders for a missing value.
bool is_missing_value(std::string_view cell) {
  return cell.empty() || cell == "NA" || cell == "LIVE" || cell == "Not found";
}

/// The first player's part of `player #1:a.mp4;b.mp4|player #2:c.mp4`, or of `60.0;12.5|72.5`.
std::string_view extract_first_player(std::string_view cell) {
  cell = cell.substr(0, cell.find('|'));
  for (const std::string_view prefix : {"player #1:", "Player #1:"}) {
    if (!cell.starts_with(prefix)) continue;
    cell.remove_prefix(prefix.size());
    return trim_whitespace(cell.substr(0, cell.find(" player #")));
  }
  return cell;
}

}  // namespace

std::optional<BorisTable> BorisTable::try_parse(std::string_view text, ErrorList& errors) {
  using Names = std::vector<std::string>;
  for (const Names& names :
       {Names{"behavior", "start (s)", "stop (s)"}, Names{"behavior", "time", "behavior type"},
        Names{"behavior", "time", "status"}}) {
    if (auto table = find_table(text, names, errors)) return BorisTable(std::move(*table));
  }
  return std::nullopt;
}

std::optional<double> BorisTable::parse_time(std::string_view text) {
  if (!text.starts_with('-')) return parse_seconds(text);
  const std::optional<double> magnitude = parse_seconds(text.substr(1));
  return magnitude ? std::optional(-*magnitude) : std::nullopt;
}

std::string_view BorisTable::get_event_field(
    const Row& row, std::initializer_list<std::string_view> columns) const {
  for (const std::string_view name : columns) {
    for (std::size_t column = row.cells.size(); column-- > 0;) {
      if (table_.header.cells[column] == name) return row.cells[column];
    }
  }
  return {};
}

std::string_view BorisTable::get_observation_field(const Row& row, std::string_view name) const {
  const std::optional<std::size_t> column = table_.find_column(name);
  return column ? row.cells[*column] : std::string_view();
}

std::string_view BorisTable::get_subject(const Row& row) const {
  const std::string_view name = get_event_field(row, {"subject"});
  return name == kNoSubject ? "" : name;
}

std::string BorisTable::get_event_type(const Row& row) const {
  return fold_case(get_event_field(row, {"behavior type", "status"}));
}

std::vector<std::string> BorisTable::get_state_key(const Row& row) const {
  std::vector<std::string> key = {normalize_nfc(get_subject(row)), normalize_nfc(get_label(row))};
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    if (table_.header.cells[column].starts_with("modifier")) key.emplace_back(row.cells[column]);
  }
  return key;
}

std::string_view BorisTable::get_time_offset(const Row& row) const {
  const std::vector<std::string_view> preamble_values = find_preamble_values("time offset (s)");
  const std::string_view text = preamble_values.empty()
                                    ? get_observation_field(row, "time offset (s)")
                                    : preamble_values.front();
  return is_missing_value(text) ? "0" : text;
}

bool BorisTable::has_video(const Row& row) const {
  const std::string type = fold_case(get_observation_field(row, "observation type"));
  return (type.empty() || type.starts_with("media")) &&
         !(get_media_file(row).empty() && list_media_files(row).empty());
}

std::string_view BorisTable::get_media_file(const Row& row) const {
  const std::string_view name =
      get_event_field(row, {"media file name", "media file path", "media file"});
  return is_missing_value(name) ? "" : name;
}

bool BorisTable::has_time_offset() const {
  return table_.find_column("time offset (s)") || !find_preamble_values("time offset (s)").empty();
}

std::vector<std::string_view> BorisTable::list_media_files(const Row& row) const {
  // Versions 8.9.4 to 8.9.9 end the list with a separator in the aggregated layout, and omit the
  // name of a single player in the tabular one.
  const std::string_view source = get_observation_field(row, "source");
  const bool is_source_list = table_.find_column("observation type") && !is_missing_value(source);
  for (const std::string_view list : {source, get_media_file(row)}) {
    const std::string_view names = extract_first_player(list);
    if (names == list && !is_source_list) continue;
    if (names == get_media_file(row)) return {names};
    std::vector<std::string_view> files = split_string(names, ';');
    std::erase(files, "");
    return files;
  }
  return find_preamble_values("player #1");
}

std::vector<double> BorisTable::parse_media_durations(const Row& row) const {
  // The tabular layout of version 7 has a total: the longest player, or else the last event.
  if (find_preamble_values("player #1").size() == 1 && find_preamble_values("player #2").empty()) {
    const std::optional<double> total = parse_time(get_observation_field(row, "total length"));
    const auto is_before_total = [&](const Row& event) {
      return parse_time(get_event_field(event, {"time"})) < total;
    };
    if (total && std::ranges::all_of(rows(), is_before_total)) return {*total};
  }
  std::vector<double> durations;
  for (const auto text :
       split_string(extract_first_player(get_observation_field(row, "media duration (s)")), ';')) {
    const std::optional<double> seconds = parse_seconds(text);
    if (!seconds) return {};
    durations.push_back(*seconds);
  }
  return durations;
}

std::vector<std::string_view> BorisTable::find_preamble_values(std::string_view name) const {
  std::vector<std::string_view> values;
  for (const Row& row : table_.preamble) {
    if (row.cells.size() > 1 && fold_case(row.cells[0]) == name) values.emplace_back(row.cells[1]);
  }
  return values;
}

}  // namespace kinema
