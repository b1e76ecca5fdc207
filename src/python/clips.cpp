#include <memory>

#include "bindings.h"
#include "kinema/clip_list.h"
#include "kinema/frame_array.h"
#include "run.h"

namespace kinema::python {
namespace {

/// Axes: frame, row, column, channel.
using PixelArray = nb::ndarray<nb::ro, nb::ndim<4>, nb::device::cpu>;
using IntervalTuple = std::tuple<double, double, bool>;

FrameArray::SampleType get_sample_type(const PixelArray& pixels) {
  if (pixels.dtype() == nb::dtype<std::uint8_t>()) return FrameArray::SampleType::kByte;
  if (pixels.dtype() == nb::dtype<float>()) return FrameArray::SampleType::kFloat;
  if (pixels.dtype() == nb::dtype<double>()) return FrameArray::SampleType::kDouble;
  throw nb::type_error("pixels must be uint8, float32 or float64");
}

void construct_file_input(VideoInput* video, const std::filesystem::path& path,
                          std::optional<double> image_rate) {
  new (video) VideoInput(path, nullptr, image_rate);
}

void construct_array_input(VideoInput* video, const std::filesystem::path& name,
                           const PixelArray& pixels, double fps) {
  const auto get_byte_stride = [&](int axis) {
    return pixels.stride(axis) * static_cast<std::ptrdiff_t>(pixels.itemsize());
  };
  const FrameArray array{
      pixels.data(),
      get_axis_length(pixels, 0),
      get_axis_length(pixels, 1),
      get_axis_length(pixels, 2),
      get_axis_length(pixels, 3),
      fps,
      get_sample_type(pixels),
      {get_byte_stride(0), get_byte_stride(1), get_byte_stride(2), get_byte_stride(3)},
      std::make_shared<PixelArray>(pixels)};
  new (video) VideoInput(name, std::make_shared<FrameArray>(array));
}

void construct_clip(Clip* storage, const VideoInput& video, std::optional<IntervalTuple> interval,
                    std::vector<float> vector) {
  Clip& clip = *new (storage) Clip;
  clip.path = video.path;
  clip.name = video.path.string();
  clip.frames = video.frames;
  clip.image_rate = video.image_rate;
  clip.vector = std::move(vector);
  if (!interval) return;
  const auto [start, end, clamp] = *interval;
  clip.interval = ClipInterval{start, end, clamp};
}

std::optional<IntervalTuple> get_interval_tuple(const Clip& clip) {
  if (!clip.interval) return std::nullopt;
  return IntervalTuple(clip.interval->start, clip.interval->end, clip.interval->clamp);
}

void bind_datasets(nb::module_& module) {
  nb::class_<DatasetOptions>(module, "DatasetOptions")
      .def(nb::init())
      .def_rw("group_by", &DatasetOptions::group_by)
      .def_rw("whole_videos", &DatasetOptions::whole_videos)
      .def_rw("keep_missing", &DatasetOptions::keep_missing)
      .def_rw("subjects", &DatasetOptions::subjects)
      .def_rw("point_window", &DatasetOptions::point_window)
      .def_rw("tiers", &DatasetOptions::tiers)
      .def_rw("tier_labels", &DatasetOptions::tier_labels)
      .def_rw("split_lists", &DatasetOptions::split_lists)
      .def_rw("split", &DatasetOptions::split)
      .def_rw("ignored_labels", &DatasetOptions::ignored_labels)
      .def_rw("label_map", &DatasetOptions::label_map)
      .def("set_annotated_range", [](DatasetOptions& options, std::string_view text) {
        options.annotated_ranges = AnnotatedRangeSpec::parse(text);
      });

  nb::class_<Dataset>(module, "Dataset")
      .def_prop_ro("clips", [](const Dataset& data) { return data.clips; })
      .def_prop_ro("files", &Dataset::list_files, "The dataset's annotation files and videos.")
      .def_ro("classes", &Dataset::classes)
      .def_prop_ro("description",
                   [](const Dataset& data) { return to_python_string(data.description); })
      .def_prop_ro("grouping",
                   [](const Dataset& data) { return to_python_string(data.grouping.description); });

  module.def(
      "load_dataset",
      [](const std::vector<std::filesystem::path>& paths, const DatasetOptions& options,
         const Run& run) { return load_dataset(paths, options, *run.options().observer); },
      "paths"_a, "options"_a, "run"_a, GilReleaseGuard());
  module.def("make_dataset", make_dataset, "clips"_a, GilReleaseGuard());
}

}  // namespace

void bind_clips(nb::module_& module) {
  nb::class_<VideoInput>(module, "VideoInput")
      .def("__init__", construct_file_input, "path"_a, "image_rate"_a = nb::none())
      .def("__init__", construct_array_input, "name"_a, "pixels"_a.noconvert(), "fps"_a);

  nb::enum_<Split>(module, "Split")
      .value("NONE", Split::kNone)
      .value("TRAIN", Split::kTrain)
      .value("VALIDATION", Split::kValidation)
      .value("TEST", Split::kTest);

  nb::class_<Clip>(module, "Clip")
      .def("__init__", construct_clip, "video"_a, "interval"_a.none(), "vector"_a)
      .def_ro("path", &Clip::path)
      .def_ro("image_rate", &Clip::image_rate)
      .def_prop_ro("interval", get_interval_tuple,
                   "(start, end, clamp). With clamp, end may exceed the video's duration.")
      .def_rw("labels", &Clip::labels)
      .def_rw("group", &Clip::group)
      .def_ro("split", &Clip::split)
      .def("describe", [](const Clip& clip) { return to_python_string(clip.describe()); });

  bind_datasets(module);
}

}  // namespace kinema::python
