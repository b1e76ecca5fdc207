#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "kinema/observer.h"

namespace kinema {

struct DemoOptions {
  std::uint64_t seed = 0;
  /// Each actor performs every action once.
  int train_actor_count = 6;
  int test_actor_count = 3;
};

struct DemoClip {
  std::filesystem::path path;
  std::string label;
  /// The actor's name, such as "figure03". No actor is in both splits.
  std::string actor;
};

struct DemoSplit {
  /// A CSV file with the columns `path`, `label` and `group`.
  std::filesystem::path manifest;
  std::vector<DemoClip> clips;
};

struct DemoClips {
  DemoSplit train;
  DemoSplit test;
};

/// Renders articulated actors that walk, run, wave and so on, to `train/CLASS` and `test/CLASS` in
/// `directory`, and writes `train.csv` and `test.csv`. `directory` must be new or empty, so that no
/// file is overwritten.
DemoClips write_demo_clips(const std::filesystem::path& directory, const DemoOptions& options = {},
                           Observer& observer = Observer::get_null_observer());

/// Renders one actor performing `action`, viewed from 0 to 81 degrees in steps of 9, into a new or
/// empty `directory`. As with real cameras, the views are not synchronised.
std::vector<std::filesystem::path> write_demo_views(
    const std::filesystem::path& directory, std::string_view action, std::uint64_t seed = 0,
    Observer& observer = Observer::get_null_observer());

}  // namespace kinema
