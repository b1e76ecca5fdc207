#include "classify/nearest_neighbour.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "classify/calibration.h"
#include "classify/parts.h"

namespace kinema {
namespace {

struct DistanceMetric {
  std::string_view name;
  simd::PairwiseMeasure measure;
};

constexpr std::array kDistanceMetrics = {
    DistanceMetric{"chi-squared", simd::PairwiseMeasure::kChiSquared},
    DistanceMetric{"l1", simd::PairwiseMeasure::kManhattan},
    DistanceMetric{"euclidean", simd::PairwiseMeasure::kSquaredEuclidean},
};

/// Nearest-neighbour search over the training rows.
class NeighbourIndex {
 public:
  /// `targets` has a row per stored row and a column per class: 1 if the row has that label, -1 if
  /// not, and 0 in every column for an excluded row.
  NeighbourIndex(ClassificationTask task, simd::PairwiseMeasure measure, Matrix targets)
      : task_(std::move(task)), measure_(measure), targets_(std::move(targets)) {
    for (std::size_t row = 0; row < targets_.rows(); ++row) {
      is_zero_row_.push_back(is_zero_signature(task_, task_.stored_rows.row(row)));
    }
  }

  const Matrix& targets() const { return targets_; }

  /// Returns, per class, the relative margin between its nearest row and the nearest row of any
  /// other class.
  std::vector<float> compute_decisions(std::span<const float> signature) const {
    const std::vector<float> distances = compute_stored_row_measures(measure_, signature, task_);
    const bool is_zero_query = is_zero_signature(task_, signature);
    std::vector<float> positive_distances(task_.class_count, INFINITY);
    std::vector<float> negative_distances(task_.class_count, INFINITY);
    for (std::size_t row = 0; row < distances.size(); ++row) {
      // Two sparse histograms are each nearer to an all-zero histogram than to each other.
      if (is_zero_row_[row] && !is_zero_query) continue;
      for (std::size_t label = 0; label < task_.class_count; ++label) {
        if (targets_(row, label) == 0) continue;
        float& min_distance =
            targets_(row, label) > 0 ? positive_distances[label] : negative_distances[label];
        min_distance = std::min(min_distance, distances[row]);
      }
    }
    std::ranges::transform(positive_distances, negative_distances, positive_distances.begin(),
                           compute_margin);
    return positive_distances;
  }

 private:
  static float compute_margin(float positive_distance, float negative_distance) {
    constexpr float kGain = 4;  // Scales typical margins to the range of SVM decision values.
    if (positive_distance == negative_distance) return 0;
    if (std::isinf(positive_distance) || std::isinf(negative_distance))
      return positive_distance < negative_distance ? kGain : -kGain;
    return kGain * (negative_distance - positive_distance) /
           (negative_distance + positive_distance);
  }

  ClassificationTask task_;
  simd::PairwiseMeasure measure_;
  Matrix targets_;
  std::vector<bool> is_zero_row_;
};

class NearestNeighbour final : public Classifier {
 public:
  NearestNeighbour(NeighbourIndex neighbours, Calibration calibration)
      : neighbours_(std::move(neighbours)), calibration_(std::move(calibration)) {}

  std::vector<float> predict_probabilities(std::span<const float> signature) const override {
    return calibration_.compute_probabilities(neighbours_.compute_decisions(signature));
  }
  NamedArrays save() const override {
    NamedArrays arrays;
    arrays.insert("sides", neighbours_.targets());
    calibration_.save(arrays);
    return arrays;
  }

 private:
  NeighbourIndex neighbours_;
  Calibration calibration_;
};

class NearestNeighbourMethod final : public ClassifierMethod {
 public:
  explicit NearestNeighbourMethod(DistanceMetric distance) : measure_(distance.measure) {}

  FittedClassifier fit(const TrainingSet& training_set, std::uint64_t seed,
                       Observer& observer) const override {
    const std::vector<ValidationFold> folds = make_validation_folds(training_set, seed, observer);
    bool use_mirrors = can_use_mirrors(training_set, folds);
    ValidationResult validation = cross_validate(training_set, folds, use_mirrors);
    if (use_mirrors && training_set.mirrors_optional) {
      ValidationResult unmirrored = cross_validate(training_set, folds, false);
      use_mirrors = !is_mirroring_harmful(validation.losses, unmirrored.losses);
      if (!use_mirrors) validation = std::move(unmirrored);
    }
    std::vector<std::size_t> rows(training_set.examples.size());
    std::iota(rows.begin(), rows.end(), 0);
    return {std::make_unique<NearestNeighbour>(build_index(training_set, rows, use_mirrors),
                                               validation.calibration),
            validation.accuracy, use_mirrors, std::move(validation.scores)};
  }

  std::unique_ptr<Classifier> load(NamedArrays arrays,
                                   const ClassificationTask& task) const override {
    NeighbourIndex neighbours(task, measure_,
                              arrays.extract("sides", task.stored_rows.rows, task.class_count));
    return std::make_unique<NearestNeighbour>(std::move(neighbours),
                                              Calibration::load(arrays, task));
  }

  bool needs_stored_rows() const override { return true; }

 private:
  NeighbourIndex build_index(const TrainingSet& training_set, const std::vector<std::size_t>& rows,
                             bool use_mirrors) const {
    Matrix targets(training_set.examples.size(), training_set.task.class_count);
    for (const std::size_t row : rows) {
      if (training_set.examples[row].is_mirrored && !use_mirrors) continue;
      std::ranges::fill(targets.row(row), -1);
      for (const int label : training_set.examples[row].labels) targets(row, label) = 1;
    }
    return {training_set.task, measure_, std::move(targets)};
  }

  ValidationResult cross_validate(const TrainingSet& training_set,
                                  const std::vector<ValidationFold>& folds,
                                  bool use_mirrors) const {
    HeldOutDecisions held_out{{}, Matrix(0, training_set.task.class_count)};
    for (const ValidationFold& fold : folds) {
      const NeighbourIndex neighbours = build_index(training_set, fold.training_rows, use_mirrors);
      for (const std::size_t row : fold.held_out_rows) {
        held_out.examples.push_back(&training_set.examples[row]);
        held_out.decisions.append_row(
            neighbours.compute_decisions(training_set.signatures.row(row)));
      }
    }
    return ValidationResult::compute(held_out, training_set);
  }

  simd::PairwiseMeasure measure_;
};

}  // namespace

std::unique_ptr<ClassifierMethod> read_nearest_neighbour(Settings& settings) {
  return std::make_unique<NearestNeighbourMethod>(
      settings.get_registry_entry("distance", "chi-squared", kDistanceMetrics));
}

}  // namespace kinema
