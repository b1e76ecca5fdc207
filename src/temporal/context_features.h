#pragma once

#include <deque>
#include <span>
#include <vector>

#include "core/arrays.h"
#include "simd/affine.h"
#include "table/context_term.h"
#include "table/packed_rows.h"
#include "table/window_grid.h"

namespace kinema {

/// Cumulative sums of the latest rows of a sequence, from which any window's sum follows.
class PrefixSums {
 public:
  explicit PrefixSums(std::size_t column_count) : sums_{std::vector<double>(column_count)} {}

  /// Keeps enough history for the context of the step kMaxContextRadius before this one.
  void push(std::span<const float> row);
  TimeStepIndex count_rows() const { return first_index_ + std::ssize(sums_) - 1; }
  /// Returns the sum of the rows before `index`. Rows outside the sequence count as zero.
  const std::vector<double>& get_sum_before(TimeStepIndex index) const;

 private:
  TimeStepIndex first_index_ = 0;
  std::deque<std::vector<double>> sums_;
};

/// Turns the rows of a feature table into the input of the temporal model: a constant 1, then the
/// values of each source's context terms.
class ContextFeatures {
 public:
  /// `terms` has those of each source. Principal components are fitted on `sample`.
  static ContextFeatures fit(const TableLayout& layout,
                             std::span<const std::vector<ContextTerm>> terms,
                             PackedRowsView sample);
  static ContextFeatures load(const TableLayout& layout, NamedArrays arrays);
  NamedArrays save() const;

  const TableLayout& layout() const { return layout_; }
  std::size_t get_component_count() const { return component_offsets_.back(); }
  std::size_t get_input_count() const;
  /// Returns the end of each term's inputs. The constant belongs to the first.
  std::vector<std::size_t> list_term_ends() const;

  /// Returns the partly whitened principal components of all sources, for each row.
  Matrix compute_components(PackedRowsView rows) const;
  /// `components` holds the results of `compute_components`.
  void write_inputs(const PrefixSums& components, TimeStepIndex step,
                    std::span<float> inputs) const;

 private:
  /// components = (row - mean) * axes', or (row - mean) * scales if the columns are not rotated.
  struct Projection {
    Matrix mean;
    Matrix axes;
    Matrix scales;
  };
  struct Block {
    std::size_t source;
    std::size_t term;
    std::size_t component_count;
    StepOffsets window;
    float gain;
    bool is_normalised;
  };

  ContextFeatures(TableLayout layout, std::vector<Projection> projections);
  static Projection fit_projection(const Matrix& values, std::span<const ContextTerm> terms);

  TableLayout layout_;
  std::vector<Projection> projections_;
  std::vector<simd::AffineTransform> rotations_;
  std::vector<std::size_t> component_offsets_{0};
  std::vector<Block> blocks_;
};

}  // namespace kinema
