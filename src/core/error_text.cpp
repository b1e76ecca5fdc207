#include "kinema/error_text.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "kinema/batch_error.h"

namespace kinema {
namespace {

template <class FormatItem>
std::string format_batch(const std::string& heading, const std::vector<Error>& errors,
                         const FormatItem& format_item) {
  std::string text = heading + ':';
  for (const Error& error : errors) text.append("\n  ").append(format_item(error));
  return text;
}

std::string insert_parameter(std::string message, const Error& error,
                             const ParameterFormatter& format_parameter) {
  if (error.parameter().empty()) return message;
  std::size_t position = std::min(message.find('\n'), message.size());
  if (position > 0 && message[position - 1] == ':') --position;
  return message.insert(position, " (see " + format_parameter(error.parameter()) + ')');
}

}  // namespace

BatchError::BatchError(ErrorCode code, std::string heading, std::vector<Error> errors,
                       std::string parameter)
    : Error(code, format_batch(heading, errors, std::mem_fn(&Error::what)), std::move(parameter)),
      heading_(std::move(heading)),
      errors_(std::move(errors)) {}

std::vector<Error> list_distinct_errors(std::span<const std::optional<Error>> results) {
  std::set<std::string_view> messages;
  std::vector<Error> errors;
  for (const std::optional<Error>& error : results) {
    if (error && messages.insert(error->what()).second) errors.push_back(*error);
  }
  return errors;
}

std::string format_error(const Error& error, const ParameterFormatter& format_parameter) {
  const auto format_item = [&](const Error& item) {
    return insert_parameter(item.what(), item, format_parameter);
  };
  const auto* batch = dynamic_cast<const BatchError*>(&error);
  if (batch == nullptr) return format_item(error);
  return insert_parameter(format_batch(batch->heading(), batch->errors(), format_item), error,
                          format_parameter);
}

}  // namespace kinema
