#include "motion/flow.h"

namespace kinema {
namespace {

struct NamedFlow {
  std::string_view name;
  decltype(FlowOptions::make_estimator) make;
};

constexpr NamedFlow kFlows[] = {
    {"horn-schunck", make_horn_schunck},
    {"dis", make_dis},
    {"farneback", make_farneback},
};

}  // namespace

FlowOptions::FlowOptions(Settings settings)
    : make_estimator(settings.get_registry_entry("method", "horn-schunck", kFlows).make),
      remove_camera(settings.get_bool("remove_camera", false)),
      verify(settings.get_bool("verify", false)),
      iteration_count(settings.get_int("iterations", 25, {1, 1000})),
      smoothness(settings.get_double("smoothness", 0.002, {1e-6, 100})),
      level_count(settings.get_int("levels", 1, {1, 8})),
      finest_level(settings.get_int("finest_level", 0, {0, level_count - 1})) {}

}  // namespace kinema
