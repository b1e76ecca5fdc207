#include "classify/one_against_all.h"

#include <algorithm>
#include <numeric>

#include "classify/gram.h"
#include "classify/imbalance.h"

namespace kinema {
namespace {

// The first is the default: with few clips in many dimensions, a nearly hard margin is safe.
constexpr double kCandidateCosts[] = {100, 3, 0.3};

/// Returns the weights of `svms` as rows, and their biases.
std::pair<Matrix, Matrix> stack_svm_parameters(std::span<const BinarySvm> svms) {
  Matrix weights(0, svms.front().weights.size());
  Matrix biases(1, svms.size());
  for (const BinarySvm& svm : svms) {
    biases(0, weights.rows()) = svm.bias;
    weights.append_row(svm.weights);
  }
  return {std::move(weights), std::move(biases)};
}

/// One parameter setting and its cross-validation results.
struct ParameterTrial {
  double cost;
  bool use_mirrors;
  /// One SVM per fold and class, in fold-major order.
  std::vector<BinarySvm> svms;
  HeldOutDecisions held_out;
  ValidationResult validation;
};

class SvmTrainer {
 public:
  SvmTrainer(const SvmSolver& solver, const TrainingSet& training_set, bool balanced,
             std::vector<ValidationFold> folds)
      : solver_(solver),
        training_set_(training_set),
        balanced_(balanced),
        folds_(std::move(folds)) {}

  const std::vector<ValidationFold>& folds() const { return folds_; }

  /// One binary SVM to be trained.
  struct TrainingJob {
    const std::vector<std::size_t>* rows;
    std::size_t label;
    BinarySvm* svm;
  };

  void train_svms(std::span<const TrainingJob> jobs, double cost, bool use_mirrors) const {
    constexpr std::size_t kMaxBatchSize = 128;  // Each problem takes a few bytes per row.
    while (!jobs.empty()) {
      std::vector<SvmProblem> problems;
      std::vector<TrainingJob> batch_jobs;
      for (; !jobs.empty() && batch_jobs.size() < kMaxBatchSize; jobs = jobs.subspan(1)) {
        if (auto problem = build_problem(jobs.front(), cost, use_mirrors)) {
          problems.push_back(std::move(*problem));
          batch_jobs.push_back(jobs.front());
        }
      }
      std::vector<BinarySvm> svms = solver_.solve(problems);
      for (std::size_t index = 0; index < batch_jobs.size(); ++index) {
        store_svm(batch_jobs[index], std::move(svms[index]));
      }
    }
  }

  /// `higher_cost_trial` has a larger C. Its SVMs whose multipliers are all below `cost` are
  /// reused.
  ParameterTrial cross_validate(double cost, bool use_mirrors,
                                const ParameterTrial* higher_cost_trial = nullptr) const {
    const std::size_t class_count = training_set_.task.class_count;
    std::vector<BinarySvm> svms(folds_.size() * class_count);
    std::vector<TrainingJob> jobs;
    for (std::size_t index = 0; index < svms.size(); ++index) {
      if (higher_cost_trial != nullptr &&
          higher_cost_trial->svms[index].max_cost_fraction * higher_cost_trial->cost < cost) {
        svms[index] = higher_cost_trial->svms[index];
      } else {
        jobs.push_back(
            {&folds_[index / class_count].training_rows, index % class_count, &svms[index]});
      }
    }
    train_svms(jobs, cost, use_mirrors);
    HeldOutDecisions held_out = compute_held_out_decisions(svms);
    ValidationResult validation = ValidationResult::compute(held_out, training_set_);
    return {cost, use_mirrors, std::move(svms), std::move(held_out), std::move(validation)};
  }

 private:
  /// Returns nullopt if all rows are positive or all are negative, and sets `job.svm` to that
  /// constant decision.
  std::optional<SvmProblem> build_problem(const TrainingJob& job, double cost,
                                          bool use_mirrors) const {
    std::vector<BinaryLabeledRow> labeled_rows;
    for (const std::size_t row : *job.rows) {
      const TrainingExample& example = training_set_.examples[row];
      if (use_mirrors || !example.is_mirrored)
        labeled_rows.push_back({row, has_class_label(example, job.label)});
    }
    const double positive_count =
        std::ranges::count_if(labeled_rows, &BinaryLabeledRow::is_positive);
    const double negative_count = labeled_rows.size() - positive_count;
    if (positive_count == 0 || negative_count == 0) {
      *job.svm = {std::vector<float>(solver_.get_inputs().cols),
                  positive_count == 0 ? -1.0F : 1.0F};
      return std::nullopt;
    }
    constexpr double kMinVariance = 1e-9;  // Below this all rows are identical, so C has no effect.
    const double scaled_cost =
        solver_.get_variance() > kMinVariance ? cost / solver_.get_variance() : cost;
    const double half_row_count = labeled_rows.size() / 2.0;
    return SvmProblem{std::move(labeled_rows),
                      balanced_ ? ClassCosts{scaled_cost * half_row_count / positive_count,
                                             scaled_cost * half_row_count / negative_count}
                                : ClassCosts{scaled_cost, scaled_cost}};
  }

  void store_svm(const TrainingJob& job, BinarySvm svm) const {
    // Multi-label classes are scored independently, each with its own calibration.
    if (balanced_ && !training_set_.task.is_multilabel) {
      const float gain = compute_imbalance_gains(training_set_, *job.rows)[job.label];
      for (float& weight : svm.weights) weight *= gain;
      svm.bias = gain * (svm.bias + 1) - 1;
    }
    *job.svm = std::move(svm);
  }

  HeldOutDecisions compute_held_out_decisions(const std::vector<BinarySvm>& svms) const {
    const std::size_t class_count = training_set_.task.class_count;
    constexpr std::size_t kBlockRows = 512;
    HeldOutDecisions held_out{{}, Matrix(0, class_count)};
    for (std::size_t fold = 0; fold < folds_.size(); ++fold) {
      const auto [weights, biases] =
          stack_svm_parameters(std::span(svms).subspan(fold * class_count, class_count));
      for (const std::size_t row : folds_[fold].held_out_rows) {
        held_out.examples.push_back(&training_set_.examples[row]);
        held_out.decisions.append_row(
            compute_decision_values(weights, biases, solver_.get_inputs().row(row)));
        if (held_out.examples.size() % kBlockRows == 0) training_set_.on_block_read();
      }
    }
    return held_out;
  }

  const SvmSolver& solver_;
  const TrainingSet& training_set_;
  bool balanced_;
  std::vector<ValidationFold> folds_;
};

ParameterTrial select_best_trial(const SvmTrainer& trainer, const TrainingSet& training_set,
                                 SvmOptions options) {
  const bool has_mirrors = can_use_mirrors(training_set, trainer.folds());
  ParameterTrial initial_trial =
      trainer.cross_validate(options.cost > 0 ? options.cost : kCandidateCosts[0], has_mirrors);
  if (initial_trial.validation.losses.empty()) return initial_trial;
  if (has_mirrors && training_set.mirrors_optional) {
    ParameterTrial unmirrored_trial = trainer.cross_validate(initial_trial.cost, false);
    if (is_mirroring_harmful(initial_trial.validation.losses, unmirrored_trial.validation.losses))
      initial_trial = std::move(unmirrored_trial);
  }
  if (options.cost > 0) return initial_trial;
  ParameterTrial best = initial_trial;
  for (const double cost : std::span(kCandidateCosts).subspan(1)) {
    ParameterTrial lower_cost_trial =
        trainer.cross_validate(cost, initial_trial.use_mirrors, &initial_trial);
    if (is_significantly_lower(lower_cost_trial.validation.losses, best.validation.losses, 1))
      best = std::move(lower_cost_trial);
  }
  return best;
}

}  // namespace

std::vector<float> compute_decision_values(const Matrix& weights, const Matrix& biases,
                                           std::span<const float> input) {
  std::vector<float> values = compute_row_measures(simd::PairwiseMeasure::kProduct, input, weights);
  for (std::size_t label = 0; label < values.size(); ++label) values[label] += biases(0, label);
  return values;
}

SvmOptions SvmOptions::read(Settings& settings) {
  // LIBSVM does not converge if its multipliers underflow.
  constexpr double kMinCost = 1e-6;
  const double cost = settings.get_double("cost", 0, {0, 1e6});
  if (cost > 0 && cost < kMinCost) settings.reject_value("cost", "must be 0, or at least 1e-6");
  return {cost, settings.get_bool("balanced", true)};
}

OneAgainstAllSvm OneAgainstAllSvm::load(NamedArrays& arrays, const ClassificationTask& task,
                                        std::size_t input_size) {
  return {arrays.extract("weights", task.class_count, input_size),
          arrays.extract("biases", 1, task.class_count), Calibration::load(arrays, task)};
}

NamedArrays OneAgainstAllSvm::save() const {
  NamedArrays arrays;
  arrays.insert("weights", weights);
  arrays.insert("biases", biases);
  calibration.save(arrays);
  return arrays;
}

std::vector<float> OneAgainstAllSvm::predict_probabilities(std::span<const float> input) const {
  return calibration.compute_probabilities(compute_decision_values(weights, biases, input));
}

FittedSvm fit_one_against_all(const SvmSolver& solver, const TrainingSet& training_set,
                              SvmOptions options, std::uint64_t seed, Observer& observer) {
  const SvmTrainer trainer(solver, training_set, options.balanced,
                           make_validation_folds(training_set, seed, observer));
  const ParameterTrial best = select_best_trial(trainer, training_set, options);
  std::vector<std::size_t> rows(training_set.examples.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<BinarySvm> svms(training_set.task.class_count);
  std::vector<SvmTrainer::TrainingJob> jobs;
  jobs.reserve(svms.size());
  for (BinarySvm& svm : svms) jobs.push_back({&rows, jobs.size(), &svm});
  trainer.train_svms(jobs, best.cost, best.use_mirrors);
  auto [weights, biases] = stack_svm_parameters(svms);
  return {{std::move(weights), std::move(biases), best.validation.calibration},
          best.validation.accuracy,
          best.use_mirrors,
          best.held_out,
          best.validation.scores};
}

}  // namespace kinema
