#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kinema/report.h"
#include "report/element.h"

namespace kinema::report {

/// An animated thumbnail and its caption.
struct GalleryCard {
  /// Empty for an in-memory video, which has no thumbnail.
  std::filesystem::path video;
  /// If empty, the entire video.
  std::optional<ClipInterval> interval;
  /// The thumbnail's alt text.
  std::string description;
  Element caption;
  std::optional<double> image_rate{};
};

/// Returns a caption line, such as "got walk 0.83". `css_class` is "right", "wrong" or "other".
Element make_scored_label(Literal css_class, std::string_view verb, std::string_view label,
                          double score);

/// If a thumbnail cannot be read, its card has no image and the observer receives a warning.
Element make_gallery(const std::vector<GalleryCard>& cards, const ReportOptions& options);

/// Selects up to `max_count` of `items`, round-robin over the values of `get_key`. Preserves their
/// order.
template <class Item, class GetKey>
std::vector<Item> select_round_robin(const std::vector<Item>& items, std::size_t max_count,
                                     GetKey get_key) {
  std::map<decltype(get_key(items.front())), std::size_t> key_counts;
  std::vector<std::pair<std::size_t, std::size_t>> ranked_indices;
  for (std::size_t index = 0; index < items.size(); ++index)
    ranked_indices.emplace_back(key_counts[get_key(items[index])]++, index);
  std::ranges::sort(ranked_indices);
  ranked_indices.resize(std::min(max_count, ranked_indices.size()));
  std::ranges::sort(ranked_indices, {}, [](const auto& entry) { return entry.second; });
  std::vector<Item> selected;
  selected.reserve(ranked_indices.size());
  for (const auto& [rank, index] : ranked_indices) selected.push_back(items[index]);
  return selected;
}

}  // namespace kinema::report
