#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kinema/error.h"

namespace kinema {

/// Several errors that are reported together, such as those of all unreadable clips. `what()` is
/// `heading`, followed by a line for each error.
class BatchError : public Error {
 public:
  BatchError(ErrorCode code, std::string heading, std::vector<Error> errors,
             std::string parameter = {});

  const std::string& heading() const { return heading_; }
  const std::vector<Error>& errors() const { return errors_; }

 private:
  std::string heading_;
  std::vector<Error> errors_;
};

/// Returns the errors in `results`, in order, with each message once.
std::vector<Error> list_distinct_errors(std::span<const std::optional<Error>> results);

}  // namespace kinema
