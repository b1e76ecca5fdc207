#pragma once

#include <filesystem>
#include <string_view>

#include "kinema/dataset.h"

namespace kinema::fuzz {

/// Loads a dataset, and checks the invariants of `Dataset`.
void load_labels(const std::filesystem::path& path, const DatasetOptions& options);

/// Loads `input` as the file `name`, next to a.y4m, b.y4m and day/c.y4m. The first byte is not part
/// of the file, but selects the options; `@` selects the defaults.
void load_label_file(std::string_view name, std::string_view input);

}  // namespace kinema::fuzz
