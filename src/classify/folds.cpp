#include "classify/folds.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/random.h"

namespace kinema {
namespace {

constexpr std::size_t kMaxValidationFolds = 5;
/// This many rows measure accuracy to within one percentage point, so further folds are skipped.
constexpr std::size_t kSufficientHeldOutRows = 3500;

using IndexList = std::vector<std::size_t>;

/// Returns the row indices of each group, largest group first. `seed` orders groups of equal size.
std::vector<IndexList> collect_group_rows(const TrainingSet& training_set, std::uint64_t seed) {
  std::map<int, IndexList> rows_by_group_id;
  for (std::size_t row = 0; row < training_set.examples.size(); ++row) {
    rows_by_group_id[training_set.examples[row].group].push_back(row);
  }
  std::vector<IndexList> groups;
  groups.reserve(rows_by_group_id.size());
  for (auto& [group_id, rows] : rows_by_group_id) groups.push_back(std::move(rows));
  Random(seed).shuffle(groups);
  std::ranges::stable_sort(groups, std::greater(), &IndexList::size);
  return groups;
}

/// Returns each row's fold index. A group is assigned to the fold with the fewest rows of its
/// classes; ties go to the smallest fold.
IndexList assign_groups_to_folds(const TrainingSet& training_set,
                                 const std::vector<IndexList>& groups, std::size_t fold_count) {
  IndexList fold_by_row(training_set.examples.size());
  std::vector<IndexList> class_counts(fold_count, IndexList(training_set.task.class_count));
  IndexList fold_sizes(fold_count);
  for (const IndexList& group : groups) {
    std::vector<std::pair<std::size_t, std::size_t>> fold_costs(fold_count);
    for (std::size_t fold = 0; fold < fold_count; ++fold) {
      fold_costs[fold].second = fold_sizes[fold];
      for (const std::size_t row : group) {
        for (const int label : training_set.examples[row].labels)
          fold_costs[fold].first += class_counts[fold][label];
      }
    }
    const std::size_t fold = std::ranges::min_element(fold_costs) - fold_costs.begin();
    fold_sizes[fold] += group.size();
    for (const std::size_t row : group) {
      fold_by_row[row] = fold;
      for (const int label : training_set.examples[row].labels) ++class_counts[fold][label];
    }
  }
  return fold_by_row;
}

ValidationFold make_validation_fold(const TrainingSet& training_set, const IndexList& fold_by_row,
                                    std::size_t fold_index) {
  ValidationFold fold;
  std::set<int> trained_labels;
  for (std::size_t row = 0; row < fold_by_row.size(); ++row) {
    if (fold_by_row[row] == fold_index) continue;
    fold.training_rows.push_back(row);
    trained_labels.insert(training_set.examples[row].labels.begin(),
                          training_set.examples[row].labels.end());
  }
  for (std::size_t row = 0; row < fold_by_row.size(); ++row) {
    const TrainingExample& example = training_set.examples[row];
    if (fold_by_row[row] == fold_index && !example.is_mirrored &&
        std::ranges::all_of(example.labels,
                            [&](int label) { return trained_labels.contains(label); })) {
      fold.held_out_rows.push_back(row);
    }
  }
  return fold;
}

std::set<int> collect_validated_classes(const TrainingSet& training_set,
                                        std::span<const ValidationFold> folds) {
  std::set<int> classes;
  for (const ValidationFold& fold : folds) {
    for (const std::size_t row : fold.held_out_rows) {
      classes.insert(training_set.examples[row].labels.begin(),
                     training_set.examples[row].labels.end());
    }
  }
  return classes;
}

/// Returns no fold unless both the `is_validation` rows and the other rows contain every class.
std::vector<ValidationFold> make_predefined_fold(const TrainingSet& training_set) {
  IndexList fold_by_row;
  for (const TrainingExample& example : training_set.examples)
    fold_by_row.push_back(example.is_validation ? 0 : 1);
  std::vector folds = {make_validation_fold(training_set, fold_by_row, 0)};
  if (collect_validated_classes(training_set, folds).size() < training_set.task.class_count)
    folds.clear();
  return folds;
}

std::vector<ValidationFold> make_stratified_group_folds(const TrainingSet& training_set,
                                                        std::uint64_t seed) {
  const std::vector<IndexList> groups = collect_group_rows(training_set, seed);
  const std::size_t fold_count = std::min(groups.size(), kMaxValidationFolds);
  const IndexList fold_by_row = assign_groups_to_folds(training_set, groups, fold_count);
  std::vector<ValidationFold> folds;
  std::size_t held_out_count = 0;
  for (std::size_t fold_index = 0; fold_index < fold_count; ++fold_index) {
    if (held_out_count >= kSufficientHeldOutRows &&
        collect_validated_classes(training_set, folds).size() == training_set.task.class_count)
      break;
    ValidationFold fold = make_validation_fold(training_set, fold_by_row, fold_index);
    held_out_count += fold.held_out_rows.size();
    if (!fold.held_out_rows.empty() && !fold.training_rows.empty())
      folds.push_back(std::move(fold));
  }
  return folds;
}

}  // namespace

std::vector<ValidationFold> make_validation_folds(const TrainingSet& training_set,
                                                  std::uint64_t seed, Observer& observer) {
  std::vector<ValidationFold> folds = make_predefined_fold(training_set);
  if (folds.empty()) folds = make_stratified_group_folds(training_set, seed);
  const std::set<int> validated_classes = collect_validated_classes(training_set, folds);
  if (validated_classes.size() < (training_set.task.is_multilabel ? 1 : 2)) folds.clear();
  if (validated_classes.size() < training_set.task.class_count) {
    observer.warn(fmt::format(
        "{} of the {} classes cannot be cross-validated, being in too few groups of clips; {}",
        training_set.task.class_count - validated_classes.size(), training_set.task.class_count,
        folds.empty() ? "the classifier has default parameters"
                      : "the classifier's parameters are fitted on the others"));
  }
  return folds;
}

bool can_use_mirrors(const TrainingSet& training_set, std::span<const ValidationFold> folds) {
  if (std::ranges::none_of(training_set.examples, &TrainingExample::is_mirrored)) return false;
  if (!training_set.mirrors_optional) return true;
  const std::set<int> validated_classes = collect_validated_classes(training_set, folds);
  return std::ranges::all_of(training_set.examples, [&](const TrainingExample& example) {
    return std::ranges::all_of(example.labels,
                               [&](int label) { return validated_classes.contains(label); });
  });
}

bool has_class_label(const TrainingExample& example, std::size_t label) {
  return std::ranges::find(example.labels, static_cast<int>(label)) != example.labels.end();
}

std::vector<double> compute_balancing_weights(const HeldOutDecisions& held_out) {
  std::map<std::vector<int>, std::size_t> counts;
  for (const TrainingExample* example : held_out.examples) ++counts[example->labels];
  std::vector<double> weights;
  weights.reserve(held_out.examples.size());
  for (const TrainingExample* example : held_out.examples) {
    weights.push_back(static_cast<double>(held_out.examples.size()) /
                      (counts.size() * counts[example->labels]));
  }
  return weights;
}

bool is_significantly_lower(const std::vector<double>& losses,
                            const std::vector<double>& baseline_losses,
                            double standard_error_count) {
  constexpr double kMinImprovement = 0.01;
  const double row_count = losses.size();
  double sum = 0;
  double sum_of_squares = 0;
  for (std::size_t row = 0; row < losses.size(); ++row) {
    const double improvement = baseline_losses[row] - losses[row];
    sum += improvement;
    sum_of_squares += improvement * improvement;
  }
  const double mean = sum / row_count;
  const double variance = std::max(sum_of_squares / row_count - mean * mean, 0.0);
  return mean > kMinImprovement + standard_error_count * std::sqrt(variance / row_count);
}

}  // namespace kinema
