#include "formats/split_list_directories.h"

#include <algorithm>
#include <set>

#include "core/throw_error.h"
#include "dataset/text.h"
#include "formats/file_kind.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

/// Enough for `splits/UCF101TrainTestSplits-RecognitionTask/ucfTrainTestlist`.
constexpr int kMaxSearchDepth = 2;

bool has_split_list_name(const fs::path& directory) {
  const std::string name = fold_case(directory.filename().string());
  return name.find("split") != std::string::npos || name.ends_with("list") ||
         name.ends_with("lists") || name == "clipsets";
}

bool has_published_name(const SplitListDirectory& directory) {
  const fs::path name = directory.path.filename();
  return name == "ucfTrainTestlist" || name == "testTrainMulti_7030_splits" || name == "ClipSets";
}

class SplitListSearch {
 public:
  /// Returns the subdirectories of `directory`. An unreadable directory is treated as empty.
  std::vector<fs::path> add_directory(const fs::path& directory, bool is_external) {
    SplitListDirectory candidate{directory, {}, is_external};
    std::vector<fs::path> subdirectories;
    std::error_code ignored_error;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored_error)) {
      if (entry.is_directory(ignored_error)) {
        if (!is_system_file(entry.path())) subdirectories.push_back(entry.path());
      } else if (get_lowercase_extension(entry.path()) == ".txt") {
        candidate.files.push_back(entry.path());
      }
    }
    std::ranges::sort(candidate.files);
    std::ranges::sort(subdirectories);
    if (!candidate.files.empty()) candidates.push_back(std::move(candidate));
    return subdirectories;
  }

  void add_tree(const fs::path& directory, bool is_external,
                int remaining_depth = kMaxSearchDepth) {
    for (const fs::path& subdirectory : add_directory(directory, is_external)) {
      if (remaining_depth > 0) add_tree(subdirectory, is_external, remaining_depth - 1);
    }
  }

  void add_search_root(const fs::path& directory, bool is_external) {
    for (const fs::path& subdirectory : add_directory(directory, is_external)) {
      if (has_split_list_name(subdirectory)) add_tree(subdirectory, is_external);
    }
  }

  std::vector<SplitListDirectory> candidates;
};

}  // namespace

std::vector<SplitListDirectory> find_split_list_directories(const fs::path& root,
                                                            const std::vector<Clip>& clips,
                                                            const fs::path& explicit_directory) {
  SplitListSearch search;
  if (!explicit_directory.empty()) {
    if (!fs::is_directory(explicit_directory))
      throw Error(ErrorCode::kInvalidArgument,
                  fmt::format("{}: is not a directory of split lists", explicit_directory.string()),
                  "split_lists");
    search.add_tree(explicit_directory, false);
    return search.candidates;
  }
  std::set<fs::path> search_roots;
  for (const Clip& clip : clips) {
    fs::path directory = fs::path(clip.name).parent_path();
    while (!directory.empty() && search_roots.insert(directory).second)
      directory = directory.parent_path();
  }
  search.add_search_root(root, false);
  for (const fs::path& search_root : search_roots)
    search.add_search_root(root / search_root, false);
  // `root` may be a symlink, with the lists in the parent of either the link or its target.
  const fs::path lexical_parent = (fs::absolute(root) / "..").lexically_normal();
  for (const fs::path& parent : {lexical_parent, fs::canonical(root).parent_path()}) {
    search.add_search_root(parent, true);
  }
  std::ranges::stable_sort(search.candidates, {}, [](const SplitListDirectory& directory) {
    return std::pair(directory.is_external, !has_published_name(directory));
  });
  return search.candidates;
}

}  // namespace kinema
