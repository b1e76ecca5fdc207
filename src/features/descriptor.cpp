#include "features/descriptor.h"

#include <functional>

namespace kinema {
namespace {

using DescriptorFactory =
    std::function<std::unique_ptr<Descriptor>(Settings, const TubeLimits&, MapPlan&)>;

struct NamedDescriptor {
  std::string_view name;
  DescriptorFactory read;
};

DescriptorFactory make_window_factory(std::string_view primitive, std::string_view separation) {
  return [=](Settings settings, const TubeLimits& tube_limits, MapPlan& plan) {
    return read_window_descriptor(std::move(settings), tube_limits, plan, {primitive, separation});
  };
}

}  // namespace

std::unique_ptr<Descriptor> read_descriptor(Settings settings, const TubeLimits& tube_limits,
                                            MapPlan& plan) {
  const NamedDescriptor named_descriptors[] = {
      {"window", make_window_factory("gradient", "raw")},
      {"hog", make_window_factory("gradient", "orientation")},
      {"hof", make_window_factory("motion", "orientation")},
      {"mbh", make_window_factory("motion-gradient", "orientation")},
      {"surf", make_window_factory("haar", "abs")},
      {"efros", make_window_factory("motion", "rectified")},
      {"sift3d", read_sift3d},
      {"trajectory", read_trajectory_shape},
  };
  return settings.get_registry_entry("descriptor", "window", named_descriptors)
      .read(settings, tube_limits, plan);
}

}  // namespace kinema
