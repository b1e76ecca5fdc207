#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <span>

namespace kinema {

/// An output replaces an existing file only if that is an unmodified output of the same kind.
enum class OutputKind { kResult, kModel, kVideo };

/// Throws if `output` cannot be written, or would replace one of `inputs` (or an image of an input
/// that is a directory) or a file that is not replaceable by `kind`. Call it before long work, so
/// that the work is not lost. It leaves no trace.
void check_output(const std::filesystem::path& output,
                  std::span<const std::filesystem::path> inputs,
                  OutputKind kind = OutputKind::kResult);

/// Writes to `output` what `write` puts in the stream. After a failure the old file is unchanged.
void write_output(const std::filesystem::path& output,
                  const std::function<void(std::ostream&)>& write);

/// Whether `output` is the file or pipe that standard output goes to, as `/dev/stdout` is.
bool is_standard_output(const std::filesystem::path& output);

}  // namespace kinema
