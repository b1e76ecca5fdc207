#include "sources/feature_source.h"

#include <algorithm>

#include "simd/vectors.h"

namespace kinema {

void StepSums::merge(StepSums other) {
  steps_.merge(other.steps_);
  for (const auto& [index, sums] : other.steps_) simd::add_elements(sums, steps_.at(index));
}

Matrix StepSums::extract_with_margin(TimeStepIndex first_index, TimeStepIndex end_index) {
  Matrix rows(end_index - first_index + 2, size_);
  for (const auto& [index, sums] : steps_) {
    if (index >= first_index - 1 && index <= end_index)
      std::ranges::copy(sums, rows.row(index - first_index + 1).begin());
  }
  steps_.erase(steps_.begin(), steps_.lower_bound(end_index - 1));
  return rows;
}

std::vector<std::pair<std::string, std::unique_ptr<FeatureSource>>> create_sources(
    Settings settings, const FeatureOptions& features) {
  std::vector<std::pair<std::string, std::unique_ptr<FeatureSource>>> sources;
  for (const auto& [name, create] : list_sources()) {
    // A source is used only if the recipe has its table, so a new one changes no stored model.
    if (settings.has_key(name))
      sources.emplace_back(name, create(settings.get_table(name), features));
  }
  return sources;
}

}  // namespace kinema
