#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/arrays.h"
#include "core/settings.h"
#include "kinema/matrix.h"
#include "kinema/observer.h"

namespace kinema {

/// A range of a signature's columns, with the tags by which a vote partitions the signature.
struct SignaturePart {
  std::size_t first_column = 0;
  std::size_t column_count = 0;
  int channel_index = 0;
  /// Spatial and temporal scale index; 0 is the finest scale.
  std::array<int, 2> scale = {};
  /// Index into the encoder's dictionary sizes.
  int dictionary_index = 0;
  /// Whether the parts at other scales use the same codebook, and so are interchangeable with this
  /// one.
  bool has_shared_codebook = false;
};

/// The input layout and the output classes of a classifier.
struct ClassificationTask {
  /// In column order. Only the task of a voter has gaps between its parts.
  std::vector<SignaturePart> parts;
  std::size_t class_count = 0;
  /// Whether a row may have any number of labels, rather than exactly one.
  bool is_multilabel = false;
  /// The training rows, for a method that `needs_stored_rows`. They outlive the classifier.
  MatrixView stored_rows = {};

  std::size_t count_features() const;
};

/// The labels and metadata of one row of signatures.
struct TrainingExample {
  std::vector<int> labels;
  /// Rows of one group are related, so validation never separates them.
  int group = 0;
  /// A mirror image has the group of its original. It is trained on, but never validated on.
  bool is_mirrored = false;
  /// If set on only some rows, parameters are selected on those rows instead of by
  /// cross-validation.
  bool is_validation = false;
};

struct TrainingSet {
  ClassificationTask task;
  MatrixView signatures;
  /// One for each row.
  std::vector<TrainingExample> examples;
  /// Excludes the mirrored rows if they significantly increase the validation loss.
  bool mirrors_optional = false;
  /// Called periodically during a pass over the rows, which may be backed by a file.
  std::function<void()> on_block_read = [] {};
};

class Classifier {
 public:
  virtual ~Classifier() = default;

  /// Returns one probability per class. They sum to 1 unless the task is multi-label. Thread-safe.
  virtual std::vector<float> predict_probabilities(std::span<const float> signature) const = 0;
  /// Returns one row of weights per class if each class's score is a weighted sum of the signature
  /// plus a bias, and otherwise an empty matrix.
  virtual MatrixView get_linear_weights() const { return {}; }
  virtual NamedArrays save() const = 0;
};

/// Maps a row index to the probabilities predicted for that row while it was held out.
using HeldOutScores = std::map<std::size_t, std::vector<float>>;

struct FittedClassifier {
  std::unique_ptr<Classifier> classifier;
  /// Mean accuracy per class on held-out groups of the training rows, where that could be measured.
  std::optional<double> validation_accuracy;
  bool used_mirrors = false;
  HeldOutScores held_out_scores{};
};

/// A classifier type with its options.
class ClassifierMethod {
 public:
  virtual ~ClassifierMethod() = default;

  /// Sends only warnings to `observer`, so several fits may share it.
  virtual FittedClassifier fit(const TrainingSet& training_set, std::uint64_t seed,
                               Observer& observer) const = 0;
  /// The inverse of Classifier::save. Throws if the shapes in `arrays` do not match `task`.
  virtual std::unique_ptr<Classifier> load(NamedArrays arrays,
                                           const ClassificationTask& task) const = 0;
  /// Whether its classifiers compare inputs with ClassificationTask::stored_rows. `read_classifier`
  /// ensures that one copy of those rows is stored and saved, however many voters use them.
  virtual bool needs_stored_rows() const { return false; }
  /// Throws if `fit` would reject `row_count` rows, so that a caller can check before computing
  /// them.
  virtual void check_row_count(std::size_t /*row_count*/) const {}
};

/// Reads a recipe's [classifier] table.
std::unique_ptr<ClassifierMethod> read_classifier(Settings settings);

}  // namespace kinema
