#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kinema/matrix.h"
#include "kinema/model.h"

namespace kinema {

/// What a model of annotated recordings sees of one video: a row for each time step. It depends on
/// no label. Time in which no frames arrived has no rows.
struct FeatureTable {
  struct Source {
    std::string name;
    Matrix values;
  };
  /// Of each step, in seconds.
  std::vector<double> starts;
  std::vector<double> ends;
  std::vector<Source> sources;
};

class TableEncoder;

/// A recipe's feature sources with frozen parameters. Tables are comparable only if one extractor
/// made them. Copies are cheap, and one extractor may be used from many threads.
class FeatureExtractor {
 public:
  /// Fits the sources on a uniform sample of `videos`, as training on them would.
  static FeatureExtractor fit(std::span<const VideoInput> videos, const Recipe& recipe,
                              const RunOptions& options = {});
  /// Throws for a model that was not trained on feature tables.
  static FeatureExtractor from_model(const Model& model);

  /// Reads the table from `options.cache`, or else decodes the video and stores its table there.
  FeatureTable extract(const VideoInput& video, const RunOptions& options = {}) const;
  /// Writes the table as an `.npz` file, in constant memory. Returns its row count.
  std::size_t write(const VideoInput& video, const std::filesystem::path& output,
                    const RunOptions& options = {}) const;

 private:
  FeatureExtractor() = default;
  void read_parts(const VideoInput& video, const RunOptions& caller_options,
                  const std::function<void(const FeatureTable&)>& on_part) const;

  std::shared_ptr<const TableEncoder> encoder_;
  /// Supplies the video options that it was trained with.
  std::optional<Model> model_;
};

}  // namespace kinema
