#include "formats/elan.h"

#include <algorithm>
#include <map>

#include "dataset/labels.h"
#include "dataset/text.h"
#include "formats/eaf.h"
#include "formats/file_kind.h"
#include "formats/media.h"
#include "formats/scan_marks.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;
using Tiers = std::vector<const EafDocument::Tier*>;

bool is_marker_tier(const EafDocument::Tier& tier) {
  return find_reserved_label(tier.name) == kAnnotatedRangeLabel;
}

bool has_text(const EafDocument::Tier& tier) {
  return std::ranges::any_of(tier.annotations, [](const EafDocument::TierAnnotation& annotation) {
    return !annotation.text.empty();
  });
}

/// Returns the top-level tiers. A dependent tier usually refines its parent's label, but it
/// replaces a parent that has no text and only segments the timeline.
std::set<std::string> find_default_tiers(const EafDocument& eaf) {
  std::set<std::string> names;
  std::set<std::string> textless_tiers;
  for (const EafDocument::Tier& tier : eaf.tiers) {
    if (!tier.parent.empty() && !textless_tiers.contains(tier.parent)) continue;
    if (tier.annotations.empty() || (!has_text(tier) && !tier.parent.empty())) continue;
    names.erase(tier.parent);
    names.insert(tier.name);
    if (!has_text(tier)) textless_tiers.insert(tier.name);
  }
  return names;
}

Tiers select_tiers(const EafDocument& eaf, const fs::path& file,
                   const DatasetReadContext& context) {
  const std::vector<std::string>& requested_tiers = context.options.tiers;
  std::set<std::string> names =
      requested_tiers.empty() ? find_default_tiers(eaf) : std::set<std::string>();
  for (const std::string& name : requested_tiers) names.insert(normalize_nfc(name));
  Tiers selected_tiers;
  std::vector<std::string> unread_tiers;
  for (const EafDocument::Tier& tier : eaf.tiers) {
    if (names.contains(tier.name) || is_marker_tier(tier)) {
      selected_tiers.push_back(&tier);
    } else if (requested_tiers.empty() && has_text(tier)) {
      unread_tiers.push_back(tier.name);
    }
  }
  if (!unread_tiers.empty()) {
    context.observer.warn(
        fmt::format("{}: these dependent tiers are read only if they are selected by name: {}",
                    file.string(), format_quoted_list(unread_tiers)));
  }
  return selected_tiers;
}

/// Tiers with labels in common belong to different subjects or annotators, even without a
/// participant attribute. A label equal to a tier name is ignored: it is an annotation on the wrong
/// tier.
bool are_subject_tiers(const Tiers& tiers) {
  std::set<std::string_view> names;
  for (const EafDocument::Tier* tier : tiers) names.insert(tier->name);
  std::map<std::string_view, const EafDocument::Tier*> tier_by_label;
  for (const EafDocument::Tier* tier : tiers) {
    if (!tier->participant.empty() || is_marker_tier(*tier)) continue;
    for (const EafDocument::TierAnnotation& annotation : tier->annotations) {
      if (annotation.text.empty() || find_reserved_label(annotation.text) ||
          names.contains(annotation.text))
        continue;
      if (tier_by_label.try_emplace(annotation.text, tier).first->second != tier) return true;
    }
  }
  return false;
}

/// If `eaf` links no video, falls back to a video with the same stem as `file`.
std::optional<EafDocument::MediaDescriptor> find_first_video(const EafDocument& eaf,
                                                             const fs::path& file,
                                                             const DatasetReadContext& context) {
  std::vector<EafDocument::MediaDescriptor> videos = eaf.media;
  std::erase_if(videos, [](const EafDocument::MediaDescriptor& descriptor) {
    return descriptor.is_audio || descriptor.candidate_paths.empty() ||
           detect_file_kind(descriptor.candidate_paths.front()) != FileKind::kVideo;
  });
  if (videos.size() > 1) {
    context.observer.warn(fmt::format("{}: of its {} videos, only '{}' is used", file.string(),
                                      videos.size(), videos.front().candidate_paths.front()));
  }
  if (!videos.empty()) return videos.front();
  if (const std::optional<fs::path> sibling = find_sibling_video(file))
    return EafDocument::MediaDescriptor{{sibling->filename().string()}};
  if (context.is_analysis) return EafDocument::MediaDescriptor{};
  context.errors.add(0,
                     "no video is linked; link one in ELAN, or put one with the same name in this "
                     "file's directory");
  return std::nullopt;
}

std::optional<ClipInterval> resolve_annotation_interval(
    const EafDocument::TierAnnotation& annotation, double origin_seconds, ErrorList& errors) {
  if (!annotation.interval) {
    errors.add(annotation.line, "the annotation '{}' has no resolvable time", annotation.text);
  } else if (annotation.interval->end < annotation.interval->start) {
    errors.add(annotation.line, "the annotation '{}' ends before it starts", annotation.text);
  } else if (annotation.interval->start + origin_seconds < 0) {
    errors.add(annotation.line, "the annotation '{}' starts before the video", annotation.text);
  } else {
    return ClipInterval{annotation.interval->start + origin_seconds,
                        annotation.interval->end + origin_seconds};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Annotation> read_elan(const fs::path& file, const DatasetReadContext& context,
                                  std::set<std::string>& tier_names) {
  const EafDocument eaf = read_eaf(file, context.errors);
  for (const EafDocument::Tier& tier : eaf.tiers) tier_names.insert(tier.name);
  const std::optional<EafDocument::MediaDescriptor> descriptor =
      find_first_video(eaf, file, context);
  if (!descriptor) return {};
  Clip clip =
      descriptor->candidate_paths.empty()
          ? make_placeholder_clip(file)
          : MediaFinder(file, context).resolve_video(descriptor->candidate_paths, descriptor->line);

  const Tiers tiers = select_tiers(eaf, file, context);
  const bool by_tier_name = context.options.tier_labels;
  const bool are_subjects = !by_tier_name && are_subject_tiers(tiers);
  std::vector<Annotation> annotations;
  std::size_t interpolated_count = 0;
  for (const EafDocument::Tier* tier : tiers) {
    const bool is_marker = is_marker_tier(*tier);
    const bool is_subject = are_subjects && !is_marker && tier->participant.empty();
    for (const EafDocument::TierAnnotation& annotation : tier->annotations) {
      clip.interval =
          resolve_annotation_interval(annotation, descriptor->origin_seconds, context.errors);
      if (!clip.interval) continue;
      clip.labels = {by_tier_name || is_marker || annotation.text.empty() ? tier->name
                                                                          : annotation.text};
      clip.source_line = annotation.line;
      interpolated_count += annotation.interval->is_interpolated;
      clip.subject = is_subject ? tier->name : tier->participant;
      annotations.push_back({clip, file.string(), "", eaf.author == kScanAuthor});
    }
  }
  if (interpolated_count > 0) {
    context.observer.warn(fmt::format(
        "{}: annotations without times, interpolated evenly within their parent's interval: {}",
        file.string(), interpolated_count));
  }
  return annotations;
}

}  // namespace kinema
