#include "encode/dictionaries.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/random.h"
#include "simd/moments.h"
#include "simd/regroup.h"

namespace kinema {
namespace {

/// Restarts are compared after this many passes, which use only kTrialNeighbourCount neighbours per
/// point. Only the best restart is refined.
constexpr int kTrialPassCount = 2;
constexpr std::size_t kTrialNeighbourCount = 8;
constexpr int kMaxReassignmentPasses = 50;
constexpr int kLloydRounds = 4;
constexpr std::size_t kLargeClusterSize = 32;

double compute_squared_norm(std::span<const float> values) {
  return std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0F);
}

/// The points, with the norms and neighbour lists that all k-means runs share.
class KmeansPointSet {
 public:
  explicit KmeansPointSet(MatrixView points)
      : padded_points_(points.rows, simd::round_up_to_lanes(points.cols)),
        dimension_count_(points.cols) {
    for (std::size_t row = 0; row < points.rows; ++row) {
      std::ranges::copy(points.row(row), padded_points_.row(row).begin());
      squared_norms_.push_back(static_cast<float>(compute_squared_norm(points.row(row))));
    }
    find_neighbours();
  }

  /// Returns, for each of `sizes`, each point's cluster after k-means++ seeding. Seeds are drawn in
  /// batches, so that one matrix product compares them with all points.
  std::vector<std::vector<int>> initialise_assignments(std::span<const std::size_t> sizes,
                                                       Random random) const {
    constexpr std::size_t kMaxSeedBatchSize = 64;
    std::vector<std::vector<int>> initial_assignments;
    std::vector<int> assignments(point_count());
    std::vector<float> squared_distances(point_count(), std::numeric_limits<float>::max());
    std::size_t seed_count = 0;
    for (const std::size_t cluster_count : sizes) {
      while (seed_count < cluster_count) {
        const std::size_t batch_size =
            std::min({cluster_count - seed_count, seed_count / 2 + 1, kMaxSeedBatchSize});
        add_seeds(sample_seeds(squared_distances, batch_size, random), static_cast<int>(seed_count),
                  assignments, squared_distances);
        seed_count += batch_size;
      }
      initial_assignments.push_back(assignments);
    }
    return initial_assignments;
  }

  simd::Clustering make_clustering(std::vector<int> assignments, std::size_t cluster_count) const {
    simd::Clustering clustering{std::move(assignments), std::vector<int>(cluster_count),
                                Matrix(cluster_count, padded_points_.cols())};
    simd::add_hard_assignments(padded_points_, clustering.assignments, clustering.means.values());
    for (const int cluster : clustering.assignments) ++clustering.cluster_sizes[cluster];
    for (std::size_t cluster = 0; cluster < cluster_count; ++cluster) {
      const float inverse_count = 1.0F / clustering.cluster_sizes[cluster];
      for (float& value : clustering.means.row(cluster)) value *= inverse_count;
    }
    return clustering;
  }

  void run_trial_passes(simd::Clustering& clustering) const {
    for (int pass = 0; pass < kTrialPassCount; ++pass)
      simd::run_hartigan_pass(padded_points_, trial_neighbours_, clustering);
  }

  /// Neighbour lists cover little of a large cluster's boundary, so with large clusters each point
  /// is also compared with all means.
  Codebook refine_codebook(simd::Clustering clustering) const {
    const std::size_t cluster_count = clustering.cluster_sizes.size();
    for (int round = 0;; ++round) {
      for (int pass = 0; pass < kMaxReassignmentPasses; ++pass) {
        if (simd::run_hartigan_pass(padded_points_, neighbours_, clustering) <= point_count() / 500)
          break;
      }
      Codebook codebook(Matrix(clustering.means.view().slice_cols(0, dimension_count_)));
      if (round == kLloydRounds || point_count() < cluster_count * kLargeClusterSize)
        return codebook;
      const std::vector<int> nearest = codebook.find_nearest_words(get_points());
      for (std::size_t row = 0; row < point_count(); ++row) {
        int& cluster = clustering.assignments[row];
        if (clustering.cluster_sizes[cluster] == 1) continue;
        --clustering.cluster_sizes[cluster];
        ++clustering.cluster_sizes[cluster = nearest[row]];
      }
      clustering = make_clustering(std::move(clustering.assignments), cluster_count);
    }
  }

 private:
  /// The squared distance that marks a seed. It keeps the seed in its own cluster even if it has a
  /// duplicate.
  static constexpr float kSeedMarker = -1;

  std::size_t point_count() const { return padded_points_.rows(); }
  MatrixView get_points() const { return padded_points_.view().slice_cols(0, dimension_count_); }

  /// Each point's neighbours include the point itself. Blocks are sized to fit in the CPU cache.
  void find_neighbours() {
    constexpr std::size_t kBlockRows = 96;
    constexpr std::size_t kBlockColumns = 512;
    const auto get_block = [&](std::size_t first_row, std::size_t max_row_count) {
      return get_points().slice_rows(first_row, std::min(max_row_count, point_count() - first_row));
    };
    std::vector<Codebook> block_codebooks;
    for (std::size_t first_row = 0; first_row < point_count(); first_row += kBlockColumns)
      block_codebooks.emplace_back(Matrix(get_block(first_row, kBlockColumns)));
    std::vector<simd::TopKSelector> top_neighbours(point_count());
    tbb::parallel_for(std::size_t{0}, point_count(), kBlockRows, [&](std::size_t first_row) {
      for (std::size_t index = 0; index < block_codebooks.size(); ++index) {
        const Matrix similarities =
            block_codebooks[index].similarity().apply(get_block(first_row, kBlockRows));
        for (std::size_t row = 0; row < similarities.rows(); ++row) {
          top_neighbours[first_row + row].insert_values(
              similarities.row(row).first(block_codebooks[index].word_count()),
              static_cast<int>(index * kBlockColumns));
        }
      }
    });
    for (const simd::TopKSelector& nearest : top_neighbours) {
      const int* neighbour_indices = nearest.top_indices + 1;
      neighbours_.insert(neighbours_.end(), neighbour_indices,
                         neighbour_indices + simd::TopKSelector::kCount);
      trial_neighbours_.insert(trial_neighbours_.end(), neighbour_indices,
                               neighbour_indices + kTrialNeighbourCount);
    }
  }

  /// Samples `requested_count` distinct points with probability proportional to
  /// `squared_distances`, and marks them as seeds.
  std::vector<std::size_t> sample_seeds(std::vector<float>& squared_distances,
                                        std::size_t requested_count, Random& random) const {
    std::vector<double> cumulative_weights(point_count());
    std::transform_inclusive_scan(
        squared_distances.begin(), squared_distances.end(), cumulative_weights.begin(), std::plus(),
        [](float squared_distance) { return std::max<double>(squared_distance, 0); });
    std::vector<std::size_t> sampled_rows;
    while (sampled_rows.size() < requested_count) {
      std::size_t row =
          std::ranges::lower_bound(cumulative_weights,
                                   random.sample_uniform(0, cumulative_weights.back())) -
          cumulative_weights.begin();
      while (squared_distances[row] == kSeedMarker) row = (row + 1) % point_count();
      squared_distances[row] = kSeedMarker;
      sampled_rows.push_back(row);
    }
    return sampled_rows;
  }

  void add_seeds(const std::vector<std::size_t>& rows, int first_cluster,
                 std::vector<int>& assignments, std::vector<float>& squared_distances) const {
    Matrix centres(0, dimension_count_);
    for (const std::size_t row : rows) {
      assignments[row] = first_cluster + static_cast<int>(centres.rows());
      centres.append_row(get_points().row(row));
    }
    std::vector<int> nearest(point_count());
    std::vector<float> similarities(point_count());
    Codebook(std::move(centres)).similarity().find_max_outputs(get_points(), nearest, similarities);
    for (std::size_t row = 0; row < point_count(); ++row) {
      const float squared_distance = std::max(squared_norms_[row] - 2 * similarities[row], 0.0F);
      assignments[row] = squared_distance < squared_distances[row] ? first_cluster + nearest[row]
                                                                   : assignments[row];
      squared_distances[row] = std::min(squared_distance, squared_distances[row]);
    }
  }

  Matrix padded_points_;
  std::size_t dimension_count_;
  std::vector<float> squared_norms_;
  /// A fixed number of neighbour indices per point, nearest first.
  std::vector<int> neighbours_;
  std::vector<int> trial_neighbours_;
};

/// The sum of squared errors is the points' sum of squares minus this value.
double compute_explained_sum_of_squares(const simd::Clustering& clustering) {
  double sum = 0;
  for (std::size_t cluster = 0; cluster < clustering.cluster_sizes.size(); ++cluster) {
    sum += clustering.cluster_sizes[cluster] * compute_squared_norm(clustering.means.row(cluster));
  }
  return sum;
}

}  // namespace

std::vector<Codebook> fit_dictionaries(MatrixView points, std::span<const std::size_t> sizes,
                                       int restart_count, std::uint64_t seed) {
  assert(std::ranges::is_sorted(sizes) && sizes.front() > 0 && sizes.back() <= points.rows);
  const KmeansPointSet point_set(points);
  std::vector<std::vector<std::vector<int>>> initial_assignments(restart_count);
  tbb::parallel_for(0, restart_count, [&](int run) {
    initial_assignments[run] =
        point_set.initialise_assignments(sizes, Random(hash_with_seed(seed, run)));
  });

  std::vector<Codebook> codebooks(sizes.size(), Codebook(Matrix()));
  tbb::parallel_for(std::size_t{0}, sizes.size(), [&](std::size_t index) {
    simd::Clustering best;
    double best_score = -1;
    for (std::vector<std::vector<int>>& run_assignments : initial_assignments) {
      simd::Clustering clustering =
          point_set.make_clustering(std::move(run_assignments[index]), sizes[index]);
      point_set.run_trial_passes(clustering);
      if (const double score = compute_explained_sum_of_squares(clustering); score > best_score) {
        best_score = score;
        best = std::move(clustering);
      }
    }
    codebooks[index] = point_set.refine_codebook(std::move(best));
  });
  return codebooks;
}

}  // namespace kinema
