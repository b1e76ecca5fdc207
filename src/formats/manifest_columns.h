#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "formats/table.h"
#include "kinema/observer.h"

namespace kinema {

enum ManifestField { kPath, kLabel, kGroup, kSplit, kStart, kEnd, kSubject };
inline constexpr std::array<std::string_view, 7> kFieldNames = {"path",  "label", "group",  "split",
                                                                "start", "end",   "subject"};

/// The column that names who made each row, such as `rater` or `annotator`.
std::optional<std::size_t> find_rater_column(const Table& table);

/// Reports the columns that are not read but would change the meaning of the rows, such as times
/// under other names, and warns about the other unused ones.
void check_manifest_columns(const Table& table, ErrorList& errors, Observer& observer);

}  // namespace kinema
