#include "bindings.h"
#include "kinema/evaluate.h"
#include "kinema/output.h"
#include "kinema/report.h"
#include "run.h"

namespace kinema::python {
namespace {

void bind_metrics(nb::module_& module) {
  nb::class_<ConfidenceInterval>(module, "ConfidenceInterval")
      .def_ro("low", &ConfidenceInterval::low)
      .def_ro("high", &ConfidenceInterval::high);

  nb::class_<Metrics>(module, "Metrics")
      .def_ro("accuracy", &Metrics::accuracy)
      .def_ro("mean_class_accuracy", &Metrics::mean_class_accuracy)
      .def_ro("mean_class_accuracy_interval", &Metrics::mean_class_accuracy_interval)
      .def_ro("mean_average_precision", &Metrics::mean_average_precision)
      .def_ro("confusion", &Metrics::confusion);

  module.attr("EVENT_OVERLAPS") = kEventOverlaps;
  nb::class_<EventMetrics>(module, "EventMetrics")
      .def_ro("precision", &EventMetrics::precision)
      .def_ro("recall", &EventMetrics::recall)
      .def_ro("f1", &EventMetrics::f1)
      .def_ro("average_precision", &EventMetrics::average_precision);

  nb::class_<ScanClassMetrics>(module, "ScanClassMetrics")
      .def_ro("label", &ScanClassMetrics::label)
      .def_ro("seconds", &ScanClassMetrics::seconds)
      .def_ro("annotated", &ScanClassMetrics::annotated_event_count)
      .def_ro("frame_f1", &ScanClassMetrics::frame_f1)
      .def_ro("kappa", &ScanClassMetrics::kappa)
      .def_ro("events", &ScanClassMetrics::events);

  nb::class_<ScanMetrics>(module, "ScanMetrics")
      .def_ro("videos", &ScanMetrics::video_count)
      .def_ro("seconds", &ScanMetrics::seconds)
      .def_ro("frame_accuracy", &ScanMetrics::frame_accuracy)
      .def_ro("mean_frame_f1", &ScanMetrics::mean_frame_f1)
      .def_ro("kappa", &ScanMetrics::kappa)
      .def_ro("edit_score", &ScanMetrics::edit_score)
      .def_ro("events", &ScanMetrics::events)
      .def_ro("per_class", &ScanMetrics::per_class);

  nb::class_<TestedClip>(module, "TestedClip")
      .def_ro("clip", &TestedClip::clip)
      .def_ro("prediction", &TestedClip::prediction)
      .def_ro("fold", &TestedClip::fold_index);

  nb::class_<Evaluation>(module, "Evaluation")
      .def_ro("protocol", &Evaluation::protocol)
      .def_prop_ro("descriptions",
                   [](const Evaluation& result) {
                     return std::vector{to_python_string(result.data_description),
                                        to_python_string(result.grouping_description),
                                        to_python_string(result.protocol_description)};
                   })
      .def_ro("partial", &Evaluation::partial)
      .def_ro("classes", &Evaluation::classes)
      .def_ro("metrics", &Evaluation::metrics)
      .def_ro("scan", &Evaluation::scan)
      .def_ro("clips", &Evaluation::clips)
      .def_ro("skipped", &Evaluation::skipped);
}

Evaluation evaluate_recipe(const Dataset& data, const Recipe& recipe,
                           const std::optional<std::string>& protocol,
                           std::optional<int> fold_count, std::optional<int> repeat_count,
                           std::optional<double> test_fraction, const Run& run) {
  EvaluateOptions evaluate_options{std::nullopt, fold_count, repeat_count, test_fraction};
  if (protocol) evaluate_options.protocol = parse_protocol(*protocol);
  return evaluate(data, recipe, evaluate_options, run.options());
}

}  // namespace

void bind_evaluation(nb::module_& module) {
  bind_metrics(module);
  module.def("evaluate_recipe", evaluate_recipe, "data"_a, "recipe"_a, "protocol"_a.none(),
             "folds"_a.none(), "repeats"_a.none(), "test_share"_a.none(), "run"_a,
             GilReleaseGuard());
  module.def(
      "evaluate_model",
      [](const Dataset& data, const Model& model, const Run& run) {
        return evaluate(data, model, run.options());
      },
      "data"_a, "model"_a, "run"_a, GilReleaseGuard());
  module.def(
      "write_report",
      [](const std::filesystem::path& file, const Evaluation& evaluation, const Recipe& recipe,
         const std::filesystem::path& data, bool thumbnails, const Run& run) {
        write_report(file, evaluation, recipe, {data, {}, thumbnails, run.options()});
      },
      "file"_a, "evaluation"_a, "recipe"_a, "data"_a, "thumbnails"_a, "run"_a, GilReleaseGuard());
  module.def(
      "check_output",
      [](const std::filesystem::path& output, const std::vector<std::filesystem::path>& inputs,
         bool is_model) {
        check_output(output, inputs, is_model ? OutputKind::kModel : OutputKind::kResult);
      },
      "output"_a, "inputs"_a, "is_model"_a);
}

}  // namespace kinema::python
