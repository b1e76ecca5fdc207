#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kinema/dataset.h"
#include "kinema/error.h"
#include "kinema/recipe.h"
#include "kinema/run_options.h"

namespace kinema {

struct Prediction {
  /// The most likely class; none if the clip is static.
  std::optional<std::string> label;
  /// Every class that applies. Several only for a model trained on overlapping labels.
  std::vector<std::string> labels;
  /// A probability for each of the model's classes, in their order.
  std::vector<float> scores;
};

/// The result for one video of a batch: a prediction or an error.
struct PredictionResult {
  std::filesystem::path path;
  std::optional<Prediction> prediction;
  std::optional<Error> error;
};

/// A clip that was skipped, with the reason.
struct SkippedClip {
  std::string path;
  std::string reason;
};

/// A training clip, with the prediction of a classifier that was not trained on its group.
struct HeldOutClip {
  Clip clip;
  Prediction prediction;
};

struct TrainingSummary {
  std::uint64_t seed = 0;
  std::size_t clip_count = 0;
  std::vector<std::size_t> clips_per_class;
  /// Not stored in the model file.
  std::vector<SkippedClip> skipped;
  /// Accuracy in the cross-validation that set the classifier's parameters, if there was one.
  std::optional<double> validation_accuracy;
  /// Whether mirror images of the clips were trained on too.
  bool mirrored = false;
  /// The class predicted for a static clip, if a class was trained on static clips.
  std::optional<std::string> static_class;
  /// The clips on which `validation_accuracy` was measured. Not stored in the model file.
  std::vector<HeldOutClip> held_out_clips{};
};

/// A trained recogniser. Copies are cheap, and one model may be used from many threads.
class Model {
 public:
  static Model train(const Dataset& data, const Recipe& recipe, const RunOptions& options = {});
  static Model load(const std::filesystem::path& file);
  void save(const std::filesystem::path& file) const;
  /// The content of a model's file.
  static Model from_bytes(std::string_view bytes);
  std::string to_bytes() const;

  const std::vector<std::string>& classes() const;
  /// The classes that a scan reports: all but `kBackground`.
  const std::vector<std::string>& behaviours() const;
  const Recipe& recipe() const;
  const TrainingSummary& training_summary() const;
  /// The region and image frame rate of training. `fps` is set only if it overrode the timestamps
  /// of video files, which a model never does by itself.
  const VideoOptions& video_options() const;
  /// Returns `options` with the model's region and image frame rate where they give none. Every
  /// function that applies a model to video calls this.
  RunOptions resolve_options(RunOptions options) const;

  Prediction predict(const std::filesystem::path& video, const RunOptions& options = {}) const;
  /// Predicts `videos` in parallel, and calls `on_result` serially, in input order.
  void predict(std::span<const std::filesystem::path> videos, const RunOptions& options,
               const std::function<void(const PredictionResult&)>& on_result) const;
  /// The same for clips, which may be intervals, be in memory, or have vectors. Labels are ignored.
  void predict_clips(std::span<const Clip> clips, const RunOptions& options,
                     const std::function<void(const PredictionResult&)>& on_result) const;

  /// User-defined key-value pairs, stored in the model file. Kinema does not interpret them.
  std::map<std::string, std::string> metadata;

  struct Parts;
  explicit Model(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}
  const Parts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const Parts> parts_;
};

}  // namespace kinema
