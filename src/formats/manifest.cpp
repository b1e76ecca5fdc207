#include "formats/manifest.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/throw_error.h"
#include "dataset/seconds.h"
#include "dataset/splits.h"
#include "dataset/text.h"
#include "formats/manifest_columns.h"
#include "formats/media.h"
#include "formats/table.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

/// Converts table rows to clips, and reports each error with its line number.
class ManifestReader {
 public:
  /// `default_video` is the video of a table without a path column.
  ManifestReader(const fs::path& file, const Table& table, fs::path default_video,
                 bool keep_missing, ErrorList& errors)
      : file_(file),
        directory_(fs::canonical(fs::absolute(file).parent_path())),
        default_video_(std::move(default_video)),
        rater_column_(find_rater_column(table)),
        is_scan_(table.find_column("score").has_value()),
        keep_missing_(keep_missing),
        errors_(errors) {
    for (std::size_t field = 0; field < kFieldNames.size(); ++field) {
      columns_[field] = table.find_column(kFieldNames[field]);
    }
    for (const Table::Row& row : table.rows) {
      for (const ManifestField field : {kGroup, kSplit, kStart, kEnd}) {
        is_field_used_[field] |= !get_cell(row, field).empty();
      }
      for (const ManifestField field : {kStart, kEnd}) {
        has_decimal_points_ |= get_cell(row, field).find('.') != std::string_view::npos;
        has_decimal_commas_ |= get_cell(row, field).find(',') != std::string_view::npos;
      }
    }
  }

  Annotation read_annotation(const Table::Row& row) const {
    Clip clip;
    clip.source_file = file_;
    clip.source_line = row.line;
    if (columns_[kPath]) {
      clip.name = get_cell(row, kPath);
      std::ranges::replace(clip.name, '\\', '/');
      clip.path = resolve_path(clip.name, row.line);
    } else {
      clip.name = default_video_.filename().string();
      clip.path = default_video_;
    }
    clip.labels = {normalize_nfc(get_required_cell(row, kLabel))};
    if (is_field_used_[kGroup]) clip.group = normalize_nfc(get_required_cell(row, kGroup));
    if (is_field_used_[kSplit]) clip.split = read_split(row);
    clip.interval = read_interval(row);
    clip.subject = normalize_nfc(get_cell(row, kSubject));
    return {clip, "", rater_column_ ? row.cells[*rater_column_] : "", is_scan_};
  }

 private:
  std::string_view get_cell(const Table::Row& row, ManifestField field) const {
    const std::optional<std::size_t> column = columns_[field];
    return column ? row.cells[*column] : std::string_view();
  }

  std::string_view get_required_cell(const Table::Row& row, ManifestField field) const {
    const std::string_view text = get_cell(row, field);
    if (text.empty()) errors_.add(row.line, "the {} is empty", kFieldNames[field]);
    // Two stray quotes would otherwise merge the rows between them into one cell.
    if (text.find('\n') != std::string_view::npos) {
      errors_.add(row.line, "the {} contains a line break", kFieldNames[field]);
    }
    return text;
  }

  fs::path resolve_path(const std::string& name, std::size_t line) const {
    if (name.empty()) {
      errors_.add(line, "the path is empty");
      return {};
    }
    if (const std::optional<fs::path> path = find_file(directory_, name)) return *path;
    std::error_code error;
    static_cast<void>(fs::status(directory_ / name, error));
    if (!keep_missing_)
      errors_.add(line, "'{}': {}", (directory_ / name).string(), error.message());
    return (directory_ / name).lexically_normal();
  }

  Split read_split(const Table::Row& row) const {
    const std::string_view text = get_required_cell(row, kSplit);
    const std::optional<Split> parsed = parse_split(text);
    if (!parsed && !text.empty()) {
      errors_.add(row.line, "the split is '{}', but must be train, val or test", text);
    }
    return parsed.value_or(Split::kNone);
  }

  /// Returns nullopt for an empty or invalid cell.
  std::optional<double> read_time(const Table::Row& row, ManifestField field) const {
    const std::string_view text = get_cell(row, field);
    if (text.empty()) return std::nullopt;
    if (has_decimal_points_ && has_decimal_commas_ && has_ambiguous_separator(text)) {
      errors_.add(row.line,
                  "the {} '{}' is ambiguous among times with both points and commas; use one "
                  "decimal mark, and none for thousands",
                  kFieldNames[field], text);
      return std::nullopt;
    }
    const std::optional<double> seconds = parse_seconds(text);
    if (!seconds) {
      errors_.add(row.line, "the {} is '{}', but must be a time such as 83.5, 1:23.5 or 0:01:23.5",
                  kFieldNames[field], text);
    }
    return seconds;
  }

  std::optional<ClipInterval> read_interval(const Table::Row& row) const {
    if (is_field_used_[kStart] && is_field_used_[kEnd] &&
        get_cell(row, kStart).empty() != get_cell(row, kEnd).empty()) {
      errors_.add(row.line, "give both a start and an end, or neither for the whole video");
    }
    const double start = read_time(row, kStart).value_or(0);
    const std::optional<double> end = read_time(row, kEnd);
    if (!end) {
      if (start == 0) return std::nullopt;
      return ClipInterval{start, INFINITY, true};
    }
    if (*end < start) {
      errors_.add(row.line, "the end ({} s) is before the start ({} s)", *end, start);
    }
    return ClipInterval{start, *end};
  }

  fs::path file_;
  fs::path directory_;
  fs::path default_video_;
  std::optional<std::size_t> rater_column_;
  bool is_scan_;
  bool keep_missing_;
  ErrorList& errors_;
  std::array<std::optional<std::size_t>, kFieldNames.size()> columns_;
  std::array<bool, kFieldNames.size()> is_field_used_ =
      {};  // Whether any row has a value in the field.
  bool has_decimal_points_ = false;
  bool has_decimal_commas_ = false;
};

std::vector<Annotation> read_rows(const fs::path& file, const Table& table,
                                  const DatasetReadContext& context) {
  check_manifest_columns(table, context.errors, context.observer);
  fs::path default_video;
  if (!table.find_column("path")) {
    const std::optional<fs::path> sibling = find_sibling_video(file);
    if (!sibling && !context.is_analysis) {
      throw_error(ErrorCode::kInvalidDataset,
                  "{}: found no header row with the columns 'path', 'label'; without 'path', the "
                  "file needs the name of the one video beside it",
                  file.string());
    }
    default_video = sibling.value_or(make_placeholder_clip(file).path);
  }
  const ManifestReader reader(file, table, default_video, context.options.keep_missing,
                              context.errors);
  std::vector<Annotation> annotations;
  for (const Table::Row& row : table.rows) {
    Annotation annotation = reader.read_annotation(row);
    if (!annotation.clip.name.empty()) annotations.push_back(std::move(annotation));
  }
  return annotations;
}

}  // namespace

std::optional<Table> find_manifest_table(std::string_view text, ErrorList& errors) {
  if (auto table = find_table(text, {"path", "label"}, errors)) return table;
  return find_table(text, {"label", "start", "end"}, errors);
}

std::vector<Annotation> read_manifest(const fs::path& file, std::string_view text,
                                      const DatasetReadContext& context) {
  if (const std::optional<Table> table = find_manifest_table(text, context.errors))
    return read_rows(file, *table, context);
  const bool is_cut_off = std::cmp_greater(std::ranges::count(text, '\n'), kMaxHeaderLine);
  throw_error(
      ErrorCode::kInvalidDataset,
      "{}: found no header row with the columns 'path', 'label', nor that of a BORIS export{}",
      file.string(),
      is_cut_off ? fmt::format(", within the limit of the first {} lines", kMaxHeaderLine) : "");
}

std::vector<Annotation> read_json_lines(const fs::path& file, std::string_view text,
                                        const DatasetReadContext& context) {
  Table table;
  table.header.cells = {"start", "end", "label", "score", "subject", "path"};
  for (std::size_t line_number = 1; !text.empty(); ++line_number) {
    const std::string_view line = trim_whitespace(consume_line(text));
    if (line.empty()) continue;
    const auto event = nlohmann::json::parse(line, nullptr, false);
    if (!event.contains("start") || !event.contains("end")) {
      context.errors.add(line_number, "expected a JSON object with 'start', 'end' and 'label'");
      continue;
    }
    if (event.contains("status") && event["status"] != "final") continue;
    Table::Row& row = table.rows.emplace_back(Table::Row{line_number, {}});
    for (const std::string& key : table.header.cells) {
      const auto value = event.find(key);
      const bool is_present = value != event.end() && (value->is_string() || value->is_number());
      row.cells.push_back(!is_present          ? ""
                          : value->is_string() ? value->get<std::string>()
                                               : value->dump());
    }
  }
  if (std::ranges::all_of(table.rows,
                          [](const Table::Row& row) { return row.cells.back().empty(); }))
    table.header.cells.pop_back();
  return read_rows(file, table, context);
}

}  // namespace kinema
