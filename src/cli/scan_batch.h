#pragma once

#include "cli/commands.h"
#include "cli/scan_outputs.h"

namespace kinema::cli {

/// Scans all videos that the input arguments name or list, into one set of tables. Reports each
/// unreadable video, and then returns a failure status.
ExitStatus run_batch_scan(const CommonArguments& arguments, const ScanFiles& files,
                          const std::filesystem::path& model_file, const Model& model,
                          const ScanOptions& scan_options, Console& console);

}  // namespace kinema::cli
