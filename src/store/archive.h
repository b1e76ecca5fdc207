#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "core/arrays.h"

namespace kinema {

/// The content of a model file: a zip archive with `manifest.json` and one `NAME.npy` per array,
/// readable by `numpy.load`.
struct Archive {
  std::string manifest;
  NamedArrays arrays;
};

/// Writes `path` atomically. The output is deterministic: equal content gives equal bytes.
void save_archive(const std::filesystem::path& path, std::string_view manifest,
                  const NamedArrays& arrays);

/// Returns the bytes that `save_archive` would write.
std::string serialize_archive(std::string_view manifest, const NamedArrays& arrays);

using ManifestValidator = std::function<void(const std::string&)>;

/// Throws, with `path` and the cause, if the file is corrupt or not a model. `check_manifest` runs
/// before any array is read, so that a newer format is reported as such; its exceptions propagate
/// unchanged.
Archive load_archive(const std::filesystem::path& path,
                     const ManifestValidator& check_manifest = {});
/// Like `load_archive`, but parses `bytes`. `name` identifies the archive in error messages.
Archive parse_archive(std::string_view bytes, const std::string& name,
                      const ManifestValidator& check_manifest = {});

}  // namespace kinema
