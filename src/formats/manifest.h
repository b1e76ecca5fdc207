#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "formats/annotations.h"
#include "formats/table.h"

namespace kinema {

/// Finds a table with paths and labels, or else one with the events of a single video.
std::optional<Table> find_manifest_table(std::string_view text, ErrorList& errors);

/// Parses `text`, the content of the CSV manifest `file`, into one annotation per row.
std::vector<Annotation> read_manifest(const std::filesystem::path& file, std::string_view text,
                                      const DatasetReadContext& context);

/// The same for the JSON Lines of a scan. Only final events are read.
std::vector<Annotation> read_json_lines(const std::filesystem::path& file, std::string_view text,
                                        const DatasetReadContext& context);

}  // namespace kinema
