// Matches the recordings and subjects of two annotations.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include "core/throw_error.h"
#include "dataset/intervals.h"
#include "dataset/text.h"
#include "metrics/ethograms.h"

namespace kinema {
namespace {

/// The ethograms of one recording.
using RecordingEthograms = std::span<const Ethogram>;

std::vector<RecordingEthograms> group_by_recording(std::span<const Ethogram> ethograms) {
  std::vector<RecordingEthograms> recordings;
  for (auto first = ethograms.begin(); first != ethograms.end();) {
    const auto end = std::find_if(first, ethograms.end(),
                                  [&](const Ethogram& next) { return next.path != first->path; });
    recordings.emplace_back(first, end);
    first = end;
  }
  return recordings;
}

/// Whether `path` is the annotation file itself, which names no video.
bool is_annotation_file(const std::filesystem::path& path) {
  constexpr std::array kExtensions = {".csv", ".tsv",  ".txt", ".jsonl",
                                      ".vtt", ".xlsx", ".eaf", ".boris"};
  return std::ranges::count(kExtensions, path.extension().string()) > 0;
}

/// Returns the index in `others` of the recording of `first`. Paths decide. Where one of them is no
/// existing video, as after files were moved, a name that is unique on both sides does.
std::optional<std::size_t> find_same_recording(const Ethogram& first,
                                               std::span<const RecordingEthograms> firsts,
                                               std::span<const RecordingEthograms> others) {
  const auto get_path = [](RecordingEthograms recording) -> auto& { return recording[0].path; };
  const auto same_path = std::ranges::lower_bound(others, first.path, {}, get_path);
  if (same_path != others.end() && get_path(*same_path) == first.path)
    return same_path - others.begin();
  if (firsts.size() == 1 && others.size() == 1 &&
      (is_annotation_file(first.path) || is_annotation_file(get_path(others[0])))) {
    return 0;
  }
  const auto has_same_stem = [&, stem = first.path.stem()](RecordingEthograms recording) {
    return get_path(recording).stem() == stem;
  };
  if (std::ranges::count_if(firsts, has_same_stem) != 1 ||
      std::ranges::count_if(others, has_same_stem) != 1) {
    return std::nullopt;
  }
  const auto same_stem = std::ranges::find_if(others, has_same_stem);
  const auto is_video = [](const std::filesystem::path& path) {
    std::error_code error;
    return exists(path, error) && !is_annotation_file(path);
  };
  std::error_code error;
  if (is_video(first.path) && is_video(get_path(*same_stem)) &&
      !equivalent(first.path, get_path(*same_stem), error)) {
    return std::nullopt;
  }
  return same_stem - others.begin();
}

EthogramPair cut_to_common_time(Ethogram first, Ethogram other) {
  const double end = std::max(first.end, other.end);
  for (Ethogram* ethogram : {&first, &other}) {
    if (ethogram->is_open_ended && ethogram->end < end)
      ethogram->observed.push_back({ethogram->end, end});
    ethogram->observed = merge_intervals(std::move(ethogram->observed));
    ethogram->end = end;
  }
  Intervals common;
  for (const ClipInterval& interval : first.observed)
    std::ranges::copy(intersect_intervals(interval, other.observed), std::back_inserter(common));
  restrict_to_observed(first, common);
  restrict_to_observed(other, common);
  return {std::move(first), std::move(other)};
}

/// A subject that one side does not mention has no events there.
Ethogram select_subject(RecordingEthograms recording, const std::string& subject) {
  const auto found = std::ranges::find(recording, subject, &Ethogram::subject);
  if (found != recording.end()) return *found;
  Ethogram ethogram = recording.front();
  ethogram.subject = subject;
  ethogram.events.clear();
  return ethogram;
}

void pair_subjects(RecordingEthograms first, RecordingEthograms other,
                   std::vector<EthogramPair>& pairs) {
  const auto is_unnamed = [](RecordingEthograms recording) {
    return recording.size() == 1 && recording[0].subject.empty();
  };
  if (first.size() == 1 && other.size() == 1 && (is_unnamed(first) || is_unnamed(other)))
    return pairs.push_back(cut_to_common_time(first[0], other[0]));

  std::set<std::string> subjects;
  for (const RecordingEthograms recording : {first, other}) {
    for (const Ethogram& ethogram : recording) subjects.insert(ethogram.subject);
  }
  const auto has_events = [](RecordingEthograms recording) {
    return std::ranges::any_of(recording, [](const auto& each) { return !each.events.empty(); });
  };
  if (subjects.size() == first.size() + other.size() && has_events(first) && has_events(other)) {
    throw Error(
        ErrorCode::kInvalidDataset,
        fmt::format("{}: the two annotations have no subject in common, among {}", first[0].name,
                    format_quoted_list(std::vector(subjects.begin(), subjects.end()))),
        "subjects");
  }
  for (const std::string& subject : subjects)
    pairs.push_back(
        cut_to_common_time(select_subject(first, subject), select_subject(other, subject)));
}

}  // namespace

std::vector<EthogramPair> pair_ethograms(std::span<const Ethogram> first,
                                         std::span<const Ethogram> other, Observer& observer) {
  const std::vector<RecordingEthograms> firsts = group_by_recording(first);
  const std::vector<RecordingEthograms> others = group_by_recording(other);
  std::vector<EthogramPair> pairs;
  std::vector<std::string> unpaired_names;
  std::vector<bool> is_paired(others.size());
  for (const RecordingEthograms recording : firsts) {
    if (const auto index = find_same_recording(recording[0], firsts, others)) {
      pair_subjects(recording, others[*index], pairs);
      is_paired[*index] = true;
    } else {
      unpaired_names.push_back(recording[0].name);
    }
  }
  for (std::size_t index = 0; index < others.size(); ++index) {
    if (!is_paired[index]) unpaired_names.push_back(others[index][0].name);
  }
  if (pairs.empty()) {
    throw_error(ErrorCode::kInvalidDataset,
                "the two annotations have no recording in common, among {}",
                format_quoted_list(unpaired_names));
  }
  if (!unpaired_names.empty()) {
    observer.warn("these recordings are in only one annotation, and are not compared: " +
                  format_quoted_list(unpaired_names));
  }
  return pairs;
}

}  // namespace kinema
