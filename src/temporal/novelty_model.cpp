#include "temporal/novelty_model.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "classify/gram.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

// Chosen by leaving out sets of three classes of Weizmann and of UCF101.
constexpr float kSimilarityWeight = 5;
constexpr float kThresholdFraction = 0.45F;
constexpr float kLogOddsPerMeanFamiliarity = 12;
/// The threshold is lowered if it would reject more of the held-out windows. Smoothing bridges most
/// of these.
constexpr double kMaxRejectedFraction = 0.03;

std::size_t find_top_class(std::span<const float> decisions) {
  return std::ranges::max_element(decisions) - decisions.begin();
}

float compute_product(std::span<const float> a, std::span<const float> b) {
  return compute_row_measures(simd::PairwiseMeasure::kProduct, a, view_as_row(b))[0];
}

float compute_familiarity(std::span<const float> signature, std::span<const float> decisions,
                          std::span<const float> top_class_mean) {
  std::vector<float> top_two(decisions.begin(), decisions.end());
  std::ranges::sort(top_two, std::greater());
  top_two.resize(2);
  const float norm = std::max(std::sqrt(compute_product(signature, signature)), 1e-9F);
  return top_two[0] - top_two[1] +
         kSimilarityWeight * compute_product(signature, top_class_mean) / norm;
}

/// Compares each held-out window with a class mean that excludes the window's group.
std::vector<float> compute_held_out_familiarities(const TrainingSet& set,
                                                  const HeldOutDecisions& held_out,
                                                  const Matrix& class_sums, bool use_mirrors) {
  std::map<std::pair<int, std::size_t>, std::vector<std::size_t>> indices_by_group_and_class;
  for (std::size_t index = 0; index < held_out.examples.size(); ++index) {
    indices_by_group_and_class[{held_out.examples[index]->group,
                                find_top_class(held_out.decisions.row(index))}]
        .push_back(index);
  }
  std::vector<float> familiarities(held_out.examples.size());
  for (const auto& [key, indices] : indices_by_group_and_class) {
    const auto [group, label] = key;
    std::vector<float> mean(class_sums.row(label).begin(), class_sums.row(label).end());
    for (std::size_t row = 0; row < set.examples.size(); ++row) {
      const TrainingExample& example = set.examples[row];
      if (example.group == group && has_class_label(example, label) &&
          (use_mirrors || !example.is_mirrored))
        simd::add_scaled(-1, set.signatures.row(row), mean);
    }
    simd::normalise_l2(mean, 1e-3F);
    for (const std::size_t index : indices) {
      familiarities[index] =
          compute_familiarity(set.signatures.row(held_out.examples[index] - set.examples.data()),
                              held_out.decisions.row(index), mean);
    }
  }
  return familiarities;
}

/// Returns each class's mean familiarity, shrunk halfway to `overall_mean`. It is 0 for a class
/// with no held-out window, which is therefore never rejected.
std::vector<float> compute_class_references(const HeldOutDecisions& held_out,
                                            std::span<const float> familiarities,
                                            float overall_mean) {
  std::vector<float> references(held_out.decisions.cols());
  std::vector<float> counts(references.size());
  for (std::size_t index = 0; index < familiarities.size(); ++index) {
    const int label = held_out.examples[index]->labels.front();
    references[label] += (std::max(familiarities[index], 0.0F) + overall_mean) / 2;
    ++counts[label];
  }
  for (std::size_t label = 0; label < references.size(); ++label)
    references[label] /= std::max(counts[label], 1.0F);
  return references;
}

}  // namespace

std::optional<NoveltyModel> NoveltyModel::fit(const TrainingSet& set,
                                              const HeldOutDecisions& held_out, bool use_mirrors) {
  if (held_out.examples.empty()) return std::nullopt;
  NoveltyModel model;
  Matrix& means = model.class_means_ = Matrix(set.task.class_count, set.signatures.cols);
  for (std::size_t row = 0; row < set.examples.size(); ++row) {
    if (use_mirrors || !set.examples[row].is_mirrored)
      simd::add_elements(set.signatures.row(row), means.row(set.examples[row].labels.front()));
  }
  std::vector<float> familiarities =
      compute_held_out_familiarities(set, held_out, means, use_mirrors);
  for (std::size_t label = 0; label < means.rows(); ++label)
    simd::normalise_l2(means.row(label), 1e-3F);

  const float mean = std::reduce(familiarities.begin(), familiarities.end()) / familiarities.size();
  if (!(mean > 0)) return std::nullopt;
  std::vector<float> parameters = compute_class_references(held_out, familiarities, mean);
  for (std::size_t index = 0; index < familiarities.size(); ++index)
    familiarities[index] /= parameters[held_out.examples[index]->labels.front()];
  const auto quantile =
      familiarities.begin() + std::lround(kMaxRejectedFraction * (familiarities.size() - 1));
  std::ranges::nth_element(familiarities, quantile);
  for (float& parameter : parameters) parameter *= std::min(kThresholdFraction, *quantile);
  parameters.push_back(kLogOddsPerMeanFamiliarity / mean);
  model.parameters_ = Matrix::from_row(parameters);
  return model;
}

std::optional<NoveltyModel> NoveltyModel::load(NamedArrays& arrays, std::size_t class_count,
                                               std::size_t feature_count) {
  if (!arrays.contains("class_means")) return std::nullopt;
  NoveltyModel model;
  model.class_means_ = arrays.extract("class_means", class_count, feature_count);
  model.parameters_ = arrays.extract("novelty", 1, class_count + 1);
  return model;
}

void NoveltyModel::save(NamedArrays& arrays) const {
  arrays.insert("class_means", class_means_);
  arrays.insert("novelty", parameters_);
}

float NoveltyModel::compute_log_odds(std::span<const float> signature,
                                     std::span<const float> decisions) const {
  const std::size_t label = find_top_class(decisions.first(class_means_.rows()));
  return parameters_(0, class_means_.rows()) *
         (compute_familiarity(signature, decisions, class_means_.row(label)) -
          parameters_(0, label));
}

}  // namespace kinema
