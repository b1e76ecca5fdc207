#include "bindings.h"
#include "python_workers.h"
#include "run.h"

namespace kinema::python {
namespace {

std::string_view to_string_view(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
nb::bytes to_python_bytes(std::string_view view) { return nb::bytes(view.data(), view.size()); }

}  // namespace

void bind_workers(nb::module_& module) {
  nb::class_<JobSet>(module, "JobSet")
      .def_prop_ro("shared_state",
                   [](const JobSet& jobs) { return to_python_bytes(jobs.shared_state); })
      .def_ro("count", &JobSet::job_count)
      .def_prop_ro("cancelled", [](const JobSet& jobs) { return jobs.cancelled.load(); })
      .def(
          "make_job",
          [](const JobSet& jobs, std::size_t index) {
            return to_python_bytes(call_without_gil([&] { return jobs.make_job(index); }));
          },
          "index"_a)
      .def(
          "store_result",
          [](const JobSet& jobs, std::size_t index, const nb::bytes& result) {
            call_without_gil([&, view = to_string_view(result)] { jobs.on_result(index, view); });
          },
          "index"_a, "result"_a);

  nb::class_<JobRunner>(module, "JobRunner")
      .def(
          "__init__",
          [](JobRunner* runner, const nb::bytes& shared_state) {
            new (runner) JobRunner(to_string_view(shared_state));
          },
          "shared_state"_a)
      .def(
          "run",
          [](const JobRunner& runner, const nb::bytes& job) {
            return to_python_bytes(
                call_without_gil([&, view = to_string_view(job)] { return runner.run(view); }));
          },
          "job"_a);

  module.def(
      "use_workers",
      [](Run& run, JobDispatcher dispatch_jobs) {
        run.set_workers(std::make_shared<PythonWorkers>(std::move(dispatch_jobs), run.cancelled()));
      },
      "run"_a, "dispatch_jobs"_a);
}

}  // namespace kinema::python
