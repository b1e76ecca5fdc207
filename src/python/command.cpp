// The extension `kinema._command`: the command with workers, for `python -m kinema.cluster`.
// `kinema._core` binds JobSet, and must be imported first.

#include "bindings.h"
#include "cli/commands.h"
#include "python_workers.h"

namespace kinema::python {
namespace {

int run_command(const std::vector<std::filesystem::path>& arguments,
                const JobDispatcher& dispatch_jobs) {
  // Converts a Python exception to an Error, so that the command prints no traceback.
  const auto dispatch_without_traceback = [&](const JobSet* jobs) {
    try {
      dispatch_jobs(jobs);
    } catch (const nb::python_error& error) {
      const nb::gil_scoped_acquire gil;
      const std::string cause = nb::str(error.value()).c_str();
      throw Error(ErrorCode::kIo, cause.empty() ? nb::type_name(error.type()).c_str() : cause);
    }
  };
  const std::atomic<bool> never_cancelled = false;
  PythonWorkers workers(dispatch_without_traceback, never_cancelled);
  return call_without_gil([&] {
    return static_cast<int>(cli::run_command_line({arguments.begin(), arguments.end()}, &workers));
  });
}

}  // namespace
}  // namespace kinema::python

NB_MODULE(_command, module) { module.def("run_command", kinema::python::run_command); }
