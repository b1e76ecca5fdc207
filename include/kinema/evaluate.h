#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "kinema/dataset.h"
#include "kinema/metrics.h"
#include "kinema/model.h"
#include "kinema/protocol.h"
#include "kinema/recipe.h"
#include "kinema/run_options.h"

namespace kinema {

struct TestedClip {
  Clip clip;
  Prediction prediction;
  /// An index into `Evaluation::folds`.
  std::size_t fold_index = 0;
};

struct FoldSummary {
  /// The held-out group, or the fold's number.
  std::string name;
  std::size_t training_clip_count = 0;
  std::size_t test_clip_count = 0;
  double accuracy = 0;
  double mean_class_accuracy = 0;
  double mean_average_precision = 0;
  /// Whether mirror images of the training clips were trained on too.
  bool mirrored = false;
};

/// A metric's mean over several splits, and its sample standard deviation.
struct MeanAndDeviation {
  double mean = 0;
  double deviation = 0;
};

struct SplitAverages {
  MeanAndDeviation accuracy;
  MeanAndDeviation mean_class_accuracy;
  MeanAndDeviation mean_average_precision;
};

struct Evaluation {
  /// One of `kProtocolNames`, "model" when a trained model was tested, or "cross-set".
  std::string protocol;
  /// Text for the output: what was read, how it was grouped and how it was divided.
  std::string data_description;
  std::string grouping_description;
  std::string protocol_description;
  /// The order of all scores and of the metrics' rows and columns.
  std::vector<std::string> classes;
  /// Over the predictions of all folds together.
  Metrics metrics;
  /// Metrics of scanning the complete test videos, if the dataset has recordings.
  std::optional<ScanMetrics> scan;
  std::vector<FoldSummary> folds;
  /// Each clip that was tested, in the data set's order: once for every fold that tested it.
  std::vector<TestedClip> clips;
  std::vector<SkippedClip> skipped;
  /// Only a part of a published set was used. `data_description` says how much.
  bool partial = false;
  /// Set if each fold is an independent split, as with repeated splits and UCF101's three.
  std::optional<SplitAverages> split_averages{};
};

/// Trains a model for each fold, on that fold's training clips alone, and tests it on the rest.
Evaluation evaluate(const Dataset& data, const Recipe& recipe,
                    const EvaluateOptions& evaluate_options = {}, const RunOptions& options = {});

/// Trains on `training` like `Model::train`, and tests on the held-out clips of `test`, or on all
/// if it has no splits. Classes are matched by name, ignoring case, punctuation and English
/// suffixes. Test clips of an unmatched class are excluded, and the description reports this.
Evaluation evaluate_across_datasets(const Dataset& training, const Dataset& test,
                                    const Recipe& recipe, const RunOptions& options = {});

/// Tests a model on the set's held-out clips if it has splits, and otherwise on all its clips.
/// Throws if they have a class that the model lacks.
Evaluation evaluate(const Dataset& data, const Model& model, const RunOptions& options = {});

/// Returns the precision-recall curve of `evaluation.classes[class_index]`: a point at each score
/// where recall increases, by descending score. As a step function, with each precision extended
/// back to the previous recall, its area is the average precision. Empty for a class without test
/// clips.
std::vector<CurvePoint> compute_precision_recall_curve(const Evaluation& evaluation,
                                                       std::size_t class_index);

}  // namespace kinema
