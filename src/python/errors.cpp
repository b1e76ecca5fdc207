#include <map>

#include "bindings.h"
#include "kinema/batch_error.h"
#include "kinema/error_text.h"

namespace kinema::python {
namespace {

/// A boolean keyword is shown with the value that resolves the error.
std::string format_keyword(const std::string& parameter) {
  static const std::map<std::string, std::string> kValues = {{"allow_overlap", "=True"},
                                                             {"allow_partial", "=True"},
                                                             {"cache", "=False"},
                                                             {"skip_bad", "=True"}};
  const auto found = kValues.find(parameter);
  return found == kValues.end() ? parameter : parameter + found->second;
}

/// Returns the name of a class in `kinema._errors`.
const char* get_exception_class_name(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalidArgument:
      return "InvalidArgumentError";
    case ErrorCode::kInvalidRecipe:
      return "InvalidRecipeError";
    case ErrorCode::kInvalidVideo:
      return "InvalidVideoError";
    case ErrorCode::kInvalidDataset:
      return "InvalidDatasetError";
    case ErrorCode::kInvalidModel:
      return "InvalidModelError";
    case ErrorCode::kIo:
      return "InputOutputError";
    case ErrorCode::kOutputConflict:
      return "OutputConflictError";
    case ErrorCode::kDataLeakage:
      return "DataLeakageError";
    case ErrorCode::kLimitExceeded:
      return "LimitExceededError";
  }
  return "Error";
}

nb::object create_exception(const Error& error, const nb::list& nested_errors) {
  return nb::module_::import_("kinema._errors")
      .attr(get_exception_class_name(error.code()))(
          to_python_string(format_error(error, format_keyword)), error.parameter(), nested_errors);
}

nb::object convert_error(const Error& error) {
  nb::list nested_errors;
  if (const auto* batch = dynamic_cast<const BatchError*>(&error)) {
    for (const Error& item : batch->errors())
      nested_errors.append(create_exception(item, nb::list()));
  }
  return create_exception(error, nested_errors);
}

}  // namespace

nb::object to_python_error(const std::optional<Error>& error) {
  return error ? convert_error(*error) : nb::none();
}

void register_error_translator() {
  nb::register_exception_translator([](const std::exception_ptr& exception, void* /*payload*/) {
    try {
      std::rethrow_exception(exception);
    } catch (const Error& error) {
      const nb::object python_error = convert_error(error);
      PyErr_SetObject(python_error.type().ptr(), python_error.ptr());
    }
  });
}

}  // namespace kinema::python
