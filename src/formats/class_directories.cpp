#include "formats/class_directories.h"

#include <algorithm>
#include <set>

#include "core/throw_error.h"
#include "dataset/splits.h"
#include "dataset/text.h"
#include "formats/file_kind.h"
#include "video/image_names.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

/// The entries of one directory. Each list is sorted.
struct DirectoryListing {
  std::vector<fs::path> directories;
  std::vector<fs::path> videos;
  std::vector<fs::path> images;
};

DirectoryListing list_directory(const fs::path& directory) {
  DirectoryListing listing;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    const fs::path& path = entry.path();
    if (is_system_file(path)) continue;
    // A broken symlink with a video name is listed as a video, so that it is reported later.
    std::error_code ignored_error;
    if (entry.is_directory(ignored_error)) {
      listing.directories.push_back(path);
    } else if (const FileKind kind = detect_file_kind(path); kind != FileKind::kOther) {
      (kind == FileKind::kImage ? listing.images : listing.videos).push_back(path);
    }
  }
  for (auto* paths : {&listing.directories, &listing.videos, &listing.images})
    std::ranges::sort(*paths);
  return listing;
}

bool has_frames(const DirectoryListing& listing) {
  return std::ranges::count_if(listing.images, is_numbered_image) >= 2;
}

/// Images in the same directory as a video are its thumbnails or frames, not a separate clip.
bool is_image_sequence(const DirectoryListing& listing) {
  return listing.videos.empty() && has_frames(listing);
}

bool are_split_directories(const std::vector<fs::path>& directories) {
  const auto has_split_name = [](const fs::path& directory) {
    return parse_split(directory.filename().string()).has_value();
  };
  const auto has_subdirectories = [](const fs::path& directory) {
    return !list_directory(directory).directories.empty();
  };
  return std::ranges::count_if(directories, [&](const fs::path& directory) {
           return has_split_name(directory) && has_subdirectories(directory);
         }) >= std::clamp<std::ptrdiff_t>(std::ssize(directories), 1, 2);
}

class DirectoryWalker {
 public:
  DirectoryWalker(fs::path root, Observer& observer)
      : root_(std::move(root)), observer_(observer) {}

  std::vector<Clip> walk() && {
    const DirectoryListing root_listing = list_directory(root_);
    ancestor_directories_.insert(fs::canonical(root_));
    if (are_split_directories(root_listing.directories)) {
      add_unlabelled_videos(root_listing.videos);
      for (const fs::path& directory : root_listing.directories) add_split(directory);
    } else {
      add_classes(root_listing, Split::kNone);
    }
    if (!empty_class_directories_.empty()) {
      observer_.warn("these directories contain no video or numbered images and are skipped: " +
                     format_quoted_list(empty_class_directories_));
    }
    return std::move(clips_);
  }

  std::vector<Clip> walk_unlabelled() && {
    add_clips_recursively(root_, {});
    return std::move(clips_);
  }

 private:
  std::string get_relative_name(const fs::path& path) const {
    return path.lexically_relative(root_).generic_string();
  }

  void add_clip(const fs::path& path, Clip clip) {
    clip.path = path;
    clip.name = get_relative_name(path);
    clips_.push_back(std::move(clip));
  }

  void add_unlabelled_videos(const std::vector<fs::path>& videos) {
    for (const fs::path& video : videos) add_clip(video, {});
  }

  void add_split(const fs::path& directory) {
    if (const std::optional<Split> split = parse_split(directory.filename().string())) {
      add_classes(list_directory(directory), *split);
    } else {
      add_clips_recursively(directory, {});
    }
  }

  void add_classes(const DirectoryListing& listing, Split split) {
    add_unlabelled_videos(listing.videos);
    for (const fs::path& directory : listing.directories) {
      Clip prototype;
      prototype.labels = {normalize_nfc(trim_whitespace(directory.filename().string()))};
      prototype.split = split;
      const std::size_t previous_clip_count = clips_.size();
      add_clips_recursively(directory, prototype);
      if (clips_.size() == previous_clip_count) {
        empty_class_directories_.push_back(get_relative_name(directory));
      } else if (prototype.labels.front().empty() || !is_utf8(prototype.labels.front())) {
        throw_error(ErrorCode::kInvalidDataset,
                    "'{}': the name of a class directory must be UTF-8 text", directory.string());
      }
    }
  }

  void add_clips_recursively(const fs::path& directory, const Clip& prototype) {
    const auto [ancestor, is_new] = ancestor_directories_.insert(fs::canonical(directory));
    if (!is_new) return;  // A symlink cycle.
    const DirectoryListing listing = list_directory(directory);
    if (is_image_sequence(listing)) add_clip(directory, prototype);
    for (const fs::path& video : listing.videos) add_clip(video, prototype);
    for (const fs::path& subdirectory : listing.directories)
      add_clips_recursively(subdirectory, prototype);
    ancestor_directories_.erase(ancestor);
  }

  fs::path root_;
  Observer& observer_;
  std::set<fs::path> ancestor_directories_;
  std::vector<Clip> clips_;
  std::vector<std::string> empty_class_directories_;
};

}  // namespace

std::vector<fs::path> find_clip_paths(const fs::path& root) {
  if (std::error_code ignored_error; !fs::is_directory(root, ignored_error)) {
    throw_error(ErrorCode::kInvalidArgument, "{}: is not a directory", root.string());
  }
  std::vector<fs::path> paths;
  for (const Clip& clip : DirectoryWalker(root, Observer::get_null_observer()).walk_unlabelled()) {
    paths.push_back(clip.path);
  }
  return paths;
}

std::vector<Clip> read_class_directories(const fs::path& root, Observer& observer) {
  return DirectoryWalker(root, observer).walk();
}

bool has_clips(const fs::path& directory) {
  const DirectoryListing listing = list_directory(directory);
  return !listing.directories.empty() || (!listing.videos.empty() && !has_frames(listing));
}

}  // namespace kinema
