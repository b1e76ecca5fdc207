#include "formats/label_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/throw_error.h"
#include "dataset/text.h"
#include "formats/boris.h"
#include "formats/boris_project.h"
#include "formats/elan.h"
#include "formats/file_kind.h"
#include "formats/manifest.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

void reject_unsupported_formats(const fs::path& file) {
  if (is_compressed_boris_project(file)) {
    throw_error(ErrorCode::kInvalidDataset,
                "{}: is a compressed BORIS project; decompress it with gunzip", file.string());
  }
  if (is_workbook(file)) {
    throw_error(ErrorCode::kInvalidDataset, "{}: is a workbook; save or export it as CSV",
                file.string());
  }
}

}  // namespace

LabelFiles read_label_files(std::span<const fs::path> files, const DatasetReadContext& context) {
  LabelFiles result;
  std::map<std::string, std::size_t> counts;
  std::set<std::string> tiers;
  std::vector<std::string> empty_files;
  const auto read_label_file = [&](const fs::path& file) {
    reject_unsupported_formats(file);
    const std::string extension = get_lowercase_extension(file);
    if (extension == ".eaf") return std::pair("ELAN file", read_elan(file, context, tiers));
    if (extension == ".boris") return std::pair("BORIS project", read_boris_project(file, context));
    const std::string text = read_text(file);
    if (extension == ".jsonl")
      return std::pair("JSON Lines file", read_json_lines(file, text, context));
    if (auto events = read_boris(file, text, context)) return std::pair("BORIS export", *events);
    return std::pair("manifest", read_manifest(file, text, context));
  };
  for (const fs::path& file : files) {
    context.errors.set_current_file(file);
    auto [kind, annotations] = read_label_file(file);
    ++counts[kind];
    if (annotations.empty()) empty_files.push_back(file.string());
    std::ranges::move(annotations, std::back_inserter(result.annotations));
  }
  context.errors.set_current_file({});
  for (const std::string& tier : context.options.tiers) {
    if (tiers.contains(normalize_nfc(tier))) continue;
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("'{}' is not among the ELAN tiers, which are {}", tier,
                            format_quoted_list({tiers.begin(), tiers.end()})),
                "tiers");
  }
  if (!empty_files.empty() && empty_files.size() < files.size()) {
    context.observer.warn("these files have no annotations and are skipped: " +
                          format_quoted_list(empty_files));
  }
  std::vector<std::string> kinds;
  for (const auto& [kind, count] : counts) {
    const char* article = kind.starts_with('E') ? "an" : "a";
    kinds.push_back(count == 1 ? fmt::format("{} {}", article, kind)
                               : fmt::format("{} {}s", count, kind));
  }
  result.description = fmt::format("{}", fmt::join(kinds, " and "));
  return result;
}

std::map<fs::path, std::string> map_videos_to_sessions(const std::vector<Annotation>& annotations) {
  std::map<std::string_view, std::string> name_by_session;
  std::map<fs::path, std::string> names;
  for (const Annotation& annotation : annotations) {
    const Clip& clip = annotation.clip;
    const std::string& session = annotation.session;
    if (session.empty()) continue;
    const auto [entry, is_new] = name_by_session.try_emplace(session);
    if (is_new) entry->second = names.contains(clip.path) ? names[clip.path] : clip.name;
    names.try_emplace(clip.path, entry->second);
  }
  return names;
}

}  // namespace kinema
