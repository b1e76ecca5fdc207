#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <regex>
#include <string>
#include <string_view>

#include "kinema/protocol.h"

namespace kinema {

/// The metadata of a published dataset.
struct PublishedDataset {
  /// The file name convention of the dataset's videos.
  struct NamingConvention {
    const char* pattern = nullptr;
    /// Capture indices in `pattern`. `label_capture` is 0 if file names do not encode the class.
    int group_capture = 0;
    int label_capture = 0;
    bool groups_are_persons = false;
    bool is_case_sensitive = false;
  };

  Protocol protocol;
  std::string_view name;
  std::size_t video_count;
  /// The number of published train/test splits.
  int split_count;
  /// For messages: examples of the directory layout and of a split list's path.
  std::string_view layout_example;
  std::string_view list_example;
  NamingConvention naming;
};

extern const std::array<PublishedDataset, 6> kPublishedDatasets;

constexpr bool is_published(Protocol protocol) { return protocol >= Protocol::kWeizmann; }
const PublishedDataset& get_published_dataset(Protocol protocol);

[[noreturn]] void throw_missing_lists_error(const PublishedDataset& set);

/// Parses the video ID, group and label from the file names of one dataset.
class VideoNameParser {
 public:
  struct ParsedName {
    /// The same for all copies of the video, whatever their format.
    std::string video_id;
    std::string group;
    std::string label;
  };

  explicit VideoNameParser(const PublishedDataset& set);
  /// Returns nullopt if `video` does not follow the naming convention.
  std::optional<ParsedName> parse(const std::filesystem::path& video) const;

 private:
  PublishedDataset::NamingConvention naming_;
  std::optional<std::regex> pattern_;
};

/// Whether `video` follows a published naming in which groups may differ only in case.
bool has_case_sensitive_group(const std::filesystem::path& video);

}  // namespace kinema
