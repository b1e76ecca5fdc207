#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/arrays.h"
#include "core/settings.h"
#include "features/extractor.h"
#include "table/context_term.h"
#include "table/window_grid.h"

namespace kinema {

/// Maps video times to the time steps of one run of frames.
struct StepClock {
  double run_start = 0;
  WindowGrid grid{};

  TimeStepIndex find_step(double time) const {
    return std::max<TimeStepIndex>(grid.find_tube_step(time - run_start), 0);
  }
  TimeStepIndex find_step(const PooledStep& step) const {
    return find_step(step.start_seconds + step.duration_seconds / 2);
  }
};

inline constexpr Size kThumbnailSize{80, 60};

/// What a source can see of one chunk of frames.
struct SourceChunk {
  StepClock clock;
  FeatureBlock descriptors;
  SharedSteps pooled_steps{};
  /// For each time step, the unzoomed region at kThumbnailSize, scaled to a mean of 0.5.
  std::map<TimeStepIndex, Matrix> thumbnails{};
};

/// One source's running sums by time step.
class StepSums {
 public:
  explicit StepSums(std::size_t size) : size_(size) {}

  /// Zero on first use.
  std::span<float> get_step(TimeStepIndex index) {
    return steps_.try_emplace(index, size_).first->second;
  }
  void merge(StepSums other);
  /// Returns a row for each step from `first_index` - 1 to `end_index`, both included, and
  /// discards the steps that a call from `end_index` on does not need.
  Matrix extract_with_margin(TimeStepIndex first_index, TimeStepIndex end_index);

 private:
  std::size_t size_;
  std::map<TimeStepIndex, std::vector<float>> steps_;
};

/// Computes some columns of a feature table. It never sees a label.
class FeatureSource {
 public:
  virtual ~FeatureSource() = default;

  /// `sample` has the consecutive chunks of several short clips, with descriptors only.
  virtual void fit(std::span<const std::vector<SourceChunk>> /*sample*/, std::uint64_t /*seed*/) {}
  // NOLINTNEXTLINE(performance-unnecessary-value-param): an override consumes the arrays.
  virtual void load(NamedArrays /*arrays*/) {}
  virtual NamedArrays save() const { return {}; }

  virtual std::size_t get_sums_size() const = 0;
  virtual std::size_t get_column_count() const = 0;
  virtual std::vector<ContextTerm> list_context_terms() const = 0;

  /// Runs on any thread, beside other chunks.
  virtual void accumulate(const SourceChunk& chunk, StepSums& sums) const = 0;
  /// Returns a row for each row of `sums` but the first and last. Calls come in time order.
  /// `state` is empty at the start of a run of frames, and persists until its end.
  virtual Matrix compute_rows(MatrixView sums, std::vector<float>& state) const = 0;
};

/// Each is returned by `make_NAME_source()` in sources/, and listed in CMakeLists.txt.
struct NamedSource {
  std::string_view name;
  /// `settings` is the recipe's [source.NAME] table. `features` outlives the source.
  std::unique_ptr<FeatureSource> (*create)(Settings settings, const FeatureOptions& features);
};
std::span<const NamedSource> list_sources();

/// For a source without settings.
template <class Source>
NamedSource make_named_source(std::string_view name) {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is that of `create`.
  return {name, [](Settings, const FeatureOptions&) -> std::unique_ptr<FeatureSource> {
            return std::make_unique<Source>();
          }};
}

/// Creates the sources that the recipe's [source] table enables, unfitted.
std::vector<std::pair<std::string, std::unique_ptr<FeatureSource>>> create_sources(
    Settings settings, const FeatureOptions& features);

/// The step itself, and about 0.8, 2.4 and 7.2 s before and after it.
inline const std::vector<StepOffsets> kLongContext = {{-1, 2}, {-5, 0},  {1, 6}, {-15, 0},
                                                      {1, 16}, {-45, 0}, {1, 46}};
/// The step itself, and about 1.6 s before and after it.
inline const std::vector<StepOffsets> kShortContext = {{-1, 2}, {-10, 0}, {1, 11}};

}  // namespace kinema
