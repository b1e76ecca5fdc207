#include "bindings.h"
#include "kinema/encoder.h"
#include "kinema/model.h"
#include "run.h"

namespace kinema::python {
namespace {

void bind_results(nb::module_& module) {
  nb::class_<Prediction>(module, "Prediction")
      .def_ro("label", &Prediction::label)
      .def_ro("labels", &Prediction::labels)
      .def_ro("scores", &Prediction::scores);

  nb::class_<PredictionResult>(module, "PredictionResult")
      .def_ro("prediction", &PredictionResult::prediction)
      .def_prop_ro(
          "error", [](const PredictionResult& outcome) { return to_python_error(outcome.error); },
          nb::sig(kErrorPropertySignature));

  nb::class_<SkippedClip>(module, "SkippedClip")
      .def_prop_ro("path", [](const SkippedClip& clip) { return to_python_string(clip.path); })
      .def_prop_ro("reason", [](const SkippedClip& clip) { return to_python_string(clip.reason); });

  nb::class_<TrainingSummary>(module, "TrainingSummary")
      .def_ro("seed", &TrainingSummary::seed)
      .def_ro("clips", &TrainingSummary::clip_count)
      .def_ro("clips_per_class", &TrainingSummary::clips_per_class)
      .def_ro("skipped", &TrainingSummary::skipped)
      .def_ro("validation_accuracy", &TrainingSummary::validation_accuracy);
}

std::vector<PredictionResult> predict_all_clips(const Model& model, const std::vector<Clip>& clips,
                                                const Run& run) {
  std::vector<PredictionResult> outcomes;
  model.predict_clips(clips, run.options(),
                      [&](const PredictionResult& outcome) { outcomes.push_back(outcome); });
  return outcomes;
}

}  // namespace

void bind_models(nb::module_& module) {
  bind_results(module);

  bind_serializable<Model>(module, "Model")
      .def_static(
          "train",
          [](const Dataset& data, const Recipe& recipe, const Run& run) {
            return Model::train(data, recipe, run.options());
          },
          "data"_a, "recipe"_a, "run"_a, GilReleaseGuard())
      .def_static("load", &Model::load, "file"_a, GilReleaseGuard())
      .def("save", &Model::save, "file"_a, GilReleaseGuard())
      .def("predict", predict_all_clips, "clips"_a, "run"_a, GilReleaseGuard())
      .def_prop_ro("classes", &Model::classes)
      .def_prop_ro("behaviours", &Model::behaviours)
      .def_prop_ro("recipe", &Model::recipe)
      .def_prop_ro("training", &Model::training_summary)
      .def_prop_ro("roi",
                   [](const Model& model) -> std::optional<std::array<int, 4>> {
                     const std::optional<Roi> roi = model.video_options().roi;
                     if (!roi) return std::nullopt;
                     return std::array{roi->left, roi->top, roi->width, roi->height};
                   })
      .def_prop_ro("file_fps", [](const Model& model) { return model.video_options().fps; })
      .def_prop_ro("image_fps",
                   [](const Model& model) { return model.video_options().default_fps; })
      .def_rw("metadata", &Model::metadata);

  bind_serializable<VideoEncoder>(module, "VideoEncoder")
      .def_static(
          "fit",
          [](const std::vector<Clip>& clips, const Recipe& recipe, const Run& run) {
            return VideoEncoder::fit(clips, recipe, run.options());
          },
          "clips"_a, "recipe"_a, "run"_a, GilReleaseGuard())
      .def(
          "encode",
          [](const VideoEncoder& encoder, const std::vector<Clip>& clips, const Run& run) {
            return to_numpy_array(
                call_without_gil([&] { return encoder.encode(clips, run.options()); }));
          },
          "clips"_a, "run"_a)
      .def_prop_ro("size", &VideoEncoder::size);
}

}  // namespace kinema::python
