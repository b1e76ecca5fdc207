#include "kinema/dataset.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/throw_error.h"
#include "dataset/clip_validation.h"
#include "dataset/error_list.h"
#include "dataset/groups.h"
#include "dataset/published_folds.h"
#include "dataset/published_sets.h"
#include "dataset/recordings.h"
#include "dataset/splits.h"
#include "dataset/text.h"
#include "formats/annotation_search.h"
#include "formats/class_directories.h"
#include "formats/file_kind.h"
#include "formats/label_files.h"
#include "formats/published.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

void drop_unlabelled_clips(std::vector<Clip>& clips, Observer& observer) {
  std::vector<std::string> names;
  for (const Clip& clip : clips) {
    if (clip.labels.empty()) names.push_back(clip.name);
  }
  std::erase_if(clips, [](const Clip& clip) { return clip.labels.empty(); });
  if (!names.empty() && !clips.empty()) {
    observer.warn("these files are in no class directory and are skipped: " +
                  format_quoted_list(names));
  }
}

/// Videos directly in `train/` and `val/` have no class, so those names must not become labels.
void check_classes_are_not_splits(const fs::path& root, const std::vector<Clip>& clips) {
  std::map<Split, std::string> names;
  for (const std::string& label : collect_classes(clips)) {
    if (const std::optional<Split> split = parse_split(label)) names.emplace(*split, label);
  }
  if (names.size() < 2) return;
  throw_error(ErrorCode::kInvalidDataset,
              "{}: the directories '{}' and '{}' are splits, not classes; put class directories in "
              "each, or give a manifest with the columns path, label and split",
              root.string(), names.begin()->second, names.rbegin()->second);
}

Dataset load_class_directories(const fs::path& root, const DatasetOptions& options,
                               Observer& observer) {
  Dataset data;
  data.clips = read_class_directories(root, observer);
  data.description = "class folders";
  detect_published_dataset(data, root, options, observer);
  drop_unlabelled_clips(data.clips, observer);
  check_classes_are_not_splits(root, data.clips);
  if (data.clips.empty()) {
    throw_error(ErrorCode::kInvalidDataset,
                "{} has no class directories with videos; put each class's clips in a directory "
                "named after it, "
                "or give a CSV manifest, a BORIS export or an ELAN file",
                root.string());
  }
  return data;
}

LabelFiles load_label_files(std::span<const fs::path> files, const DatasetReadContext& context) {
  try {
    return read_label_files(files, context);
  } catch (const Error& error) {
    const fs::path file = context.errors.current_file();
    if (detect_file_kind(file) == FileKind::kOther || !fs::exists(file)) throw;
    throw_error(ErrorCode::kInvalidDataset,
                "expected a directory of class directories or a CSV manifest\n  {}", error.what());
  }
}

/// KTH's ranges cover every action instance in a video; class directories contain trimmed clips.
AnnotatedRangeSpec infer_annotated_range(const Dataset& data) {
  const auto has_range = [](const Clip& clip) { return clip.interval.has_value(); };
  using Rule = AnnotatedRangeSpec::Rule;
  return {std::ranges::any_of(data.clips, has_range) ? Rule::kWhole : Rule::kNone, {}};
}

/// The inputs of one call, each once however often and by whatever path it is given.
struct InputPaths {
  InputPaths(std::span<const fs::path> paths, decltype(find_annotation_files)& find_files,
             Observer& observer)
      : name(fmt::format("{}",
                         fmt::join(std::vector<std::string>(paths.begin(), paths.end()), ", "))) {
    if (paths.empty()) throw_error(ErrorCode::kInvalidArgument, "no path to read is given");
    std::set<fs::path> seen_paths;
    // Relative paths inside a file start from the directory of a symlink to it, not of its target.
    const auto is_new = [&](const fs::path& path) {
      const fs::path absolute = fs::absolute(path);
      return seen_paths
          .insert(fs::is_directory(path)
                      ? fs::canonical(path)
                      : fs::weakly_canonical(absolute.parent_path()) / path.filename())
          .second;
    };
    for (const fs::path& path : paths) {
      const std::vector<fs::path> found =
          fs::is_directory(path) ? find_files(path, observer) : std::vector{path};
      std::ranges::copy_if(found, std::back_inserter(files), is_new);
      if (found.empty() && is_new(path)) other_directories.push_back(path);
    }
  }

  std::string name;
  std::vector<fs::path> files;
  std::vector<fs::path> other_directories;
};

void check_options_apply(const InputPaths& inputs, const DatasetOptions& options) {
  if (inputs.files.empty() && (!options.subjects.empty() || !options.tiers.empty())) {
    throw Error(
        ErrorCode::kInvalidArgument,
        fmt::format("{} has no annotation file, so no subjects or tiers to select", inputs.name),
        options.subjects.empty() ? "tiers" : "subjects");
  }
  if (!options.split_lists.empty() &&
      (!inputs.files.empty() || inputs.other_directories.size() > 1)) {
    throw Error(
        ErrorCode::kInvalidArgument,
        fmt::format("split lists require the directory of a published dataset, which {} is not",
                    inputs.name),
        "split_lists");
  }
}

/// Replaces names that several videos share, as those of two directories may, with their paths.
void make_names_unique(std::vector<Annotation>& annotations) {
  std::map<std::string, std::set<std::string_view>> paths_by_name;
  for (const Annotation& annotation : annotations)
    paths_by_name[annotation.clip.name].insert(annotation.clip.path.native());
  for (Annotation& annotation : annotations) {
    Clip& clip = annotation.clip;
    if (paths_by_name[clip.name].size() > 1) clip.name = clip.path.string();
  }
}

/// Appends an annotation for each label of each clip. With `uses_canonical_paths`, the videos are
/// identified as annotation files identify them.
void append_directory_clips(std::vector<Clip> clips, bool uses_canonical_paths,
                            std::vector<Annotation>& annotations) {
  for (Clip& clip : clips) {
    if (uses_canonical_paths)
      clip.path = fs::canonical(clip.path.parent_path()) / clip.path.filename();
    for (const std::string& label : std::exchange(clip.labels, {}))
      annotations.emplace_back(Annotation{clip}).clip.labels = {label};
  }
}

Dataset load_dataset_from_paths(std::span<const fs::path> paths, const DatasetOptions& options,
                                Observer& observer) {
  const InputPaths inputs(paths, find_annotation_files, observer);
  check_options_apply(inputs, options);
  ErrorList errors(inputs.name);
  std::map<fs::path, MediaLink> media_links;
  const DatasetReadContext context{options, errors, observer, media_links};
  auto [annotations, file_description] = load_label_files(inputs.files, context);
  std::vector<std::string> descriptions;
  if (!inputs.files.empty()) descriptions.push_back(file_description);

  Dataset data;
  AnnotatedRangeSpec annotated_range = options.annotated_ranges;
  const bool is_only_input = inputs.files.empty() && inputs.other_directories.size() == 1;
  for (const fs::path& directory : inputs.other_directories) {
    Dataset part = load_class_directories(directory, options, observer);
    if (is_only_input && annotated_range.rule == AnnotatedRangeSpec::Rule::kAutomatic)
      annotated_range = infer_annotated_range(part);
    if (is_only_input) data.published = std::move(part.published);
    descriptions.push_back(part.description);
    append_directory_clips(std::move(part.clips), !is_only_input, annotations);
  }
  data.description = fmt::format("{}", fmt::join(descriptions, " and "));
  make_names_unique(annotations);
  const std::map<fs::path, std::string> sessions = map_videos_to_sessions(annotations);
  data.clips = convert_annotations_to_clips(std::move(annotations), context);
  if (options.group_by.empty()) check_group_case_conflicts(data.clips, errors);
  errors.throw_if_any();
  if (data.clips.empty())
    throw_error(ErrorCode::kInvalidDataset, "{} has no rows or annotations to read", inputs.name);

  sort_clips(data.clips);
  data.grouping = assign_groups(data.clips, options.group_by, sessions);
  if (!options.group_by.empty()) check_group_case_conflicts(data.clips, errors);
  errors.throw_if_any();
  find_recordings(data, annotated_range, observer);
  sort_clips(data.clips);
  data.classes = collect_classes(data.clips);
  const bool has_one_split = data.published && data.published->splits_apply &&
                             get_published_dataset(data.published->protocol).split_count == 1;
  if (!options.split && !has_one_split) return data;
  return apply_published_split(std::move(data), options.split.value_or(1), observer);
}

/// A scan that found nothing has no rows, but its recording must not vanish from the totals.
void append_empty_files(std::span<const fs::path> files, std::vector<Annotation>& annotations) {
  std::set<fs::path> empty_files(files.begin(), files.end());
  for (const Annotation& annotation : annotations) empty_files.erase(annotation.clip.source_file);
  for (const fs::path& file : empty_files) {
    Clip& clip = annotations.emplace_back().clip;
    clip.path = fs::absolute(file);
    clip.name = clip.source_file = file;
    clip.labels = {std::string(kBackground)};
    clip.interval = ClipInterval();
  }
}

EventSet load_events_from_paths(std::span<const fs::path> paths, DatasetOptions options,
                                Observer& observer) {
  const InputPaths inputs(paths, find_event_files, observer);
  if (!inputs.other_directories.empty()) {
    throw_error(ErrorCode::kInvalidDataset, "{} has no annotation file or output of a scan",
                inputs.other_directories.front().string());
  }
  options.keep_missing = true;
  ErrorList errors(inputs.name);
  std::map<fs::path, MediaLink> media_links;
  const DatasetReadContext context{options, errors, observer, media_links, true};
  std::vector<Annotation> annotations = read_label_files(inputs.files, context).annotations;
  append_empty_files(inputs.files, annotations);
  make_names_unique(annotations);
  return convert_annotations_to_events(std::move(annotations), context);
}

template <class Function>
auto translate_filesystem_errors(Function function) {
  try {
    return function();
  } catch (const fs::filesystem_error& error) {
    throw_error(ErrorCode::kIo, "{}: {}", error.path1().string(), error.code().message());
  }
}

}  // namespace

bool has_annotation_files(const fs::path& directory) {
  try {
    return !find_annotation_files(directory, Observer::get_null_observer()).empty();
  } catch (const Error&) {
    return true;  // Only an annotation file causes an error, which `load_dataset` reports.
  }
}

bool is_dataset_path(const fs::path& path) {
  if (fs::is_directory(path)) return has_clips(path) || has_annotation_files(path);
  constexpr std::string_view kExtensions[] = {".boris", ".csv", ".eaf", ".jsonl",
                                              ".tsv",   ".txt", ".xlsx"};
  return std::ranges::count(kExtensions, get_lowercase_extension(path)) > 0;
}

Dataset load_dataset(std::span<const fs::path> paths, const DatasetOptions& options,
                     Observer& observer) {
  return translate_filesystem_errors(
      [&] { return load_dataset_from_paths(paths, options, observer); });
}

Dataset load_dataset(const fs::path& path, const DatasetOptions& options, Observer& observer) {
  return load_dataset(std::span(&path, 1), options, observer);
}

EventSet load_events(std::span<const fs::path> paths, const DatasetOptions& options,
                     Observer& observer) {
  return translate_filesystem_errors(
      [&] { return load_events_from_paths(paths, options, observer); });
}

}  // namespace kinema
