#include "dataset/joined_sets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "core/throw_error.h"
#include "dataset/background.h"
#include "dataset/text.h"

namespace kinema {
namespace {

using Names = std::vector<std::string>;
/// Maps a test class to the matching training class.
using ClassMatches = std::map<std::string, std::string>;

std::string make_exact_key(const std::string& name) { return name; }

/// Returns the same key for "PullUps" and "pull_ups".
std::string make_normalized_key(const std::string& name) {
  std::string normalized = fold_case(name);
  std::erase_if(normalized, [](char character) {
    return std::string_view(" _-").find(character) != std::string::npos;
  });
  return normalized;
}

/// Returns the same key for "run" and "running", "dive" and "Diving", or "pullup" and "PullUps".
std::string make_stem_key(const std::string& name) {
  constexpr std::size_t kMinStemLength = 3;
  std::string stem = make_normalized_key(name);
  for (const std::string_view suffix : {"s", "ing", "e"}) {
    if (stem.ends_with(suffix) && stem.size() >= kMinStemLength + suffix.size()) {
      stem.resize(stem.size() - suffix.size());
    }
  }
  if (stem.size() > kMinStemLength && std::isalpha(static_cast<unsigned char>(stem.back())) != 0 &&
      stem.back() == stem[stem.size() - 2]) {
    stem.pop_back();
  }
  return stem;
}

/// Removes the matched classes from both lists. Tries keys from strictest to loosest, and accepts
/// only unambiguous matches.
ClassMatches extract_class_matches(Names& training_classes, Names& test_classes) {
  ClassMatches matches;
  for (const auto make_key : {make_exact_key, make_normalized_key, make_stem_key}) {
    std::map<std::string, std::pair<Names, Names>> classes_by_key;
    for (const std::string& name : training_classes)
      classes_by_key[make_key(name)].first.push_back(name);
    for (const std::string& name : test_classes)
      classes_by_key[make_key(name)].second.push_back(name);
    for (const auto& [key, candidates] : classes_by_key) {
      if (candidates.first.size() != 1 || candidates.second.size() != 1) continue;
      matches[candidates.second.front()] = candidates.first.front();
      std::erase(training_classes, candidates.first.front());
      std::erase(test_classes, candidates.second.front());
    }
  }
  return matches;
}

std::string describe_class_matches(const ClassMatches& matches, const Names& training_only_classes,
                                   const Names& test_only_classes, std::size_t dropped_clip_count) {
  Names renamed;
  for (const auto& [test_class, training_class] : matches) {
    if (test_class != training_class)
      renamed.push_back(fmt::format("'{}' as '{}'", test_class, training_class));
  }
  std::string text;
  if (!renamed.empty())
    text += fmt::format(" Tested under another name: {}.", fmt::join(renamed, ", "));
  if (!training_only_classes.empty()) {
    text += fmt::format(" Only in the training set, so wrong where predicted: {}.",
                        format_quoted_list(training_only_classes));
  }
  if (!test_only_classes.empty()) {
    text += fmt::format(" Only in the test set, so left out with their clips ({}): {}.",
                        dropped_clip_count, format_quoted_list(test_only_classes));
  }
  return text;
}

Dataset apply_class_matches(Dataset data, const ClassMatches& matches) {
  std::vector<std::size_t> kept_indices;
  for (std::size_t index = 0; index < data.clips.size(); ++index) {
    std::set<std::string> labels;
    for (const std::string& label : data.clips[index].labels) {
      if (matches.contains(label)) labels.insert(matches.at(label));
    }
    if (!labels.empty()) kept_indices.push_back(index);
    data.clips[index].labels.assign(labels.begin(), labels.end());
  }
  return data.select_subset(kept_indices);
}

/// Replaces clip names, which are unique only within one dataset, with paths.
void append_dataset(Dataset& joined, Dataset part, Split split) {
  const bool by_recording = part.grouping.source == Grouping::Source::kRecording;
  std::map<std::string, std::string> recording_by_group;
  for (Clip& clip : part.clips) {
    clip.name = clip.path.string();
    if (by_recording)
      clip.group = recording_by_group.try_emplace(clip.group, clip.name).first->second;
    if (split == Split::kTest || clip.split == Split::kNone) clip.split = split;
  }
  std::ranges::move(part.clips, std::back_inserter(joined.clips));
  std::ranges::move(part.recordings, std::back_inserter(joined.recordings));
  for (auto* clips : {&joined.clips, &joined.recordings}) {
    std::ranges::stable_sort(*clips, {}, &Clip::path);
  }
}

}  // namespace

JoinedDatasets join_datasets(const Dataset& training, const Dataset& test, Observer& observer) {
  const Dataset training_set = add_background_class(training_part(training, observer));
  const std::vector<std::size_t> held_out = find_held_out_clips(test);
  const Dataset test_candidates = held_out.empty() ? test : test.select_subset(held_out);

  Names training_only_classes = training_set.classes;
  Names test_only_classes = test_candidates.classes;
  const ClassMatches matches = extract_class_matches(training_only_classes, test_only_classes);
  if (matches.empty()) {
    throw_error(
        ErrorCode::kInvalidDataset,
        "the two sets share no class: one has {}, and the other {}. Give them the same names, by "
        "renaming directories or in a manifest",
        format_quoted_list(training_set.classes), format_quoted_list(test_candidates.classes));
  }
  const Dataset test_set = apply_class_matches(test_candidates, matches);

  Dataset data;
  data.classes = training_set.classes;
  data.description = fmt::format("{}; tested on {}", training.description, test.description);
  data.grouping = training.grouping;
  data.grouping.description = fmt::format("Training: {} Test: {}", training.grouping.description,
                                          test.grouping.description);
  append_dataset(data, training_set, Split::kTrain);
  append_dataset(data, test_set, Split::kTest);
  return {std::move(data),
          describe_class_matches(matches, training_only_classes, test_only_classes,
                                 test_candidates.clips.size() - test_set.clips.size())};
}

}  // namespace kinema
