#include "dataset/balance.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/random.h"

namespace kinema {
namespace {

struct FoldCounts {
  ClassCounts class_counts;
  std::size_t clip_count = 0;
};

std::size_t get_class_count(const ClassCounts& counts, const std::string& label) {
  const auto found = counts.find(label);
  return found == counts.end() ? 0 : found->second;
}

ClassCounts sum_class_counts(const std::vector<ClassCounts>& groups) {
  ClassCounts totals;
  for (const ClassCounts& group : groups) {
    for (const auto& [label, count] : group) totals[label] += count;
  }
  return totals;
}

std::vector<std::size_t> make_shuffled_indices(std::size_t count, std::uint64_t seed) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  Random(seed).shuffle(order);
  return order;
}

/// The dot product of the class counts `a` and `b`, each divided by `totals`.
double compute_normalized_dot_product(const ClassCounts& a, const ClassCounts& b,
                                      const ClassCounts& totals) {
  double sum = 0;
  for (const auto& [label, count] : a) {
    const auto total = static_cast<double>(totals.at(label));
    sum += static_cast<double>(count * get_class_count(b, label)) / (total * total);
  }
  return sum;
}

/// Lexicographic cost; lower is better. The first term counts classes that would be entirely in
/// `fold`, which then could not train on them. The second is the increase in the sum of squared
/// class fractions, which is minimal when the fractions are equal.
auto compute_assignment_cost(const ClassCounts& group, const FoldCounts& fold,
                             const ClassCounts& totals) {
  const auto complete_class_count = std::ranges::count_if(group, [&](const auto& entry) {
    return entry.second + get_class_count(fold.class_counts, entry.first) == totals.at(entry.first);
  });
  return std::tuple(complete_class_count,
                    compute_normalized_dot_product(group, fold.class_counts, totals),
                    fold.clip_count);
}

/// Sorts groups by descending weight, so that the smaller ones can correct the imbalance.
std::vector<std::size_t> compute_assignment_order(const std::vector<ClassCounts>& groups,
                                                  const ClassCounts& totals, std::uint64_t seed) {
  std::vector<double> weights;
  weights.reserve(groups.size());
  for (const ClassCounts& group : groups)
    weights.push_back(compute_normalized_dot_product(group, group, totals));
  std::vector<std::size_t> order = make_shuffled_indices(groups.size(), seed);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return weights[a] > weights[b]; });
  return order;
}

/// Whether adding `group` moves the sampled class fractions closer to `fraction` or adds a new
/// class, and leaves at least one clip of every class unsampled.
bool should_sample_group(const ClassCounts& group, const ClassCounts& sampled_counts,
                         const ClassCounts& totals, double fraction) {
  double error_increase = 0;
  bool adds_new_class = false;
  for (const auto& [label, count] : group) {
    const std::size_t previous_count = get_class_count(sampled_counts, label);
    if (previous_count + count == totals.at(label)) return false;
    const auto compute_squared_error =
        [fraction, total = static_cast<double>(totals.at(label))](std::size_t clip_count) {
          return std::pow(static_cast<double>(clip_count) / total - fraction, 2);
        };
    error_increase +=
        compute_squared_error(previous_count + count) - compute_squared_error(previous_count);
    adds_new_class |= previous_count == 0;
  }
  return adds_new_class || error_increase < 0;
}

}  // namespace

std::vector<std::size_t> assign_stratified_folds(const std::vector<ClassCounts>& groups,
                                                 std::size_t fold_count, std::uint64_t seed) {
  const ClassCounts totals = sum_class_counts(groups);
  std::vector<FoldCounts> fold_counts(fold_count);
  std::vector<std::size_t> fold_indices(groups.size());
  for (const std::size_t index : compute_assignment_order(groups, totals, seed)) {
    const ClassCounts& group = groups[index];
    const auto best_fold =
        std::min_element(fold_counts.begin(), fold_counts.end(), [&](const auto& a, const auto& b) {
          return compute_assignment_cost(group, a, totals) <
                 compute_assignment_cost(group, b, totals);
        });
    for (const auto& [label, count] : group) {
      best_fold->class_counts[label] += count;
      best_fold->clip_count += count;
    }
    fold_indices[index] = best_fold - fold_counts.begin();
  }
  return fold_indices;
}

std::vector<std::size_t> sample_groups(const std::vector<ClassCounts>& groups, double fraction,
                                       std::uint64_t seed) {
  const ClassCounts totals = sum_class_counts(groups);
  ClassCounts sampled_counts;
  std::vector<std::size_t> indices;
  for (const std::size_t index : make_shuffled_indices(groups.size(), seed)) {
    if (!should_sample_group(groups[index], sampled_counts, totals, fraction)) continue;
    for (const auto& [label, count] : groups[index]) sampled_counts[label] += count;
    indices.push_back(index);
  }
  return indices;
}

}  // namespace kinema
