#pragma once

#include <memory>
#include <vector>

#include "cli/arguments.h"
#include "cli/console.h"
#include "kinema/scan.h"
#include "kinema/scan_files.h"

namespace kinema::cli {

/// The output files of a scan. Events are written to `--output`.
struct ScanFiles {
  std::optional<EventFormat> format;
  std::filesystem::path scores;
  std::filesystem::path summary;
  std::filesystem::path review;

  void declare_options(CommandLine& command_line);
  /// Returns `event_file` and the other outputs, without those that were not requested.
  std::vector<std::filesystem::path> list_paths(const std::filesystem::path& event_file) const;
};

/// Forwards scan results to every output that the command line specifies.
class ScanOutputs : public ScanListener {
 public:
  /// Throws if an output file is not writable, or is one of `inputs`.
  ScanOutputs(const CommonArguments& arguments, const ScanFiles& files,
              const std::vector<std::filesystem::path>& inputs, const Model& model,
              const ScanMetadata& metadata, Console& console);

  void event(const Event& event) override;
  void moment(const Moment& moment) override;
  void gap(const Gap& gap) override;
  /// Writes all results of one video of a batch.
  void write_video(const ListedVideo& video, const ScannedVideo& results);
  /// Finalises the files. Prints the per-class totals if no other output uses standard output.
  void finish(const ScanResult& result);

  /// The end time of the latest time step or gap.
  double scanned_seconds() const { return scanned_seconds_; }

 private:
  /// Calls `write` for each writer. One that throws is dropped, so that the others still complete.
  /// Throws when none is left.
  void write_to_each(const std::function<void(ScanWriter&)>& write);
  [[noreturn]] void throw_write_errors() const;

  Console& console_;
  std::vector<std::unique_ptr<ScanWriter>> writers_;
  /// For a live scan with an events file: the journal, and the writer whose success makes it
  /// obsolete.
  const ScanWriter* journal_ = nullptr;
  const ScanWriter* event_writer_ = nullptr;
  const ScanWriter* stdout_event_writer_ = nullptr;
  std::vector<std::string> write_errors_;
  EventStatistics event_totals_;
  bool is_batch_;
  bool uses_stdout_ = false;
  double scanned_seconds_ = 0;
};

}  // namespace kinema::cli
