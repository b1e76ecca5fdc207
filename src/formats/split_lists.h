#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "dataset/error_list.h"
#include "kinema/dataset.h"

namespace kinema {

/// A video's partition in each split that lists it, keyed by split number. `kNone` means unused.
using SplitAssignments = std::map<int, Split>;

/// Keyed by `make_list_key`, then by class. The class is empty where a list only marks the video as
/// a negative example.
using ListedVideos = std::map<std::string, std::map<std::string, SplitAssignments>>;

/// The file stem, because extensions differ between copies and lists.
std::string make_list_key(const std::filesystem::path& video);

/// The metadata encoded in the file name of a split list.
struct SplitListInfo {
  int split_number = 1;
  /// Defaults for lines that specify no partition or label.
  Split partition = Split::kNone;
  std::string label;
};

/// Returns nullopt unless `file` is a split list of `protocol` (UCF101, HMDB51 or Hollywood2).
std::optional<SplitListInfo> parse_list_file_name(Protocol protocol,
                                                  const std::filesystem::path& file);

/// Adds the lines of one list to `videos`. `text` is the result of `read_text`:
///
///     UCF101      Archery/v_Archery_g08_c01.avi 3   the class's number is optional, and unused
///     HMDB51      NAME.avi 1                        1 trains, 2 tests, 0 does neither
///     Hollywood2  actioncliptrain00001 -1           1 shows the list's action, -1 does not
void read_split_list(Protocol protocol, const SplitListInfo& name, std::string_view text,
                     ListedVideos& videos, ErrorList& errors);

/// Reads those of `files` that are split lists of `protocol`. Returns nullopt if there are none.
std::optional<ListedVideos> read_split_lists(Protocol protocol,
                                             std::span<const std::filesystem::path> files,
                                             ErrorList& errors);

}  // namespace kinema
