#include "formats/media.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "dataset/text.h"
#include "formats/file_kind.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

std::string normalize_slashes(std::string name) {
  std::ranges::replace(name, '\\', '/');
  return name;
}

/// Removes the components that differ between computers: the drive and the home directory.
std::string strip_machine_prefix(std::string_view path) {
  std::vector<std::string_view> components = split_string(path, '/');
  std::erase_if(components, [](std::string_view name) {
    return name.empty() || name == "." || name == ".." || name.ends_with(':');
  });
  if (components.size() > 2 && (components[0] == "home" || components[0] == "Users"))
    components.erase(components.begin(), components.begin() + 2);
  return fold_case(fmt::format("/{}", fmt::join(components, "/")));
}

}  // namespace

std::optional<fs::path> find_file(const fs::path& directory, const std::string& name) {
  // The list and the file system may use different Unicode normalization forms.
  for (const std::string& candidate : {name, normalize_nfc(name), normalize_nfd(name)}) {
    fs::path path = directory / candidate;
    if (!path.has_filename()) path = path.parent_path();
    std::error_code ignored_error;
    if (fs::exists(path, ignored_error)) return fs::canonical(path.parent_path()) / path.filename();
  }
  return std::nullopt;
}

std::optional<fs::path> find_sibling_video(const fs::path& file) {
  std::vector<fs::path> videos;
  for (const fs::path& sibling :
       fs::directory_iterator(fs::canonical(fs::absolute(file).parent_path()))) {
    if (sibling.stem() == file.stem() && detect_file_kind(sibling) == FileKind::kVideo)
      videos.push_back(sibling);
  }
  return videos.size() == 1 ? std::optional(videos.front()) : std::nullopt;
}

Clip make_placeholder_clip(const fs::path& file) {
  Clip clip;
  clip.path = fs::weakly_canonical(fs::absolute(file));
  clip.name = file.filename().string();
  clip.source_file = file;
  return clip;
}

MediaFinder::MediaFinder(const fs::path& file, const DatasetReadContext& context)
    : file_(file), directory_(fs::canonical(fs::absolute(file).parent_path())), context_(context) {}

Clip MediaFinder::resolve_video(const std::vector<std::string>& candidate_paths, std::size_t line) {
  const std::string declared_path = normalize_slashes(candidate_paths.front());
  const auto [entry, is_new] = resolved_paths_.try_emplace(declared_path);
  fs::path& path = entry->second;
  if (is_new) {
    const std::optional<fs::path> found = search_candidates(candidate_paths);
    path = found.value_or((directory_ / declared_path).lexically_normal());
    if (!found && !context_.options.keep_missing) {
      context_.errors.add(line,
                          "the video '{}' was not found at that path or in this file's directory",
                          declared_path);
    } else {
      const std::string origin = normalize_slashes(candidate_paths.back());
      check_single_origin(path, {origin, file_, find_file(directory_, origin) == path}, line);
    }
  }
  Clip clip;
  clip.path = path;
  clip.name = path.lexically_proximate(directory_).generic_string();
  clip.source_file = file_;
  clip.source_line = line;
  return clip;
}

/// Cameras reuse the same file names on every memory card, so two links may resolve to one video.
void MediaFinder::check_single_origin(const fs::path& video, const MediaLink& link,
                                      std::size_t line) const {
  MediaLink& other = context_.media_links.try_emplace(video, link).first->second;
  // An exact link says nothing about the origin of a moved video, so a moved one replaces it.
  if (other.is_exact) other = link;
  const std::string origin = strip_machine_prefix(link.declared_path);
  const std::string other_origin = strip_machine_prefix(other.declared_path);
  if (link.is_exact || origin.ends_with(other_origin) || other_origin.ends_with(origin)) {
    if (!link.is_exact && origin.size() > other_origin.size()) other = link;
    return;
  }
  context_.errors.add(
      line,
      "'{}' of {} and '{}' both resolve to {}; if they are two videos, keep them in "
      "directories with their original names, and otherwise link both by one path",
      other.declared_path, other.file.string(), link.declared_path, video.string());
}

std::optional<fs::path> MediaFinder::search_candidates(
    std::vector<std::string> candidate_paths) const {
  for (std::string& candidate : candidate_paths) {
    candidate = normalize_slashes(candidate);
    if (candidate.empty()) continue;
    if (auto path = find_file(directory_, candidate)) return path;
  }
  for (const std::string& candidate : candidate_paths) {
    for (std::size_t slash_index = candidate.find('/');
         slash_index < candidate.size() - 1 && slash_index != std::string::npos;
         slash_index = candidate.find('/', slash_index + 1)) {
      if (candidate[slash_index + 1] == '/') continue;
      if (auto path = find_file(directory_, candidate.substr(slash_index + 1))) return path;
    }
  }
  return std::nullopt;
}

}  // namespace kinema
