#include "bindings.h"
#include "kinema/live.h"

namespace kinema::python {

nb::str to_python_string(std::string_view message) {
  const std::string redacted = redact_urls(message);
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(redacted.data(), std::ssize(redacted), "backslashreplace"));
}

FloatArray to_numpy_array(Matrix values, std::vector<std::size_t> shape) {
  if (shape.empty()) shape = {values.rows(), values.cols()};
  auto* owned_matrix = new Matrix(std::move(values));
  const nb::capsule owner(owned_matrix,
                          [](void* matrix) noexcept { delete static_cast<Matrix*>(matrix); });
  return {owned_matrix->data(), shape.size(), shape.data(), owner};
}

}  // namespace kinema::python

NB_MODULE(_core, module) {
  using namespace kinema::python;
  // Other packages hold references until interpreter exit, which nanobind would report as leaks.
  nb::set_leak_warnings(false);
  module.attr("VERSION") = KINEMA_VERSION;
  module.def(
      "redact_secrets",
      [](const std::filesystem::path& name) { return to_python_string(name.native()); }, "name"_a);
  register_error_translator();
  bind_recipes(module);
  bind_runs(module);
  bind_clips(module);
  bind_models(module);
  bind_scans(module);
  bind_evaluation(module);
  bind_analysis(module);
  bind_feature_tables(module);
  bind_stages(module);
  bind_workers(module);
}
