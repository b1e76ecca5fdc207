#include "formats/split_lists.h"

#include <algorithm>
#include <regex>
#include <utility>

#include "dataset/splits.h"
#include "dataset/text.h"
#include "formats/file_kind.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

struct SplitListEntry {
  std::string video;
  std::string label;
  Split partition = Split::kNone;
};

/// Splits `line` before its last word. The name may contain spaces and start with `#`.
std::pair<std::string, std::string_view> split_name_and_tag(std::string_view line) {
  const std::size_t space_index = line.find_last_of(" \t");
  if (space_index == std::string_view::npos) return {std::string(line), ""};
  return {std::string(trim_whitespace(line.substr(0, space_index))), line.substr(space_index + 1)};
}

std::optional<SplitListEntry> parse_ucf101_line(const SplitListInfo& list, std::string_view line) {
  auto [name, tag] = split_name_and_tag(line);
  if (tag.find_first_not_of("0123456789") != std::string_view::npos) name = line;
  std::ranges::replace(name, '\\', '/');
  const fs::path path = name;
  const std::string label = path.parent_path().filename().string();
  if (label.empty() || !path.has_filename()) return std::nullopt;
  return SplitListEntry{name, label, list.partition};
}

std::optional<SplitListEntry> parse_hmdb51_line(const SplitListInfo& list, std::string_view line) {
  const auto [name, tag] = split_name_and_tag(line);
  if (tag != "0" && tag != "1" && tag != "2") return std::nullopt;
  return SplitListEntry{name, list.label,
                        tag == "0"   ? Split::kNone
                        : tag == "1" ? Split::kTrain
                                     : Split::kTest};
}

std::optional<SplitListEntry> parse_hollywood2_line(const SplitListInfo& list,
                                                    std::string_view line) {
  const auto [name, tag] = split_name_and_tag(line);
  if (tag != "1" && tag != "-1") return std::nullopt;
  return SplitListEntry{name, tag == "1" ? list.label : "", list.partition};
}

struct SplitListFormat {
  /// Captures the class, the partition and the split number; each may be empty.
  std::regex file_name_pattern;
  std::optional<SplitListEntry> (*parse_line)(const SplitListInfo&, std::string_view);
  std::string_view expected_syntax;
};

const SplitListFormat& get_list_format(Protocol protocol) {
  constexpr auto kIgnoreCase = std::regex::icase;
  static const std::map<Protocol, SplitListFormat> kFormats = {
      {Protocol::kUcf101,
       {std::regex(R"(()(train|test)list0?(\d)\.txt)", kIgnoreCase), parse_ucf101_line,
        "a class directory and a video, such as 'Archery/v_Archery_g08_c01.avi'"}},
      {Protocol::kHmdb51,
       {std::regex(R"((.+)_test_split()(\d)\.txt)", kIgnoreCase), parse_hmdb51_line,
        "a video's name, a space, and 0, 1 or 2"}},
      // `actions_train.txt` has only names, and `_autotrain.txt` has labels mined from scripts.
      {Protocol::kHollywood2,
       {std::regex(R"((?!actions_|scenes_)(.+)_(train|test)()\.txt)", kIgnoreCase),
        parse_hollywood2_line, "a clip's name, a space, and 1 or -1"}}};
  return kFormats.at(protocol);
}

/// Hollywood2 lists a clip under every action. In other datasets, two classes may use the same
/// name.
bool has_conflicting_partition(Protocol protocol,
                               const std::map<std::string, SplitAssignments>& known_assignments,
                               const SplitListEntry& line, int split_number) {
  return std::ranges::any_of(known_assignments, [&](const auto& entry) {
    const auto& [label, partitions] = entry;
    return (protocol == Protocol::kHollywood2 || label == line.label) &&
           partitions.contains(split_number) && partitions.at(split_number) != line.partition;
  });
}

}  // namespace

std::string make_list_key(const fs::path& video) {
  std::error_code ignored_error;
  return normalize_nfc(
      (fs::is_directory(video, ignored_error) ? video.filename() : video.stem()).string());
}

std::optional<SplitListInfo> parse_list_file_name(Protocol protocol, const fs::path& file) {
  const std::string name = file.filename().string();
  std::smatch match;
  if (is_system_file(file) || !is_utf8(name) ||
      !std::regex_match(name, match, get_list_format(protocol).file_name_pattern)) {
    return std::nullopt;
  }
  return SplitListInfo{match.length(3) > 0 ? std::stoi(match.str(3)) : 1,
                       parse_split(match.str(2)).value_or(Split::kNone),
                       normalize_nfc(match.str(1))};
}

void read_split_list(Protocol protocol, const SplitListInfo& name, std::string_view text,
                     ListedVideos& videos, ErrorList& errors) {
  const SplitListFormat& format = get_list_format(protocol);
  if (trim_whitespace(text).empty()) errors.add(0, "the list is empty");
  for (std::size_t line_number = 1; !text.empty(); ++line_number) {
    const std::string_view line_text = trim_whitespace(consume_line(text));
    if (line_text.empty()) continue;
    const std::optional<SplitListEntry> line = format.parse_line(name, line_text);
    if (!line) {
      errors.add(line_number, "expected {}, but found '{:.80}'", format.expected_syntax, line_text);
      continue;
    }
    auto& classes = videos[normalize_nfc(fs::path(line->video).stem().string())];
    if (has_conflicting_partition(protocol, classes, *line, name.split_number)) {
      errors.add(line_number, "'{:.80}' is in two partitions of split {}", line->video,
                 name.split_number);
    }
    classes[line->label][name.split_number] = line->partition;
  }
}

std::optional<ListedVideos> read_split_lists(Protocol protocol, std::span<const fs::path> files,
                                             ErrorList& errors) {
  ListedVideos videos;
  std::map<std::pair<int, std::string>, std::map<Split, fs::path>> list_files;
  for (const fs::path& file : files) {
    const std::optional<SplitListInfo> name = parse_list_file_name(protocol, file);
    if (!name) continue;
    list_files[{name->split_number, name->label}][name->partition] = file;
    errors.set_current_file(file);
    read_split_list(protocol, *name, read_text(file), videos, errors);
  }
  for (const auto& [list_id, partitions] : list_files) {
    const auto& [partition, file] = *partitions.begin();
    if (partition == Split::kNone || partitions.size() == 2) continue;
    errors.set_current_file(file);
    errors.add(0, "the matching {} list is not in the same directory",
               partition == Split::kTest ? "train" : "test");
  }
  if (list_files.empty()) return std::nullopt;
  return videos;
}

}  // namespace kinema
