#include "kinema/stages.h"

#include "bindings.h"
#include "run.h"

namespace kinema::python {
namespace {

template <std::size_t kAxisCount>
using ContiguousArray =
    nb::ndarray<const float, nb::ndim<kAxisCount>, nb::c_contig, nb::device::cpu>;

VolumeView to_volume_view(const ContiguousArray<4>& array) {
  const FrameShape shape{get_axis_length(array, 1), get_axis_length(array, 2),
                         get_axis_length(array, 3)};
  return {{array.data(), array.shape(0), shape.count_floats(), shape.count_floats()}, shape};
}

std::vector<MatrixView> to_matrix_views(const std::vector<ContiguousArray<2>>& arrays) {
  std::vector<MatrixView> views;
  views.reserve(arrays.size());
  for (const ContiguousArray<2>& array : arrays)
    views.push_back({array.data(), array.shape(0), array.shape(1), array.shape(1)});
  return views;
}

FloatArray volume_to_array(Volume volume) {
  const auto [height, width, components] = volume.shape;
  std::vector shape = {volume.values.rows(), static_cast<std::size_t>(height),
                       static_cast<std::size_t>(width)};
  if (components > 1) shape.push_back(components);
  return to_numpy_array(std::move(volume.values), shape);
}

std::pair<FloatArray, double> read_frame_array(const Clip& clip, int area, double fps,
                                               const Run& run) {
  DecodedVideo decoded =
      call_without_gil([&] { return read_frames(clip, area, fps, run.options()); });
  return {volume_to_array(std::move(decoded.frames)), decoded.rate};
}

FloatArray compute_flow_array(const ContiguousArray<4>& frames, const Assignments& keys,
                              const Run& run) {
  return volume_to_array(call_without_gil(
      [&] { return compute_optical_flow(to_volume_view(frames), keys, run.options()); }));
}

FloatArray compute_energy_array(const ContiguousArray<4>& frames, const FilterTaps& filter,
                                const Run& run) {
  return volume_to_array(call_without_gil(
      [&] { return compute_motion_energy(to_volume_view(frames), filter, run.options()); }));
}

auto detect_point_records(const ContiguousArray<4>& frames, const Assignments& keys,
                          const Run& run) {
  std::vector<std::tuple<std::int64_t, float, float, double, double, float>> rows;
  for (const DetectedSalientPoint& point :
       salient_points(to_volume_view(frames), keys, run.options())) {
    rows.emplace_back(point.frame, point.x, point.y, point.sigma, point.tau, point.strength);
  }
  return rows;
}

auto compute_descriptor_arrays(const VideoInput& video, const Recipe& recipe,
                               const std::optional<ContiguousArray<4>>& primitive, const Run& run) {
  const std::optional<VolumeView> primitive_view =
      primitive ? std::optional(to_volume_view(*primitive)) : std::nullopt;
  std::vector<std::tuple<std::string, FloatArray, FloatArray>> channels;
  for (ChannelDescriptors& channel_descriptors : call_without_gil(
           [&] { return describe_video(video, recipe, primitive_view, run.options()); })) {
    channels.emplace_back(channel_descriptors.channel,
                          to_numpy_array(std::move(channel_descriptors.descriptors)),
                          to_numpy_array(std::move(channel_descriptors.sites)));
  }
  return channels;
}

}  // namespace

void bind_stages(nb::module_& module) {
  nb::class_<FilterTaps>(module, "FilterTaps")
      .def(nb::init<std::vector<float>, std::vector<float>, int>(), "even"_a, "odd"_a, "peak"_a)
      .def_ro("even", &FilterTaps::even)
      .def_ro("odd", &FilterTaps::odd)
      .def_ro("peak", &FilterTaps::peak);

  module.def("read_frames", read_frame_array, "clip"_a, "area"_a, "fps"_a, "run"_a);
  module.def("compute_optical_flow", compute_flow_array, "frames"_a, "keys"_a, "run"_a);
  module.def("make_temporal_filter", compute_temporal_filter_taps, "keys"_a);
  module.def("compute_motion_energy", compute_energy_array, "frames"_a, "filter"_a, "run"_a);
  module.def("detect_salient_points", detect_point_records, "frames"_a, "keys"_a, "run"_a,
             GilReleaseGuard());
  module.def("describe_video", compute_descriptor_arrays, "video"_a, "recipe"_a,
             "primitive"_a.none(), "run"_a);

  bind_serializable<DescriptorEncoder>(module, "DescriptorEncoder")
      .def_static(
          "fit",
          [](const std::vector<ContiguousArray<2>>& clips, const Assignments& keys,
             const Run& run) {
            return DescriptorEncoder::fit(to_matrix_views(clips), keys, run.options());
          },
          "clips"_a, "keys"_a, "run"_a, GilReleaseGuard())
      .def(
          "encode",
          [](const DescriptorEncoder& encoder, const std::vector<ContiguousArray<2>>& clips,
             const Run& run) {
            return to_numpy_array(call_without_gil(
                [&] { return encoder.encode(to_matrix_views(clips), run.options()); }));
          },
          "clips"_a, "run"_a)
      .def_prop_ro("size", &DescriptorEncoder::size);
}

}  // namespace kinema::python
