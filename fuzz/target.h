#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace kinema::fuzz {

struct Target {
  std::string_view name;
  /// Reads `input` and uses the result. It may throw `Error`, and must fail in no other way.
  void (*read)(std::string_view input);
  /// Valid inputs, used as the seed corpus.
  std::vector<std::string> (*make_seeds)();
};

extern const Target kAnnotations, kArray, kBorisProject, kCache, kManifest, kModel, kRecipe,
    kSplits;
inline constexpr const Target* kTargets[] = {&kAnnotations, &kArray, &kBorisProject, &kCache,
                                             &kManifest,    &kModel, &kRecipe,       &kSplits};

/// Aborts if `condition` is false, that is, if an accepted input violates `invariant`.
void check_invariant(bool condition, std::string_view invariant);

/// The path of `name` in a temporary directory that exists until the program exits.
std::filesystem::path get_temp_path(const std::filesystem::path& name);
/// Writes `bytes` to `name` in that directory.
std::filesystem::path write_temp_file(const std::filesystem::path& name, std::string_view bytes);
std::string read_file_bytes(const std::filesystem::path& file);

}  // namespace kinema::fuzz
