#include "fuzz/labels.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "dataset/folds.h"
#include "fuzz/target.h"

namespace kinema::fuzz {
namespace {

DatasetOptions decode_dataset_options(char bits) {
  DatasetOptions options;
  options.keep_missing = (bits & 1) != 0;
  if ((bits & 2) != 0) options.subjects = {(bits & 4) != 0 ? "all" : "rat"};
  if ((bits & 6) == 4) options.tiers = {"detail"};
  options.tier_labels = (bits & 8) != 0;
  constexpr std::string_view kAnnotatedRanges[] = {"", "none", "whole", "0-4,6-"};
  if (const int range_index = (bits >> 4) & 3)
    options.annotated_ranges = AnnotatedRangeSpec::parse(kAnnotatedRanges[range_index]);
  return options;
}

/// The loader opens the videos of a BORIS export for their durations, so paths must stay inside the
/// fuzzer's temporary directory.
bool has_only_local_paths(std::string_view table) {
  const auto is_escaping_separator = [](unsigned char before, char next) {
    return (next == '/' || next == '\\') && std::isalnum(before) == 0;
  };
  // A JSON escape could also spell a separator.
  return table.find("\\u") == std::string_view::npos &&
         std::ranges::adjacent_find(table, is_escaping_separator) == table.end();
}

std::filesystem::path write_fixture_videos() {
  std::string video = "YUV4MPEG2 W2 H2 F1:1 Cmono\n";
  for (int second = 0; second < 10; ++second) video += "FRAME\ngrey";
  for (const char* name : {"labels/a.y4m", "labels/b.y4m", "labels/day/c.y4m"})
    write_temp_file(name, video);
  return "labels";
}

void check_interval(const Clip& clip) {
  if (!clip.interval) return;
  const auto [start, end, clamp] = *clip.interval;
  check_invariant(std::isfinite(start) && start >= 0 && start <= end,
                  "0 <= interval.start <= interval.end");
  check_invariant(std::isfinite(end) || clamp, "only an open end is infinite");
}

void check_folds(const Dataset& data) {
  for (const Fold& fold :
       plan_folds(prepare_for_protocol(data, {}, Observer::get_null_observer()), {}, 0).folds) {
    check_invariant(std::ranges::find_first_of(fold.train, fold.test) == fold.train.end(),
                    "fold.train and fold.test are disjoint");
  }
}

}  // namespace

void load_labels(const std::filesystem::path& path, const DatasetOptions& options) {
  const Dataset data = load_dataset(path, options);
  check_invariant(!data.clips.empty(), "a data set has clips");
  for (const Clip& clip : data.clips) {
    check_invariant(!clip.labels.empty() && std::ranges::is_sorted(clip.labels),
                    "labels are sorted");
    check_invariant(std::ranges::includes(data.classes, clip.labels), "every label is a class");
    check_invariant(!clip.labels.front().empty(), "labels are not empty");
    check_interval(clip);
  }
  for (const Clip& recording : data.recordings) {
    check_invariant(recording.interval.has_value(), "a recording has an interval");
    check_interval(recording);
  }
  training_part(data);
  if (data.published) check_folds(data);
}

void load_label_file(std::string_view name, std::string_view input) {
  static const std::filesystem::path directory = write_fixture_videos();
  if (input.empty() || (!name.ends_with(".eaf") && !has_only_local_paths(input))) return;
  const std::filesystem::path file = write_temp_file(directory / name, input.substr(1));
  const DatasetOptions options = decode_dataset_options(input.front());
  for (const Clip& event : load_events(std::span(&file, 1), options).events) check_interval(event);
  load_labels(file, options);
}

}  // namespace kinema::fuzz
