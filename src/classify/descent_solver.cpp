#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "classify/gram.h"
#include "classify/svm_solver.h"
#include "core/random.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

/// Size in bytes of a block of rows that all SVMs process while it is in the CPU cache.
constexpr std::size_t kBlockBytes = 4 << 20;
/// Number of blocks read between calls of `on_block_read`.
constexpr std::size_t kBlocksPerCallback = 16;

float compute_dot_product(std::span<const float> a, std::span<const float> b) {
  return simd::compute_pairwise(simd::PairwiseMeasure::kProduct, view_as_row(a), view_as_row(b))(0,
                                                                                                 0);
}

/// The coordinate descent state of one SVM. As in LIBLINEAR, the bias is the weight of an extra
/// feature that is 1 in every row.
class DescentState {
 public:
  DescentState(const SvmProblem& problem, MatrixView rows)
      : costs_(problem.costs), svm_{std::vector<float>(rows.cols)}, row_states_(rows.rows) {
    for (const BinaryLabeledRow& row : problem.rows)
      row_states_[row.row_index] = {0, row.is_positive, true, true};
  }

  bool is_converged() const { return is_converged_; }
  bool is_row_active(std::size_t row) const { return !is_converged_ && row_states_[row].is_active; }

  /// Sets the multiplier of row `index` to its optimum. `squared_norm` is that of `values`.
  void update_multiplier(std::size_t index, std::span<const float> values, double squared_norm) {
    RowState& row = row_states_[index];
    const double sign = row.is_positive ? 1 : -1;
    const double gradient = sign * (compute_dot_product(svm_.weights, values) + svm_.bias) - 1;
    const double cost = costs_.get_cost({index, row.is_positive});
    const double optimal_alpha = std::clamp(row.alpha - gradient / (squared_norm + 1), 0.0, cost);
    if (optimal_alpha == row.alpha) {
      // Hsieh's shrinking: a multiplier at a bound with a large gradient will stay at that bound.
      if (std::abs(gradient) > shrinking_threshold_) row.is_active = false;
      return;
    }
    const auto delta = static_cast<float>(sign * (optimal_alpha - row.alpha));
    simd::add_scaled(delta, values, svm_.weights);
    svm_.bias += delta;
    row.alpha = optimal_alpha;
    max_gradient_ = std::max(max_gradient_, std::abs(gradient));
  }

  /// Convergence is declared only after a pass over all rows.
  void end_pass() {
    constexpr double kTolerance = 0.02;
    constexpr double kMaxShrinkingThreshold = 0.3;
    const bool is_within_tolerance = max_gradient_ < kTolerance;
    is_converged_ = is_converged_ || (is_within_tolerance && is_full_pass_);
    is_full_pass_ = is_within_tolerance;
    for (RowState& row : row_states_)
      row.is_active = is_within_tolerance ? row.is_in_problem : row.is_active;
    shrinking_threshold_ = std::clamp(max_gradient_, kTolerance, kMaxShrinkingThreshold);
    max_gradient_ = 0;
  }

  BinarySvm finish() && {
    for (const RowState& row : row_states_) {
      svm_.max_cost_fraction =
          std::max(svm_.max_cost_fraction, row.alpha / costs_.get_cost({0, row.is_positive}));
    }
    return std::move(svm_);
  }

 private:
  struct RowState {
    double alpha = 0;
    bool is_positive = false;
    bool is_in_problem = false;
    bool is_active = false;
  };

  ClassCosts costs_;
  BinarySvm svm_;
  std::vector<RowState> row_states_;
  double max_gradient_ = 0;
  double shrinking_threshold_ = std::numeric_limits<double>::infinity();
  bool is_full_pass_ = true;
  bool is_converged_ = false;
};

class DescentSolver final : public SvmSolver {
 public:
  DescentSolver(MatrixView rows, std::uint64_t seed, std::function<void()> on_block_read)
      : row_states_(rows),
        seed_(seed),
        on_block_read_(std::move(on_block_read)),
        rows_per_block_(kBlockBytes / (rows.cols * sizeof(float)) + 1) {
    std::vector<float> mean(rows.cols);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      squared_norms_.push_back(compute_dot_product(rows.row(row), rows.row(row)));
      simd::add_scaled(1.0F / rows.rows, rows.row(row), mean);
      if (row % (rows_per_block_ * kBlocksPerCallback) == 0) on_block_read_();
    }
    variance_ = std::reduce(squared_norms_.begin(), squared_norms_.end(), 0.0) / rows.rows -
                compute_dot_product(mean, mean);
  }

  MatrixView get_inputs() const override { return row_states_; }
  double get_variance() const override { return variance_; }

  /// The order in which each SVM visits the rows depends only on the seed.
  std::vector<BinarySvm> solve(std::span<const SvmProblem> problems) const override {
    constexpr int kMaxPassCount = 200;
    std::vector<DescentState> descents;
    for (const SvmProblem& problem : problems) descents.emplace_back(problem, row_states_);
    std::vector<std::size_t> order(row_states_.rows);
    std::iota(order.begin(), order.end(), 0);
    Random random(seed_);
    for (int pass = 0;
         pass < kMaxPassCount && !std::ranges::all_of(descents, &DescentState::is_converged);
         ++pass) {
      random.shuffle(order);
      std::vector<std::size_t> active_rows;
      std::ranges::copy_if(order, std::back_inserter(active_rows), [&](std::size_t row) {
        return std::ranges::any_of(
            descents, [&](const DescentState& state) { return state.is_row_active(row); });
      });
      run_pass(active_rows, descents);
    }
    std::vector<BinarySvm> svms;
    svms.reserve(descents.size());
    for (DescentState& descent : descents) svms.push_back(std::move(descent).finish());
    return svms;
  }

 private:
  void run_pass(std::span<const std::size_t> rows, std::span<DescentState> descents) const {
    for (std::size_t block_count = 1; !rows.empty(); ++block_count) {
      const auto block = rows.first(std::min(rows_per_block_, rows.size()));
      rows = rows.subspan(block.size());
      tbb::parallel_for(std::size_t{0}, descents.size(), [&](std::size_t index) {
        for (const std::size_t row : block) {
          if (descents[index].is_row_active(row))
            descents[index].update_multiplier(row, row_states_.row(row), squared_norms_[row]);
        }
      });
      if (block_count % kBlocksPerCallback == 0 || rows.empty()) on_block_read_();
    }
    for (DescentState& descent : descents) descent.end_pass();
  }

  MatrixView row_states_;
  std::uint64_t seed_;
  std::function<void()> on_block_read_;
  std::size_t rows_per_block_;
  std::vector<double> squared_norms_;
  double variance_;
};

}  // namespace

std::unique_ptr<SvmSolver> make_descent_solver(MatrixView rows, std::uint64_t seed,
                                               std::function<void()> on_block_read) {
  return std::make_unique<DescentSolver>(rows, seed, std::move(on_block_read));
}

}  // namespace kinema
