#include "simd/regroup.h"

#include <algorithm>
#include <cassert>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/regroup.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

/// Branchless sorted insertion: each rank keeps its entry, takes `value`, or takes the entry of the
/// next higher rank.
HWY_INLINE void insert_sorted(float value, int index, TopKSelector& selector) {
  for (int rank = TopKSelector::kCount + 1 - get_lane_count(); rank > 0; rank -= get_lane_count()) {
    const FloatVector current = load_floats(selector.top_values + rank);
    const FloatVector higher_ranked = load_floats(selector.top_values + rank - 1);
    const auto new_indices =
        IfThenElse(RebindMask(kIntTag, Lt(higher_ranked, broadcast_float(value))),
                   LoadU(kIntTag, selector.top_indices + rank - 1), Set(kIntTag, index));
    StoreU(IfThenElse(RebindMask(kIntTag, Lt(current, broadcast_float(value))), new_indices,
                      LoadU(kIntTag, selector.top_indices + rank)),
           kIntTag, selector.top_indices + rank);
    store_floats(Max(current, Min(higher_ranked, broadcast_float(value))),
                 selector.top_values + rank);
  }
}

void insert_values_kernel(std::span<const float> values, int first_index, TopKSelector& selector) {
  const int count = static_cast<int>(values.size());
  for (int start = 0; start < count; start += get_lane_count()) {
    auto exceeds_minimum =
        Gt(load_floats(&values[start]), broadcast_float(selector.top_values[TopKSelector::kCount]));
    for (int lane = 0; (lane = static_cast<int>(FindFirstTrue(kFloatTag, exceeds_minimum))) >= 0;) {
      if (start + lane >= count) return;
      insert_sorted(values[start + lane], first_index + start + lane, selector);
      exceeds_minimum = AndNot(FirstN(kFloatTag, lane + 1), exceeds_minimum);
    }
  }
}

HWY_INLINE float compute_squared_distance(const float* a, const float* b, int dimension) {
  FloatVector sum = broadcast_float(0);
  for (int d = 0; d < dimension; d += get_lane_count()) {
    const FloatVector difference = Sub(load_floats(a + d), load_floats(b + d));
    sum = MulAdd(difference, difference, sum);
  }
  return sum_lanes(sum);
}

HWY_INLINE void update_mean(const float* point, float weight, float* mean, int dimension) {
  for (int d = 0; d < dimension; d += get_lane_count()) {
    store_floats(MulAdd(Sub(load_floats(point + d), load_floats(mean + d)), broadcast_float(weight),
                        load_floats(mean + d)),
                 mean + d);
  }
}

std::size_t run_hartigan_pass_kernel(MatrixView points, std::span<const int> neighbours,
                                     Clustering& clustering) {
  auto& [assignments, cluster_sizes, means] = clustering;
  const int dimension = static_cast<int>(points.cols);
  const std::size_t degree = neighbours.size() / points.rows;
  std::vector<std::size_t> last_visited_row(cluster_sizes.size(), points.rows);
  std::vector<int> candidates(degree);
  std::size_t moved_count = 0;
  for (std::size_t row = 0; row < points.rows; ++row) {
    const int current_cluster = assignments[row];
    if (cluster_sizes[current_cluster] == 1) continue;
    // Deduplicates the candidate clusters. Both loops avoid branches, which would be unpredictable.
    last_visited_row[current_cluster] = row;
    std::size_t candidate_count = 0;
    for (const int neighbour : neighbours.subspan(row * degree, degree)) {
      const int cluster = candidates[candidate_count] = assignments[neighbour];
      candidate_count += last_visited_row[cluster] != row ? 1 : 0;
      last_visited_row[cluster] = row;
    }
    const float* point = points.row(row).data();
    float min_cost = compute_squared_distance(point, &means(current_cluster, 0), dimension) *
                     cluster_sizes[current_cluster] / (cluster_sizes[current_cluster] - 1);
    int best_cluster = current_cluster;
    for (const int cluster : std::span(candidates).first(candidate_count)) {
      const float cost = compute_squared_distance(point, &means(cluster, 0), dimension) *
                         cluster_sizes[cluster] / (cluster_sizes[cluster] + 1);
      best_cluster = cost < min_cost ? cluster : best_cluster;
      min_cost = std::min(cost, min_cost);
    }
    if (best_cluster == current_cluster) continue;
    update_mean(point, -1.0F / --cluster_sizes[current_cluster], &means(current_cluster, 0),
                dimension);
    update_mean(point, 1.0F / ++cluster_sizes[best_cluster], &means(best_cluster, 0), dimension);
    assignments[row] = best_cluster;
    ++moved_count;
  }
  return moved_count;
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {

TopKSelector::TopKSelector() {
  std::ranges::fill(top_values, std::numeric_limits<float>::lowest());
  top_values[0] = std::numeric_limits<float>::max();
}

HWY_EXPORT(insert_values_kernel);
void TopKSelector::insert_values(std::span<const float> values, int first_index) {
  HWY_DYNAMIC_DISPATCH(insert_values_kernel)(values, first_index, *this);
}

HWY_EXPORT(run_hartigan_pass_kernel);
std::size_t run_hartigan_pass(MatrixView points, std::span<const int> neighbours,
                              Clustering& clustering) {
  assert(points.cols % Image::kLanes == 0 && points.cols == clustering.means.cols());
  return HWY_DYNAMIC_DISPATCH(run_hartigan_pass_kernel)(points, neighbours, clustering);
}

}  // namespace kinema::simd
#endif
