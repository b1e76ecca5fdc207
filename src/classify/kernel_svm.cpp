#include "classify/kernel_svm.h"

#include <cmath>
#include <numeric>

#include "classify/gram.h"
#include "classify/one_against_all.h"
#include "classify/parts.h"
#include "core/throw_error.h"

namespace kinema {
namespace {

/// A kernel is a function of a measure times gamma.
struct SvmKernel {
  std::string_view name;
  simd::PairwiseMeasure measure;
  float (*transform)(float);

  void apply(float gamma, std::span<float> measures) const {
    for (float& value : measures) value = transform(gamma * value);
  }
};

float apply_identity(float similarity) { return similarity; }
float apply_exponential_decay(float distance) { return std::exp(-distance); }
// With a negative offset the matrix is nearly positive definite (Lin and Lin 2003).
float apply_shifted_tanh(float product) { return std::tanh(product - 1); }

constexpr std::array kKernels = {
    SvmKernel{"linear", simd::PairwiseMeasure::kProduct, apply_identity},
    SvmKernel{"rbf", simd::PairwiseMeasure::kSquaredEuclidean, apply_exponential_decay},
    SvmKernel{"sigmoid", simd::PairwiseMeasure::kProduct, apply_shifted_tanh},
    SvmKernel{"intersection", simd::PairwiseMeasure::kIntersection, apply_identity},
    SvmKernel{"chi-squared", simd::PairwiseMeasure::kChiSquared, apply_exponential_decay},
};

/// The mean distance between two rows, or the mean similarity of a row with itself.
double compute_mean_measure(const Matrix& measures) {
  const double row_count = measures.rows();
  double trace = 0;
  for (std::size_t row = 0; row < measures.rows(); ++row) trace += measures(row, row);
  if (trace > 0) return trace / row_count;
  const double total = std::reduce(measures.values().begin(), measures.values().end(), 0.0);
  return total > 0 ? total / (row_count * (row_count - 1)) : 1;
}

class KernelSvm final : public Classifier {
 public:
  KernelSvm(ClassificationTask task, SvmKernel kernel, float gamma, OneAgainstAllSvm svms)
      : task_(std::move(task)), kernel_(kernel), gamma_(gamma), svms_(std::move(svms)) {}

  std::vector<float> predict_probabilities(std::span<const float> signature) const override {
    std::vector<float> values = compute_stored_row_measures(kernel_.measure, signature, task_);
    kernel_.apply(gamma_, values);
    return svms_.predict_probabilities(values);
  }
  NamedArrays save() const override {
    NamedArrays arrays = svms_.save();
    arrays.insert("gamma", Matrix::from_row({&gamma_, 1}));
    return arrays;
  }

 private:
  ClassificationTask task_;
  SvmKernel kernel_;
  float gamma_;
  OneAgainstAllSvm svms_;
};

class KernelSvmMethod final : public ClassifierMethod {
 public:
  explicit KernelSvmMethod(Settings& settings)
      : kernel_(settings.get_registry_entry("kernel", "chi-squared", kKernels)),
        relative_gamma_(settings.get_double("gamma", 1, {1e-3, 1e3})),
        options_(SvmOptions::read(settings)) {}

  FittedClassifier fit(const TrainingSet& training_set, std::uint64_t seed,
                       Observer& observer) const override {
    check_row_count(training_set.signatures.rows);
    Matrix values = compute_gram_matrix(
        kernel_.measure, JoinedParts(training_set.task, training_set.signatures).rows());
    const auto gamma = static_cast<float>(relative_gamma_ / compute_mean_measure(values));
    kernel_.apply(gamma, values.values());
    FittedSvm fitted = fit_one_against_all(*make_kernel_solver(std::move(values)), training_set,
                                           options_, seed, observer);
    return {std::make_unique<KernelSvm>(training_set.task, kernel_, gamma, std::move(fitted.svm)),
            fitted.validation_accuracy, fitted.used_mirrors, std::move(fitted.held_out_scores)};
  }

  std::unique_ptr<Classifier> load(NamedArrays arrays,
                                   const ClassificationTask& task) const override {
    const float gamma = arrays.extract("gamma", 1, 1)(0, 0);
    if (gamma <= 0)
      throw_error(ErrorCode::kInvalidModel, "the kernel's gamma is {}, but must be positive",
                  gamma);
    return std::make_unique<KernelSvm>(task, kernel_, gamma,
                                       OneAgainstAllSvm::load(arrays, task, task.stored_rows.rows));
  }

  bool needs_stored_rows() const override { return true; }

  void check_row_count(std::size_t row_count) const override {
    if (row_count <= kMaxGramRows) return;
    throw_error(ErrorCode::kLimitExceeded,
                "a kernel SVM takes at most {} clips, mirror images included, and there are {}; "
                "linear-svm has no such limit",
                kMaxGramRows, row_count);
  }

 private:
  SvmKernel kernel_;
  double relative_gamma_;
  SvmOptions options_;
};

}  // namespace

std::unique_ptr<ClassifierMethod> read_kernel_svm(Settings& settings) {
  return std::make_unique<KernelSvmMethod>(settings);
}

}  // namespace kinema
