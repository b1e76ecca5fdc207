#pragma once

// Every translation unit must include the same type casters (one-definition rule).
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <climits>
#include <string_view>
#include <vector>

#include "kinema/error.h"
#include "kinema/matrix.h"

namespace kinema::python {

namespace nb = nanobind;
using namespace nb::literals;

void register_error_translator();
void bind_recipes(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_clips(nb::module_& module);
void bind_models(nb::module_& module);
void bind_scans(nb::module_& module);
void bind_evaluation(nb::module_& module);
void bind_analysis(nb::module_& module);
void bind_feature_tables(nb::module_& module);
void bind_stages(nb::module_& module);
void bind_workers(nb::module_& module);

/// Releases the GIL around a bound function that accesses no Python object.
using GilReleaseGuard = nb::call_guard<nb::gil_scoped_release>;

template <class Function>
auto call_without_gil(Function function) {
  const nb::gil_scoped_release release;
  return function();
}

/// Redacts secrets, and escapes invalid UTF-8, which `message` may contain in a file name.
nb::str to_python_string(std::string_view message);

/// Returns an instance of a subclass of `kinema.Error`, or None.
nb::object to_python_error(const std::optional<Error>& error);
inline constexpr char kErrorPropertySignature[] =
    "def error(self, /) -> kinema._errors.Error | None";

/// Clamps the length to INT_MAX, which the library then rejects as too large.
template <class Array>
int get_axis_length(const Array& array, int axis) {
  return static_cast<int>(std::min<std::size_t>(array.shape(axis), INT_MAX));
}

using FloatArray = nb::ndarray<nb::numpy, float>;
/// Transfers ownership of `values` without a copy. `shape` defaults to (rows, cols).
FloatArray to_numpy_array(Matrix values, std::vector<std::size_t> shape = {});

/// Binds a class that is pickled through its `to_bytes` and `from_bytes`.
template <class Serializable>
nb::class_<Serializable> bind_serializable(nb::module_& module, const char* name) {
  return nb::class_<Serializable>(module, name)
      .def("__getstate__",
           [](const Serializable& object) {
             const std::string bytes = call_without_gil([&] { return object.to_bytes(); });
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__setstate__", [](Serializable& object, const nb::bytes& bytes) {
        const std::string_view view(bytes.c_str(), bytes.size());
        new (&object)
            Serializable(call_without_gil([&] { return Serializable::from_bytes(view); }));
      });
}

}  // namespace kinema::python
