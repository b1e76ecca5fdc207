// CSV and TSV writers.

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/formula.h"
#include "formats/line_file.h"
#include "formats/writers.h"
#include "kinema/analyze.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;
using Cells = std::vector<std::string>;

/// Quotes `text` if it contains any common separator, because a spreadsheet may split at a
/// different separator and evaluate the remainder as a formula.
std::string format_text_cell(std::string_view text) {
  std::string escaped = escape_formula(text);
  if (escaped.find_first_of(",;\t|\"\r\n") == std::string::npos) return escaped;
  std::string quoted = "\"";
  for (const char character : escaped) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

std::string format_time_cell(double seconds) {
  return fmt::format("{:.3f}", to_integer_milliseconds(seconds) / 1000.0);
}
std::string format_score_cell(double score) {
  return std::isnan(score) ? "" : fmt::format("{:.4f}", score);
}

template <class LabelledSegment>
Cells format_segment_cells(const LabelledSegment& segment) {
  return {format_time_cell(segment.start), format_time_cell(segment.end),
          format_text_cell(segment.label), format_score_cell(segment.score)};
}

Cells make_segment_header() { return {"start", "end", "label", "score"}; }

Cells concatenate_cells(Cells cells, const Cells& suffix) {
  cells.insert(cells.end(), suffix.begin(), suffix.end());
  return cells;
}

std::string format_path_cell(const fs::path& file, const fs::path& video) {
  return format_text_cell(
      make_relative_video_path(default_to_standard_output(file), video).string());
}

class TableWriter : public ScanWriter {
 public:
  TableWriter(const fs::path& file, const ScanMetadata& metadata, const Cells& header)
      : file_(file),
        is_batch_(metadata.is_batch),
        separator_(get_lowercase_extension(file) == ".tsv" ? "\t" : ","),
        lines_(default_to_standard_output(file),
               format_row(is_batch_ ? concatenate_cells(header, {"path", "subject"}) : header)) {}

  void begin_video(const ListedVideo& video) override {
    set_row_suffix({format_path_cell(file_, video.path), format_text_cell(video.subject)});
  }

  void finish(const ScanResult& result) override {
    if (!is_batch_) end_video(result);
    lines_.commit();
  }

 protected:
  void set_row_suffix(Cells cells) { row_suffix_ = std::move(cells); }
  void write_row(Cells cells) {
    lines_.write(format_row(concatenate_cells(std::move(cells), row_suffix_)));
  }

 private:
  std::string format_row(const Cells& cells) const {
    return fmt::format("{}\n", fmt::join(cells, separator_));
  }

  fs::path file_;
  bool is_batch_;
  std::string_view separator_;
  LineWriter lines_;
  Cells row_suffix_;
};

/// With the video's path, the table is a manifest too.
class EventTableWriter final : public TableWriter {
 public:
  EventTableWriter(const fs::path& file, const ScanMetadata& metadata)
      : TableWriter(file, metadata,
                    concatenate_cells(make_segment_header(),
                                      has_one_path(metadata) ? Cells{"path"} : Cells())) {
    if (has_one_path(metadata)) set_row_suffix({format_path_cell(file, metadata.video)});
  }

  void event(const Event& event) override {
    if (event.status == Event::Status::kFinal) write_row(format_segment_cells(event));
  }
  void gap(const Gap& gap) override { event(make_gap_event(gap)); }

 private:
  static bool has_one_path(const ScanMetadata& metadata) {
    return !metadata.is_batch && !metadata.video.empty();
  }
};

class EventJournal final : public ScanWriter {
 public:
  explicit EventJournal(const fs::path& output)
      : path_(make_unique_sibling(fs::path(output).replace_extension(".csv"), "journal")) {}

  void event(const Event& event) override {
    if (event.status != Event::Status::kFinal) return;
    if (!file_) {
      file_ = File::open(path_, O_WRONLY | O_CREAT | O_EXCL);
      append_row(make_segment_header());
    }
    append_row(format_segment_cells(event));
    file_->sync();
  }

  void gap(const Gap& gap) override { event(make_gap_event(gap)); }
  void finish(const ScanResult& /*result*/) override { fs::remove(path_); }

 private:
  void append_row(const Cells& cells) {
    file_->write(as_byte_span(fmt::format("{}\n", fmt::join(cells, ","))));
  }

  fs::path path_;
  std::optional<File> file_;
};

class ScoreTableWriter final : public TableWriter {
 public:
  ScoreTableWriter(const fs::path& file, const ScanMetadata& metadata)
      : TableWriter(file, metadata, make_header(metadata)),
        class_count_(metadata.event_classes.size()) {}

  void moment(const Moment& moment) override {
    Cells cells = {format_time_cell(moment.start), format_time_cell(moment.end)};
    for (const float score : moment.scores) cells.push_back(format_score_cell(score));
    write_row(std::move(cells));
  }
  void gap(const Gap& gap) override {
    moment({gap.start, gap.end, std::vector<float>(class_count_, NAN)});
  }

 private:
  static Cells make_header(const ScanMetadata& metadata) {
    Cells header = {"start", "end"};
    for (const std::string& class_name : metadata.event_classes)
      header.push_back(format_text_cell(class_name));
    return header;
  }

  std::size_t class_count_;
};

class SummaryTableWriter final : public TableWriter {
 public:
  SummaryTableWriter(const fs::path& file, const ScanMetadata& metadata)
      : TableWriter(file, metadata, {"label", "count", "total_time", "latency"}),
        class_names_(metadata.event_classes),
        statistics_(class_names_) {}

  void event(const Event& event) override { statistics_.event(event); }
  void gap(const Gap& gap) override { event(make_gap_event(gap)); }

  void end_video(const ScanResult& /*result*/) override {
    for (const EventStatistics::Row& row : statistics_.rows()) {
      write_row({format_text_cell(row.label), std::to_string(row.count),
                 format_time_cell(row.seconds), row.latency ? format_time_cell(*row.latency) : ""});
    }
    statistics_ = EventStatistics(class_names_);
  }

 private:
  std::vector<std::string> class_names_;
  EventStatistics statistics_;
};

class UncertainSegmentTableWriter final : public TableWriter {
 public:
  using TableWriter::TableWriter;

  void end_video(const ScanResult& result) override {
    for (const UncertainSegment& segment : result.uncertain_segments)
      write_row(format_segment_cells(segment));
  }
};

std::string format_result_cell(const ResultTable::Cell& cell, ResultTable::Unit unit) {
  if (const auto* text = std::get_if<std::string>(&cell)) return format_text_cell(*text);
  const double* value = std::get_if<double>(&cell);
  if (value == nullptr) return "";
  if (unit == ResultTable::Unit::kSeconds) return format_time_cell(*value);
  return fmt::format("{:.{}f}", *value, unit == ResultTable::Unit::kCount ? 0 : 6);
}

class ResultTableWriter final : public TableWriter {
 public:
  using TableWriter::TableWriter;
  using TableWriter::write_row;
};

}  // namespace

void write_table(const fs::path& file, const ResultTable& table) {
  Cells cells;
  for (const ResultTable::Column& column : table.columns)
    cells.push_back(format_text_cell(column.key));
  ResultTableWriter writer(file, {}, cells);
  for (const auto& row : table.rows) {
    for (std::size_t column = 0; column < cells.size(); ++column)
      cells[column] = format_result_cell(row.at(column), table.columns[column].unit);
    writer.write_row(cells);
  }
  writer.finish({});
}

std::unique_ptr<ScanWriter> open_event_table(const fs::path& file, const ScanMetadata& metadata) {
  return std::make_unique<EventTableWriter>(file, metadata);
}

std::unique_ptr<ScanWriter> open_journal(const fs::path& file) {
  return std::make_unique<EventJournal>(file);
}

std::unique_ptr<ScanWriter> open_scores(const fs::path& file, const ScanMetadata& metadata) {
  return std::make_unique<ScoreTableWriter>(file, metadata);
}

std::unique_ptr<ScanWriter> open_summary(const fs::path& file, const ScanMetadata& metadata) {
  return std::make_unique<SummaryTableWriter>(file, metadata);
}

std::unique_ptr<ScanWriter> open_uncertain_segments(const fs::path& file,
                                                    const ScanMetadata& metadata) {
  return std::make_unique<UncertainSegmentTableWriter>(file, metadata, make_segment_header());
}

}  // namespace kinema
