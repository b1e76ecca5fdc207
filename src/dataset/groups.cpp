#include "dataset/groups.h"

#define PCRE2_CODE_UNIT_WIDTH 8

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <set>

#include "core/throw_error.h"
#include "dataset/published_sets.h"
#include "dataset/text.h"

namespace kinema {
namespace {

using Source = Grouping::Source;
using Sessions = std::map<std::filesystem::path, std::string>;

/// A user's regular expression, in ECMAScript syntax, with a limit on backtracking.
class GroupPattern {
 public:
  explicit GroupPattern(const std::string& text) : text_(text) {
    constexpr std::uint32_t kEcmaScriptOptions =
        PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_DOLLAR_ENDONLY | PCRE2_MATCH_UNSET_BACKREF;
    int status = 0;
    PCRE2_SIZE error_offset = 0;
    code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(),
                              kEcmaScriptOptions, &status, &error_offset, nullptr));
    if (!code_) {
      std::array<PCRE2_UCHAR, 256> reason{};
      pcre2_get_error_message(status, reason.data(), reason.size());
      throw Error(ErrorCode::kInvalidArgument,
                  fmt::format("the group pattern '{}' is not a regular expression: {}", text,
                              reinterpret_cast<const char*>(reason.data())),
                  "group_by");
    }
    match_.reset(pcre2_match_data_create_from_pattern(code_.get(), nullptr));
    if (!match_ || !context_) throw std::bad_alloc();
    pcre2_set_match_limit(context_.get(), kMaxBacktrackingSteps);
  }

  /// Returns the joined captures, or the full match if the pattern has none. Empty if there is no
  /// match.
  std::string extract_captures(std::string_view name) {
    const int count = pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(name.data()),
                                  name.size(), 0, 0, match_.get(), context_.get());
    if (count == PCRE2_ERROR_NOMATCH) return "";
    if (count < 0) {
      throw Error(ErrorCode::kLimitExceeded,
                  fmt::format("the group pattern '{}' exceeds the limit of {} backtracking steps "
                              "on '{}'; avoid nested repetition such as (a+)+",
                              text_, kMaxBacktrackingSteps, name),
                  "group_by");
    }
    const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(match_.get());
    std::vector<std::string_view> parts;
    const bool has_captures = pcre2_get_ovector_count(match_.get()) > 1;
    for (std::ptrdiff_t index = has_captures ? 1 : 0; index < count; ++index) {
      const PCRE2_SIZE start = offsets[2 * index];
      const PCRE2_SIZE end = offsets[2 * index + 1];
      if (start < end) parts.push_back(name.substr(start, end - start));
    }
    return fmt::format("{}", fmt::join(parts, " "));
  }

 private:
  static constexpr std::uint32_t kMaxBacktrackingSteps = 100'000;
  template <class Handle>
  using Owner = std::unique_ptr<Handle, void (*)(Handle*)>;

  std::string text_;
  Owner<pcre2_code> code_{nullptr, pcre2_code_free};
  Owner<pcre2_match_data> match_{nullptr, pcre2_match_data_free};
  Owner<pcre2_match_context> context_{pcre2_match_context_create(nullptr),
                                      pcre2_match_context_free};
};

Grouping group_by_pattern(std::vector<Clip>& clips, const std::string& text) {
  GroupPattern pattern(text);
  const auto match_file_name = [&](const Clip& clip) {
    return pattern.extract_captures(clip.path.filename().string());
  };
  // File names take precedence, so that `^([a-z]+)_` does not match the class directory.
  const bool matches_file_names =
      text.find('/') == std::string::npos &&
      std::ranges::any_of(clips, [&](const Clip& clip) { return !match_file_name(clip).empty(); });
  std::vector<std::string> unmatched_names;
  for (Clip& clip : clips) {
    clip.group = normalize_nfc(matches_file_names ? match_file_name(clip)
                                                  : pattern.extract_captures(clip.name));
    if (clip.group.empty()) unmatched_names.push_back(clip.name);
  }
  if (!unmatched_names.empty()) {
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("the group pattern '{}' finds no group in {}", text,
                            format_quoted_list(unmatched_names)),
                "group_by");
  }
  return {Source::kPattern, false,
          fmt::format("by '{}' in the {}", text, matches_file_names ? "file names" : "paths")};
}

/// Assigns each clip without a group to the group of its recording. Returns the number assigned.
std::size_t group_remaining_by_recording(std::vector<Clip>& clips, Sessions names) {
  std::size_t count = 0;
  for (Clip& clip : clips) {
    if (!clip.group.empty()) continue;
    clip.group = names.try_emplace(clip.path, clip.name).first->second;
    ++count;
  }
  return count;
}

/// Clips that follow a published naming convention get its group even if other clips do not.
std::optional<Grouping> group_by_naming(std::vector<Clip>& clips, const Sessions& sessions) {
  std::vector<std::string_view> dataset_names;
  bool groups_are_persons = true;
  for (const PublishedDataset& set : kPublishedDatasets) {
    const VideoNameParser parser(set);
    bool has_match = false;
    for (Clip& clip : clips) {
      const std::optional<VideoNameParser::ParsedName> name = parser.parse(clip.path);
      if (!name) continue;
      clip.group = fmt::format("{} {}", set.name, name->group);
      has_match = true;
    }
    if (!has_match) continue;
    dataset_names.push_back(set.name);
    groups_are_persons &= set.naming.groups_are_persons;
  }
  if (dataset_names.empty()) return std::nullopt;
  std::string description =
      fmt::format("by the published naming of {}", fmt::join(dataset_names, " and "));
  const std::size_t ungrouped_count = group_remaining_by_recording(clips, sessions);
  if (ungrouped_count > 0)
    description += fmt::format(", and by file for the clips named otherwise ({})", ungrouped_count);
  return Grouping{Source::kPublishedNaming, groups_are_persons && ungrouped_count == 0,
                  description};
}

template <class Member>
std::size_t count_distinct_values(const std::vector<Clip>& clips, Member Clip::*member) {
  std::set<Member> values;
  for (const Clip& clip : clips) values.insert(clip.*member);
  return values.size();
}

/// The returned `description` is only the phrase that names the grouping source.
std::optional<Grouping> find_groups(std::vector<Clip>& clips, const std::string& pattern,
                                    const Sessions& sessions) {
  if (!pattern.empty()) return group_by_pattern(clips, pattern);
  if (std::ranges::any_of(clips, [](const Clip& clip) { return !clip.group.empty(); })) {
    const std::size_t ungrouped_count = group_remaining_by_recording(clips, sessions);
    std::string description = "by the group column";
    if (ungrouped_count > 0)
      description +=
          fmt::format(", and by recording for the clips without one ({})", ungrouped_count);
    return Grouping{Source::kColumn, false, description};
  }
  if (auto grouping = group_by_naming(clips, sessions)) return grouping;
  if (sessions.empty() && count_distinct_values(clips, &Clip::path) == clips.size())
    return std::nullopt;
  group_remaining_by_recording(clips, sessions);
  return Grouping{Source::kRecording, false, "one for each recording"};
}

}  // namespace

Grouping assign_groups(std::vector<Clip>& clips, const std::string& pattern,
                       const Sessions& sessions) {
  std::optional<Grouping> grouping = find_groups(clips, pattern, sessions);
  if (!grouping) return {Source::kNone, false, "No groups are known."};
  const std::size_t count = count_distinct_values(clips, &Clip::group);
  grouping->description =
      fmt::format("{} {}{}, {}.", count, grouping->groups_are_persons ? "person" : "group",
                  count == 1 ? "" : "s", grouping->description);
  return *grouping;
}

}  // namespace kinema
