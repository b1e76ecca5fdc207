#pragma once

// Results as one self-contained HTML page, with embedded plots and images, no scripts and no
// network requests. It contains no password, and no directory name above the working directory.

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kinema/evaluate.h"
#include "kinema/findings.h"
#include "kinema/model.h"
#include "kinema/recipe.h"
#include "kinema/run_options.h"
#include "kinema/scan_files.h"

namespace kinema {

struct Analysis;

struct ReportOptions {
  /// The data set or the video, as the user named it.
  std::string subject{};
  /// The command that made the result, from the program's name on.
  std::vector<std::string> command{};
  /// Whether to embed animated thumbnails. A thumbnail that fails causes only a warning.
  bool thumbnails = true;
  /// As they were for the result, so that videos are read in the same way.
  RunOptions run{};
};

/// `recipe` is the one that was evaluated, or the tested model's.
void write_report(const std::filesystem::path& file, const Evaluation& evaluation,
                  const Recipe& recipe, const ReportOptions& options = {});

/// The report of a model that was just trained on `data`.
void write_report(const std::filesystem::path& file, const Model& model, const Dataset& data,
                  const ReportOptions& options = {});

void write_report(const std::filesystem::path& file, const Findings& findings,
                  const ReportOptions& options = {});

/// The ethograms and tables of `kinema/analyze.h`.
void write_report(const std::filesystem::path& file, const Analysis& analysis,
                  const ReportOptions& options = {});

/// Returns a listener for a scan by `model`, with bounded memory. `video` is the source of
/// thumbnails, and is empty for a live source.
std::unique_ptr<ScanWriter> open_report(const std::filesystem::path& file, const Model& model,
                                        const std::filesystem::path& video,
                                        const ReportOptions& options = {});

}  // namespace kinema
