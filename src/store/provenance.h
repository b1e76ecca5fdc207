#pragma once

#include <filesystem>

#include "kinema/output.h"
#include "store/file.h"

namespace kinema {

/// Whether a file is an output of Kinema, and whether its content has changed since it was written.
enum class Provenance { kUnknown, kUnmodifiedOutput, kModifiedOutput };

/// Stores `kind` and the content hash in an extended attribute of `file`. On a file system without
/// extended attributes it has no effect, and the file's provenance is `kUnknown`.
void record_provenance(File& file, OutputKind kind);

Provenance get_provenance(const std::filesystem::path& path);

/// Whether an output of `kind` can replace `path` without loss: `path` is absent, empty, or an
/// unmodified output of the same kind.
bool is_replaceable(const std::filesystem::path& path, OutputKind kind);

}  // namespace kinema
