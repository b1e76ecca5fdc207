#include "bindings.h"
#include "kinema/feature_table.h"
#include "run.h"

namespace kinema::python {

void bind_feature_tables(nb::module_& module) {
  nb::class_<FeatureTable>(module, "FeatureTable")
      .def_ro("starts", &FeatureTable::starts)
      .def_ro("ends", &FeatureTable::ends)
      .def("move_sources", [](FeatureTable& table) {
        std::vector<std::pair<std::string, FloatArray>> sources;
        for (auto& [name, values] : std::exchange(table.sources, {}))
          sources.emplace_back(name, to_numpy_array(std::move(values)));
        return sources;
      });

  nb::class_<FeatureExtractor>(module, "FeatureExtractor")
      .def_static(
          "fit",
          [](const std::vector<VideoInput>& videos, const Recipe& recipe, const Run& run) {
            return FeatureExtractor::fit(videos, recipe, run.options());
          },
          "videos"_a, "recipe"_a, "run"_a, GilReleaseGuard())
      .def_static("from_model", &FeatureExtractor::from_model, "model"_a)
      .def(
          "extract",
          [](const FeatureExtractor& extractor, const VideoInput& video, const Run& run) {
            return extractor.extract(video, run.options());
          },
          "video"_a, "run"_a, GilReleaseGuard());
}

}  // namespace kinema::python
