#include <cmath>

#include "bindings.h"
#include "kinema/analyze.h"
#include "kinema/report.h"
#include "run.h"

namespace kinema::python {
namespace {

/// Returns each column's key, NumPy dtype and values.
nb::list convert_table_columns(const ResultTable& table) {
  using Unit = ResultTable::Unit;
  nb::list columns;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    nb::list values;
    for (const auto& row : table.rows) {
      if (const auto* text = std::get_if<std::string>(&row[column])) {
        values.append(
            nb::steal(PyUnicode_DecodeUTF8(text->data(), std::ssize(*text), "surrogateescape")));
      } else {
        const double* value = std::get_if<double>(&row[column]);
        values.append(value == nullptr ? NAN : *value);
      }
    }
    const Unit unit = table.columns[column].unit;
    const char* dtype = unit == Unit::kText ? "str" : unit == Unit::kCount ? "int64" : "float64";
    columns.append(nb::make_tuple(table.columns[column].key, dtype, values));
  }
  return columns;
}

}  // namespace

void bind_analysis(nb::module_& module) {
  nb::class_<EventSet>(module, "EventSet").def_prop_ro("files", list_event_files);
  nb::class_<ResultTable>(module, "ResultTable")
      .def("list_columns", convert_table_columns,
           nb::sig("def list_columns(self) -> list[tuple[str, str, list[str] | list[float]]]"));
  nb::class_<Agreement>(module, "Agreement")
      .def_ro("kappa", &Agreement::kappa)
      .def_ro("frame_accuracy", &Agreement::frame_accuracy)
      .def_ro("by_label", &Agreement::by_label)
      .def_ro("by_recording", &Agreement::by_recording);
  nb::class_<Analysis>(module, "Analysis")
      .def_ro("summary", &Analysis::summary)
      .def_ro("totals", &Analysis::totals)
      .def_ro("transitions", &Analysis::transitions)
      .def_ro("bins", &Analysis::bins)
      .def_ro("agreement", &Analysis::agreement);

  module.def(
      "load_events",
      [](const std::vector<std::filesystem::path>& paths, const DatasetOptions& options,
         const Run& run) { return load_events(paths, options, *run.options().observer); },
      "paths"_a, "options"_a, "run"_a, GilReleaseGuard());
  module.def(
      "analyze",
      [](const EventSet& events, std::optional<EventSet> against, std::optional<double> bin_width,
         const DatasetOptions& options, const Run& run) {
        return analyze(
            events, {options.annotated_ranges, bin_width, std::move(against), options.point_window},
            *run.options().observer);
      },
      "events"_a, "against"_a.none(), "bin_width"_a.none(), "options"_a, "run"_a,
      GilReleaseGuard());
  module.def(
      "write_analysis_report",
      [](const std::filesystem::path& file, const Analysis& analysis,
         const std::filesystem::path& title) { write_report(file, analysis, {title}); },
      "file"_a, "analysis"_a, "title"_a, GilReleaseGuard());
}

}  // namespace kinema::python
