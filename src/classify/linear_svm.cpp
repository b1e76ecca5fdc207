#include "classify/linear_svm.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "classify/gram.h"
#include "classify/parts.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

/// Converts dual coefficients to feature weights: `duals` times `rows`.
Matrix compute_primal_weights(const Matrix& duals, MatrixView rows) {
  constexpr std::size_t kColumnsPerBlock = 1024;  // Keeps the partial sums in the CPU cache.
  Matrix weights(duals.rows(), rows.cols);
  tbb::parallel_for(std::size_t{0}, rows.cols, kColumnsPerBlock, [&](std::size_t first_column) {
    const MatrixView block =
        rows.slice_cols(first_column, std::min(kColumnsPerBlock, rows.cols - first_column));
    for (std::size_t row = 0; row < rows.rows; ++row) {
      for (std::size_t label = 0; label < duals.rows(); ++label) {
        const float dual = duals(label, row);
        if (dual == 0) continue;
        simd::add_scaled(dual, block.row(row),
                         weights.row(label).subspan(first_column, block.cols));
      }
    }
  });
  return weights;
}

class LinearSvm final : public Classifier {
 public:
  LinearSvm(ClassificationTask task, OneAgainstAllSvm svms)
      : task_(std::move(task)), svms_(std::move(svms)) {}

  std::vector<float> predict_probabilities(std::span<const float> signature) const override {
    return svms_.predict_probabilities(JoinedParts(task_, view_as_row(signature)).rows().row(0));
  }
  MatrixView get_linear_weights() const override { return svms_.weights; }
  NamedArrays save() const override { return svms_.save(); }

 private:
  ClassificationTask task_;
  OneAgainstAllSvm svms_;
};

class LinearSvmMethod final : public ClassifierMethod {
 public:
  explicit LinearSvmMethod(SvmOptions options) : options_(options) {}

  FittedClassifier fit(const TrainingSet& training_set, std::uint64_t seed,
                       Observer& observer) const override {
    FittedSvm fitted = fit_linear_svms(training_set, options_, seed, observer);
    return {std::make_unique<LinearSvm>(training_set.task, std::move(fitted.svm)),
            fitted.validation_accuracy, fitted.used_mirrors, std::move(fitted.held_out_scores)};
  }

  std::unique_ptr<Classifier> load(NamedArrays arrays,
                                   const ClassificationTask& task) const override {
    return std::make_unique<LinearSvm>(task,
                                       OneAgainstAllSvm::load(arrays, task, task.count_features()));
  }

 private:
  SvmOptions options_;
};

}  // namespace

FittedSvm fit_linear_svms(const TrainingSet& training_set, SvmOptions options, std::uint64_t seed,
                          Observer& observer) {
  const JoinedParts joined(training_set.task, training_set.signatures);
  const MatrixView rows = joined.rows();
  const bool uses_gram_matrix = rows.rows <= kMaxGramRows;
  const auto solver =
      uses_gram_matrix
          ? make_kernel_solver(compute_gram_matrix(simd::PairwiseMeasure::kProduct, rows))
          : make_descent_solver(rows, seed, training_set.on_block_read);
  FittedSvm fitted = fit_one_against_all(*solver, training_set, options, seed, observer);
  if (uses_gram_matrix) fitted.svm.weights = compute_primal_weights(fitted.svm.weights, rows);
  return fitted;
}

std::unique_ptr<ClassifierMethod> read_linear_svm(Settings& settings) {
  return std::make_unique<LinearSvmMethod>(SvmOptions::read(settings));
}

}  // namespace kinema
