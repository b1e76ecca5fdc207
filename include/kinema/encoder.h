#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "kinema/dataset.h"
#include "kinema/matrix.h"
#include "kinema/recipe.h"
#include "kinema/run_options.h"

namespace kinema {

struct Encoding;

/// The part of a model that needs no labels: it turns each clip into one vector, its signature.
/// Copies are cheap, and one encoder may be used from many threads.
class VideoEncoder {
 public:
  static VideoEncoder fit(std::span<const Clip> clips, const Recipe& recipe,
                          const RunOptions& options = {});
  static VideoEncoder from_bytes(std::string_view bytes);
  std::string to_bytes() const;

  const Recipe& recipe() const;
  /// The length of a signature.
  std::size_t size() const;
  /// A row for each clip. Throws, naming them all, if some cannot be read.
  Matrix encode(std::span<const Clip> clips, const RunOptions& options = {}) const;

  explicit VideoEncoder(std::shared_ptr<const Encoding> encoding)
      : encoding_(std::move(encoding)) {}
  const Encoding& encoding() const { return *encoding_; }

 private:
  std::shared_ptr<const Encoding> encoding_;
};

}  // namespace kinema
