#include "formats/ucf_sports.h"

#include <algorithm>
#include <tuple>

#include "dataset/text.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

/// Maps each of the 13 lowercase directory names to its class.
const std::map<std::string, std::string>& get_ucf_sports_classes() {
  static const std::map<std::string, std::string> kClasses = {
      {"diving-side", "Diving"},
      {"golf-swing-back", "Golf-Swing"},
      {"golf-swing-front", "Golf-Swing"},
      {"golf-swing-side", "Golf-Swing"},
      {"kicking-front", "Kicking"},
      {"kicking-side", "Kicking"},
      {"lifting", "Lifting"},
      {"riding-horse", "Riding-Horse"},
      {"run-side", "Running"},
      {"skateboarding-front", "SkateBoarding"},
      {"swing-bench", "Swing-Bench"},
      {"swing-sideangle", "Swing-Side"},
      {"walk-front", "Walking"}};
  return kClasses;
}

/// A clip that is a numbered directory or is inside one.
struct UcfSportsCandidate {
  PublishedVideo member;
  /// Lower is better: a video before images, and then the shallowest.
  std::tuple<bool, std::size_t, fs::path> rank;
};

std::optional<UcfSportsCandidate> parse_ucf_sports_clip(const Clip& clip) {
  const std::string name = fold_case(clip.name);
  const std::vector<std::string_view> parts = split_string(name, '/');
  for (std::size_t index = 0; index + 1 < parts.size(); ++index) {
    const auto class_entry = get_ucf_sports_classes().find(std::string(parts[index]));
    const std::string number(parts[index + 1]);
    if (class_entry == get_ucf_sports_classes().end() ||
        number.find_first_not_of("0123456789") != std::string::npos)
      continue;
    return UcfSportsCandidate{{class_entry->first + '/' + number, {class_entry->second}},
                              {fs::is_directory(clip.path), parts.size(), clip.path}};
  }
  return std::nullopt;
}

}  // namespace

DatasetMembership match_ucf_sports_videos(const std::vector<Clip>& clips) {
  // Besides its video, a directory may have the same frames in `jpeg`, or with bounding boxes in
  // `gt`.
  DatasetMembership membership;
  std::map<std::string, UcfSportsCandidate> best_candidates;
  std::set<std::string> classes;
  for (const Clip& clip : clips) {
    const std::optional<UcfSportsCandidate> candidate = parse_ucf_sports_clip(clip);
    if (!candidate) continue;
    membership.auxiliary_files.insert(clip.path);
    classes.insert(candidate->member.labels.front());
    UcfSportsCandidate& best_candidate =
        best_candidates.try_emplace(candidate->member.video_id, *candidate).first->second;
    if (candidate->rank < best_candidate.rank) best_candidate = *candidate;
  }
  // A "lifting" class alone does not identify UCF Sports.
  if (classes == std::set<std::string>{"Lifting"}) return {};
  for (const auto& [video, candidate] : best_candidates) {
    const auto& path = std::get<fs::path>(candidate.rank);
    membership.auxiliary_files.erase(path);
    membership.members[path] = candidate.member;
  }
  return membership;
}

}  // namespace kinema
