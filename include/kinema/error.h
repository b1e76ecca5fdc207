#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace kinema {

enum class ErrorCode {
  /// The value of an option or argument.
  kInvalidArgument,
  kInvalidRecipe,
  /// A video cannot be opened or decoded, is truncated, or is too short.
  kInvalidVideo,
  /// Labels, annotations or manifests, or too few classes or groups.
  kInvalidDataset,
  /// A model file is damaged or has a newer format.
  kInvalidModel,
  /// The file system or the network.
  kIo,
  /// An output would replace an input or a user's file.
  kOutputConflict,
  /// Training and test data overlap.
  kDataLeakage,
  kLimitExceeded,
};

/// Invalid input or a failed operation. The message is for the user, and names the cause.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message, std::string parameter = {})
      : std::runtime_error(message), code_(code), parameter_(std::move(parameter)) {}

  ErrorCode code() const { return code_; }
  /// The option that causes or resolves the error, such as "skip_bad", or empty. A front end
  /// reports it under its own name for that option.
  const std::string& parameter() const { return parameter_; }

 private:
  ErrorCode code_;
  std::string parameter_;
};

}  // namespace kinema
