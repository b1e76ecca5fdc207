#include "features/sampler.h"

namespace kinema {
namespace {

struct NamedSampler {
  std::string_view name;
  std::unique_ptr<SamplerFactory> (*read)(Settings, double level_factor);
};

constexpr NamedSampler kSamplers[] = {
    {"grid", read_grid_sampler},
    {"salient", read_salient_sampler},
    {"trajectories", read_trajectory_sampler},
};

}  // namespace

std::unique_ptr<SamplerFactory> read_sampler(Settings settings, double level_factor) {
  return settings.get_registry_entry("type", "grid", kSamplers).read(settings, level_factor);
}

}  // namespace kinema
