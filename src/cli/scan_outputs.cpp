#include "cli/scan_outputs.h"

#include <fmt/ranges.h>

#include "cli/table.h"
#include "kinema/dataset.h"
#include "kinema/error.h"
#include "kinema/live.h"
#include "kinema/output.h"

namespace kinema::cli {
namespace {

std::string format_event_totals(const EventStatistics& totals, bool has_latency) {
  TextTable table("lrrr");
  table.add_row({"Behaviour", "Events", "Total time", has_latency ? "Latency" : ""});
  for (const EventStatistics::Row& row : totals.rows()) {
    const std::string latency = row.latency ? fmt::format("{:.1f} s", *row.latency) : "-";
    table.add_row({row.label, std::to_string(row.count), fmt::format("{:.1f} s", row.seconds),
                   has_latency ? latency : ""});
  }
  return table.to_string();
}

}  // namespace

void ScanFiles::declare_options(CommandLine& command_line) {
  command_line
      .add_option("--format", "NAME", fmt::format("One of {}", fmt::join(kEventFormatNames, ", ")),
                  [this](const std::string& name) { format = parse_event_format(name); })
      .set_suggestions(kEventFormatNames);
  command_line.add_output_option("--scores", scores, "Each behaviour's score over time");
  command_line.add_output_option("--summary", summary,
                                 "Each behaviour's count, total time and latency");
  command_line.add_output_option("--review", review, "The least certain intervals");
}

std::vector<std::filesystem::path> ScanFiles::list_paths(
    const std::filesystem::path& event_file) const {
  std::vector paths{event_file, scores, summary, review};
  std::erase(paths, std::filesystem::path());
  return paths;
}

ScanOutputs::ScanOutputs(const CommonArguments& arguments, const ScanFiles& files,
                         const std::vector<std::filesystem::path>& inputs, const Model& model,
                         const ScanMetadata& metadata, Console& console)
    : console_(console), event_totals_(model.behaviours()), is_batch_(metadata.is_batch) {
  const auto& [format, scores, summary, review] = files;
  const std::vector outputs = files.list_paths(arguments.output_path);
  uses_stdout_ = check_distinct_outputs(outputs);
  for (const std::filesystem::path& file : outputs) {
    check_output(file, inputs);
    if (!is_standard_output(file)) console.defer_print_errors();
  }
  arguments.check_report(inputs, outputs);
  const bool is_live_source = is_live(arguments.input_path);
  const EventFormat stdout_format =
      arguments.use_json ? EventFormat::kJsonLines : EventFormat::kCsv;
  if (const std::filesystem::path& file = arguments.output_path; !file.empty()) {
    const EventFormat default_format =
        format || is_standard_output(file) ? stdout_format : infer_event_format(file);
    writers_.push_back(open_events(file, format.value_or(default_format), metadata));
    event_writer_ = writers_.back().get();
    if (is_live_source && (is_regular_file(file) || !exists(file)) && !is_standard_output(file)) {
      journal_ = writers_.emplace_back(open_journal(file)).get();
    }
  }
  // An output file is created only when the scan ends, which for a live source may take days.
  if (!uses_stdout_ && (arguments.output_path.empty() || arguments.use_json || is_live_source)) {
    writers_.push_back(open_events(
        {}, arguments.output_path.empty() ? format.value_or(stdout_format) : stdout_format,
        metadata));
    stdout_event_writer_ = writers_.back().get();
    uses_stdout_ = true;
  }
  if (!scores.empty()) writers_.push_back(open_scores(scores, metadata));
  if (!summary.empty()) writers_.push_back(open_summary(summary, metadata));
  if (!review.empty()) writers_.push_back(open_uncertain_segments(review, metadata));
  if (!arguments.report_path.empty()) {
    writers_.push_back(
        open_report(arguments.report_path, model, metadata.video, arguments.make_report_options()));
  }
}

void ScanOutputs::write_to_each(const std::function<void(ScanWriter&)>& write) {
  for (std::unique_ptr<ScanWriter>& writer : writers_) {
    try {
      if (writer) write(*writer);
    } catch (const Error& error) {
      write_errors_.emplace_back(error.what());
      if (writer.get() == event_writer_) event_writer_ = nullptr;
      writer.reset();
    }
  }
  if (std::count(writers_.begin(), writers_.end(), nullptr) == std::ssize(writers_))
    throw_write_errors();
}

void ScanOutputs::throw_write_errors() const {
  throw Error(ErrorCode::kIo, fmt::format("{}", fmt::join(write_errors_, "\n")));
}

void ScanOutputs::event(const Event& event) {
  if (uses_stdout_) console_.print("");  // Erases the progress bar.
  event_totals_.event(event);
  write_to_each([&](ScanWriter& writer) { writer.event(event); });
}

void ScanOutputs::moment(const Moment& moment) {
  scanned_seconds_ = moment.end;
  write_to_each([&](ScanWriter& writer) { writer.moment(moment); });
}

void ScanOutputs::gap(const Gap& gap) {
  if (uses_stdout_) console_.print("");
  scanned_seconds_ = gap.end;
  event_totals_.event(make_gap_event(gap));
  write_to_each([&](ScanWriter& writer) { writer.gap(gap); });
}

void ScanOutputs::write_video(const ListedVideo& video, const ScannedVideo& results) {
  write_to_each([&](ScanWriter& writer) { writer.begin_video(video); });
  if (results.events.empty()) {
    // Without a row, the video would be absent from the event table and from its analysis.
    const Event scanned_range{0, results.duration, std::string(kAnnotatedRangeLabel), NAN};
    if (uses_stdout_) console_.print("");
    write_to_each([&](ScanWriter& writer) {
      if (&writer == event_writer_ || &writer == stdout_event_writer_) writer.event(scanned_range);
    });
  }
  results.replay(*this);
  const ScanResult result{results.duration, results.uncertain_segments};
  write_to_each([&](ScanWriter& writer) { writer.end_video(result); });
}

void ScanOutputs::finish(const ScanResult& result) {
  console_.print("");
  write_to_each([&](ScanWriter& writer) {
    if (&writer != journal_ || event_writer_ != nullptr) writer.finish(result);
  });
  if (!write_errors_.empty()) throw_write_errors();
  if (!uses_stdout_) console_.print(format_event_totals(event_totals_, !is_batch_));
}

}  // namespace kinema::cli
