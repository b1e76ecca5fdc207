#include "formats/annotation_search.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/throw_error.h"
#include "dataset/text.h"
#include "formats/boris_table.h"
#include "formats/file_kind.h"
#include "formats/manifest.h"
#include "formats/media.h"
#include "formats/scan_marks.h"
#include "store/provenance.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

enum class FileRole {
  kUnrelated,
  kAnnotations,
  /// A manifest without times whose labels are the names of its videos' directories.
  kClassListing,
  kUnreviewedScan,
  /// A table of scan events that may or may not have been reviewed.
  kAmbiguousScan,
  /// A table in no layout that is read.
  kUnreadTable,
};

bool is_class_listing(const fs::path& file, const Table& table) {
  const std::optional<std::size_t> path_column = table.find_column("path");
  const std::optional<std::size_t> label_column = table.find_column("label");
  if (!path_column || !label_column || table.find_column("start")) return false;
  std::ptrdiff_t mismatch_count = 0;
  for (const Table::Row& row : table.rows) {
    std::string path = "/" + file.parent_path().filename().string() + "/" + row.cells[*path_column];
    std::ranges::replace(path, '\\', '/');
    mismatch_count +=
        fold_case(path).find("/" + fold_case(row.cells[*label_column]) + "/") == std::string::npos;
    if (mismatch_count > 0 && &row != &table.rows.back()) return false;
  }
  // The last row of a long file is cut off, since only a prefix is read.
  return mismatch_count == 0 || fs::file_size(file) > kPrefixBytes;
}

FileRole classify_table(const fs::path& file, const std::string& prefix, Provenance provenance) {
  ErrorList ignored_errors(file);
  if (BorisTable::try_parse(prefix, ignored_errors)) return FileRole::kAnnotations;
  const std::optional<Table> table = find_manifest_table(prefix, ignored_errors);
  const bool is_unmodified = provenance == Provenance::kUnmodifiedOutput;
  if (!table) return is_unmodified ? FileRole::kUnrelated : FileRole::kUnreadTable;
  if (table->find_column("total_time")) return FileRole::kUnrelated;  // A summary of events.
  const bool has_scores = table->find_column("score") && table->find_column("start");
  // Without a video, it is a scan's table of uncertain segments or of live events.
  if (has_scores && !table->find_column("path") && !find_sibling_video(file))
    return FileRole::kUnreadTable;
  if (is_unmodified) return FileRole::kUnreviewedScan;
  if (has_scores && provenance == Provenance::kUnknown) return FileRole::kAmbiguousScan;
  return is_class_listing(file, *table) ? FileRole::kClassListing : FileRole::kAnnotations;
}

FileRole classify_file(const fs::path& file) {
  const std::string extension = get_lowercase_extension(file);
  if (is_workbook(file) || is_compressed_boris_project(file)) return FileRole::kUnreadTable;
  const bool is_table = extension == ".csv" || extension == ".tsv";
  if (!is_table && extension != ".eaf" && extension != ".boris" && extension != ".jsonl")
    return FileRole::kUnrelated;
  // Reads only a prefix and accepts any encoding, because the file may have any content and size.
  const std::string prefix = read_ascii_prefix(file);
  if (extension == ".jsonl")
    return prefix.starts_with(R"({"start":)") ? FileRole::kUnreviewedScan : FileRole::kUnrelated;
  const Provenance provenance = get_provenance(file);
  if (is_table) return classify_table(file, prefix, provenance);
  const bool is_marked = prefix.starts_with(kUneditedScanProjectPrefix) ||
                         prefix.find(kUneditedScanComment) != std::string::npos;
  const bool is_unreviewed =
      provenance == Provenance::kUnknown ? is_marked : provenance == Provenance::kUnmodifiedOutput;
  return is_unreviewed ? FileRole::kUnreviewedScan : FileRole::kAnnotations;
}

class DirectoryContents {
 public:
  explicit DirectoryContents(const fs::path& root) { add_directory(root, {}); }

  std::vector<fs::path> list_files(std::initializer_list<FileRole> roles) const {
    std::vector<fs::path> files;
    for (const auto& [file, role] : roles_) {
      if (std::ranges::count(roles, role) > 0) files.push_back(file);
    }
    return files;
  }

  void warn_about_files(FileRole role, const std::string& message, Observer& observer) const {
    const std::vector<fs::path> files = list_files({role});
    if (!files.empty()) observer.warn(message + format_quoted_list({files.begin(), files.end()}));
  }

  /// Subdirectories are classes unless annotations lie outside those with videos, or in at least
  /// half of them.
  bool has_class_directories() const {
    return std::ranges::includes(video_directories_, annotated_directories_) &&
           2 * annotated_directories_.size() < std::max<std::size_t>(video_directories_.size(), 1);
  }

 private:
  /// `top_directory` is the root's subdirectory that contains `directory`; empty for the root.
  void add_directory(const fs::path& directory, const fs::path& top_directory) {
    if (!visited_directories_.insert(fs::canonical(directory)).second) return;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
      const fs::path& path = entry.path();
      std::error_code ignored_error;
      if (is_system_file(path)) continue;
      if (entry.is_directory(ignored_error)) {
        add_directory(path, top_directory.empty() ? path : top_directory);
      } else if (detect_file_kind(path) != FileKind::kOther) {
        if (!top_directory.empty()) video_directories_.insert(top_directory);
      } else if (entry.is_regular_file(ignored_error)) {
        const FileRole role = roles_[path] = classify_file(path);
        if (role == FileRole::kAnnotations || role == FileRole::kAmbiguousScan)
          annotated_directories_.insert(top_directory);
      }
    }
  }

  std::map<fs::path, FileRole> roles_;
  std::set<fs::path> visited_directories_;
  std::set<fs::path> video_directories_;
  std::set<fs::path> annotated_directories_;
};

constexpr char kUnreadTablesWarning[] =
    "these files are not in a layout or format of annotations, and are not read: ";

}  // namespace

std::vector<fs::path> find_annotation_files(const fs::path& directory, Observer& observer) {
  const DirectoryContents contents(directory);
  contents.warn_about_files(
      FileRole::kUnreviewedScan,
      "these files are unreviewed outputs of a scan, and are left out: ", observer);
  contents.warn_about_files(FileRole::kUnreadTable, kUnreadTablesWarning, observer);
  if (contents.has_class_directories()) {
    for (const FileRole role : {FileRole::kAnnotations, FileRole::kAmbiguousScan}) {
      contents.warn_about_files(role,
                                "most subdirectories have no annotation file and are read as "
                                "classes, so these files are not read: ",
                                observer);
    }
    return {};
  }
  for (const fs::path& file : contents.list_files({FileRole::kAmbiguousScan})) {
    throw_error(
        ErrorCode::kInvalidDataset,
        "{} has a score column, as the output of a scan has; if it was reviewed, delete that "
        "column or name the file itself, and otherwise move it out of the directory",
        file.string());
  }
  return contents.list_files({FileRole::kAnnotations, FileRole::kClassListing});
}

std::vector<fs::path> find_event_files(const fs::path& directory, Observer& observer) {
  const DirectoryContents contents(directory);
  contents.warn_about_files(FileRole::kUnreadTable, kUnreadTablesWarning, observer);
  return contents.list_files(
      {FileRole::kAnnotations, FileRole::kUnreviewedScan, FileRole::kAmbiguousScan});
}

}  // namespace kinema
