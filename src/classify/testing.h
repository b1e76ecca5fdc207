#pragma once

// Synthetic training sets for the classifier tests.

#include <algorithm>

#include "classify/classifier.h"
#include "core/testing.h"

namespace kinema {

inline std::size_t find_most_probable_class(const std::vector<float>& probabilities) {
  return std::ranges::max_element(probabilities) - probabilities.begin();
}

/// Rows with Gaussian noise around one centre per class. Each group has one row of every class.
struct ClusterDataset {
  ClusterDataset(std::size_t class_count, int group_count, std::size_t feature_count, double noise,
                 std::uint64_t seed = 1)
      : task{{{0, feature_count}}, class_count}, rows(0, feature_count) {
    const Matrix centres = make_random_matrix(class_count, feature_count, 0);
    Random random(seed + 100);
    for (int group = 0; group < group_count; ++group) {
      for (std::size_t label = 0; label < class_count; ++label) {
        std::vector<float> row(centres.row(label).begin(), centres.row(label).end());
        for (float& value : row) value += static_cast<float>(noise * random.sample_normal());
        add_row(row, {{static_cast<int>(label)}, group});
      }
    }
  }

  void add_row(std::span<const float> row, TrainingExample example) {
    rows.append_row(row);
    examples.push_back(std::move(example));
  }
  TrainingSet make_training_set() const { return {task, rows, examples}; }

  double compute_accuracy(const Classifier& classifier) const {
    double correct_count = 0;
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      const std::vector<float> probabilities = classifier.predict_probabilities(rows.row(row));
      correct_count +=
          static_cast<int>(find_most_probable_class(probabilities)) == examples[row].labels[0] ? 1
                                                                                               : 0;
    }
    return correct_count / rows.rows();
  }

  ClassificationTask task;
  Matrix rows;
  std::vector<TrainingExample> examples;
};

inline FittedClassifier fit_test_classifier(std::string_view recipe,
                                            const TrainingSet& training_set,
                                            Observer& observer = Observer::get_null_observer()) {
  return read_classifier(Settings::parse(recipe))->fit(training_set, 1, observer);
}

}  // namespace kinema
