#include "kinema/video_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/throw_error.h"
#include "dataset/text.h"
#include "formats/class_directories.h"
#include "formats/file_kind.h"
#include "formats/media.h"
#include "formats/table.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

bool is_video_directory(const fs::path& directory) {
  const std::vector<fs::path> videos = find_clip_paths(directory);
  if (videos.empty() || videos.front() == directory) return false;
  if (has_clips(directory)) return true;
  // Videos beside numbered images: a few images are thumbnails, and many are frames.
  const auto image_count = std::ranges::count_if(
      fs::directory_iterator(directory), [](const fs::directory_entry& entry) {
        return detect_file_kind(entry.path()) == FileKind::kImage;
      });
  return image_count <= 2 * std::ssize(videos);
}

std::vector<ListedVideo> read_manifest_videos(const fs::path& file) {
  ErrorList errors(file);
  const std::optional<Table> table = find_table(read_text(file), {"path"}, errors);
  if (!table) {
    throw_error(ErrorCode::kInvalidDataset, "{}: found no header row with the column 'path'",
                file.string());
  }
  const fs::path directory = fs::absolute(file).parent_path();
  const std::size_t path_column = *table->find_column("path");
  const std::optional<std::size_t> subject_column = table->find_column("subject");
  std::vector<ListedVideo> videos;
  for (const Table::Row& row : table->rows) {
    std::string name = row.cells[path_column];
    if (name.empty()) errors.add(row.line, "the path is empty");
    std::ranges::replace(name, '\\', '/');
    videos.push_back({find_file(directory, name).value_or(directory / name),
                      subject_column ? normalize_nfc(row.cells[*subject_column]) : ""});
  }
  if (videos.empty()) errors.add(0, "lists no video");
  errors.throw_if_any();
  return videos;
}

std::vector<ListedVideo> expand_path(const fs::path& path) {
  if (!is_video_list(path)) return {{path}};
  if (!fs::is_directory(path)) return read_manifest_videos(path);
  std::vector<ListedVideo> videos;
  for (const fs::path& video : find_clip_paths(path)) videos.push_back({video});
  return videos;
}

}  // namespace

bool is_video_list(const fs::path& path) {
  if (std::error_code ignored_error; fs::is_directory(path, ignored_error))
    return is_video_directory(path);
  const std::string extension = get_lowercase_extension(path);
  return extension == ".csv" || extension == ".tsv" || extension == ".txt";
}

std::vector<ListedVideo> list_videos(std::span<const fs::path> paths, Observer& observer) {
  std::vector<ListedVideo> videos;
  std::vector<std::set<std::string>> subjects;
  std::map<fs::path, std::size_t> index_by_path;
  for (const fs::path& path : paths) {
    for (const ListedVideo& video : expand_path(path)) {
      const auto [entry, is_new] = index_by_path.try_emplace(
          find_file(fs::current_path(), video.path).value_or(video.path), videos.size());
      if (is_new) {
        videos.push_back({video.path});
        subjects.emplace_back();
      }
      if (!video.subject.empty()) subjects[entry->second].insert(video.subject);
    }
  }
  for (std::size_t index = 0; index < videos.size(); ++index) {
    if (subjects[index].size() == 1) videos[index].subject = *subjects[index].begin();
    if (subjects[index].size() <= 1) continue;
    observer.warn(fmt::format(
        "{} is listed with the subjects {}, which a scan cannot distinguish; its subject is empty",
        videos[index].path.string(),
        format_quoted_list({subjects[index].begin(), subjects[index].end()})));
  }
  return videos;
}

}  // namespace kinema
