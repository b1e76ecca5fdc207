#pragma once

#include <fmt/format.h>

#include <initializer_list>
#include <string>
#include <vector>

#include "core/testing.h"
#include "kinema/dataset.h"

namespace kinema {

/// A temporary directory of empty files; the loader does not read video content.
class TestDatasetDirectory : public TemporaryDirectory {
 public:
  TestDatasetDirectory(std::initializer_list<const char*> files) {
    for (const char* file : files) write_file(file, "");
  }

  Dataset load(const DatasetOptions& options = {}) {
    return load_dataset(path(), options, observer);
  }
  Dataset load_manifest(std::string_view text, const DatasetOptions& options = {}) {
    return load_dataset(write_file("clips.csv", text), options, observer);
  }

  WarningRecorder observer;
};

/// Matches a call that throws an `Error` with `parameter`, whose message has all `substrings`.
template <class... Substrings>
auto throws_parameter_error(const char* parameter, const Substrings&... substrings) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::parameter, parameter),
                     testing::Property(&Error::what, testing::HasSubstr(substrings))...));
}

/// Formats each clip as "day1.mp4 3-5.5 groom rear".
inline std::vector<std::string> format_clips(const std::vector<Clip>& clips) {
  std::vector<std::string> lines;
  for (const Clip& clip : clips) {
    lines.push_back(fmt::format("{} {}-{}", clip.name, clip.interval->start, clip.interval->end));
    for (const std::string& label : clip.labels) lines.back() += ' ' + label;
  }
  return lines;
}

template <class Value>
std::vector<Value> collect_clip_field(const Dataset& data, Value Clip::*member) {
  std::vector<Value> values;
  values.reserve(data.clips.size());
  for (const Clip& clip : data.clips) values.push_back(clip.*member);
  return values;
}

}  // namespace kinema
