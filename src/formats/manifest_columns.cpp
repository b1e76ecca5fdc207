#include "formats/manifest_columns.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "dataset/text.h"

namespace kinema {
namespace {

using Words = std::initializer_list<std::string_view>;

std::string get_first_word(const std::string& name) {
  return name.substr(0, name.find_first_of(" _-.(["));
}

/// Whether `name` has one of `words`, alone or joined to a word for time, as in `tstart`.
bool has_word(std::string name, Words words) {
  std::ranges::replace_if(
      name,
      [](char character) {
        return std::string_view("_-.()[]").find(character) != std::string_view::npos;
      },
      ' ');
  for (std::string_view word : split_string(name, ' ')) {
    if (std::ranges::count(words, word) > 0) return true;
    for (const std::string_view affix : {"time", "frame", "sec", "ms", "t"}) {
      if (word.starts_with(affix) && std::ranges::count(words, word.substr(affix.size())) > 0)
        return true;
      if (word.ends_with(affix) &&
          std::ranges::count(words, word.substr(0, word.size() - affix.size())) > 0)
        return true;
    }
  }
  return false;
}

bool is_read_column(const Table& table, const std::string& name) {
  const std::optional<std::size_t> rater_column = find_rater_column(table);
  // Events from a scan have a score.
  return name == "score" || std::ranges::count(kFieldNames, name) > 0 ||
         (rater_column && name == table.header.cells[*rater_column]);
}

/// Whether every value of `column` has the characters of a time or a range of times.
bool has_only_times(const Table& table, std::size_t column) {
  bool has_value = false;
  for (const Table::Row& row : table.rows) {
    const std::string& cell = row.cells[column];
    if (cell.empty() || cell == "NA") continue;
    if (cell.find_first_of("0123456789") == std::string::npos ||
        cell.find_first_not_of("0123456789.,:- hms") != std::string::npos)
      return false;
    has_value = true;
  }
  return has_value;
}

/// Finds a pair such as `onset` and `offset`, or `start` and `length`.
std::vector<std::string> find_times_by_name(const Table& table) {
  const std::vector<std::string>& names = table.header.cells;
  const auto find_column = [&](Words words, std::size_t excluded_column) {
    std::size_t column = 0;
    while (column < names.size() && (column == excluded_column || !has_word(names[column], words) ||
                                     !has_only_times(table, column)))
      ++column;
    return column;
  };
  const std::size_t start =
      find_column({"start", "begin", "onset", "from", "in", "first", "t0", "t1"}, names.size());
  const std::size_t end = find_column({"end", "stop", "offset", "finish", "to", "until", "out",
                                       "last", "duration", "dur", "length", "t1", "t2"},
                                      start);
  if (start == names.size() || end == names.size()) return {};
  return {names[start], names[end]};
}

/// Finds the unread columns of numbers that vary among the rows of one video, unless they only
/// number the labels or the rows of a video with several labels.
std::vector<std::string> find_times_by_value(const Table& table) {
  const std::optional<std::size_t> path_column = table.find_column("path");
  const std::optional<std::size_t> label_column = table.find_column("label");
  if (!path_column || !label_column) return {};
  std::vector<std::string> names;
  bool is_certain = table.find_column("start") || table.find_column("end");
  for (std::size_t column = 0; column < table.header.cells.size(); ++column) {
    const std::string& name = table.header.cells[column];
    if (is_read_column(table, name) || has_word(name, {"id", "confidence", "weight"}) ||
        !has_only_times(table, column))
      continue;
    std::map<std::string_view, std::set<std::string_view>> values_by_video;
    std::map<std::pair<std::string_view, std::string_view>, std::set<std::string_view>>
        values_by_label;
    bool varies = false;
    for (const Table::Row& row : table.rows) {
      const std::string& cell = row.cells[column];
      auto& video_values = values_by_video[row.cells[*path_column]];
      auto& label_values = values_by_label[{row.cells[*path_column], row.cells[*label_column]}];
      video_values.insert(cell);
      label_values.insert(cell);
      varies |= video_values.size() > 1;
      is_certain |=
          label_values.size() > 1 || (varies && cell.find_first_of(":-") != std::string::npos);
    }
    if (!varies) continue;
    names.push_back(name);
    is_certain |=
        has_word(name, {"time", "t", "timestamp", "frame", "second", "seconds", "start", "onset"});
  }
  if (names.size() < 2 && !is_certain) names.clear();
  return names;
}

/// Ignoring columns of times would apply each row's label to the entire video.
void check_interval_columns(const Table& table, ErrorList& errors) {
  if (table.find_column("start") && table.find_column("end")) return;
  std::vector<std::string> names = find_times_by_name(table);
  if (names.empty()) names = find_times_by_value(table);
  if (names.empty()) return;
  errors.add(table.header.line,
             "{} seem to be times; name the columns of a clip's start and end in seconds 'start' "
             "and 'end', "
             "or delete these if they are not times",
             fmt::format("'{}'", fmt::join(names, "' and '")));
}

void check_unit_column(const Table& table, ErrorList& errors) {
  for (const char* name : {"unit", "units", "time_unit", "time_units", "time unit"}) {
    const std::optional<std::size_t> column = table.find_column(name);
    if (!column || !table.find_column("start")) continue;
    for (const Table::Row& row : table.rows) {
      const std::string unit = fold_case(row.cells[*column]);
      if (unit.starts_with("frame") || unit.starts_with("milli") || unit.starts_with("min") ||
          unit == "ms" || unit == "msec")
        return errors.add(row.line, "the {} is '{}', but start and end must be in seconds", name,
                          unit);
    }
  }
}

/// Rejects a column such as `start_frame` or `group id`, because ignoring it would train on the
/// wrong frames or leak a group. Returns false if it does.
bool check_column_names(const Table& table, ErrorList& errors, Observer& observer) {
  bool is_valid = true;
  std::vector<std::string> unused_columns;
  for (const std::string& name : table.header.cells) {
    if (name.empty() || is_read_column(table, name)) continue;
    unused_columns.push_back(name);
    const std::string word = get_first_word(name);
    for (const std::string_view field : kFieldNames) {
      const bool resembles_field = word == field || word == fmt::format("{}s", field) ||
                                   word == fmt::format("{}time", field);
      if (!resembles_field || table.find_column(field) || field == kFieldNames[kSubject]) continue;
      errors.add(table.header.line,
                 "name the column '{}' just '{}' to have it read (times are in seconds), or give "
                 "it an unrelated name to have it ignored",
                 name, field);
      is_valid = false;
    }
  }
  for (const std::string_view field : kFieldNames) {
    if (std::ranges::count(table.header.cells, field) > 1) {
      errors.add(table.header.line, "more than one column is named '{}'", field);
    }
  }
  if (!unused_columns.empty())
    observer.warn("these columns are not used: " + format_quoted_list(unused_columns));
  return is_valid;
}

}  // namespace

std::optional<std::size_t> find_rater_column(const Table& table) {
  for (const char* name : {"rater", "annotator", "coder", "observer"}) {
    if (const auto column = table.find_column(name)) return column;
  }
  return std::nullopt;
}

void check_manifest_columns(const Table& table, ErrorList& errors, Observer& observer) {
  if (check_column_names(table, errors, observer)) check_interval_columns(table, errors);
  check_unit_column(table, errors);
}

}  // namespace kinema
