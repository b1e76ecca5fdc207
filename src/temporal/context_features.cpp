#include "temporal/context_features.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/threads.h"
#include "core/throw_error.h"
#include "encode/pca.h"
#include "simd/vectors.h"

namespace kinema {
namespace {

/// The columns of the stored `blocks` array.
enum BlockColumn {
  kSource,
  kTerm,
  kComponentCount,
  kFirstOffset,
  kEndOffset,
  kGain,
  kIsNormalised,
  kBlockColumnCount
};

/// Returns gains that scale each variance to its square root, and their total to about 1. Full
/// whitening would amplify noise, and none would leave only the first few components.
std::vector<float> compute_whitening_gains(std::vector<float> variances) {
  constexpr float kMinTotalVariance = 1e-3F;
  const float floor =
      std::max(std::reduce(variances.begin(), variances.end()), kMinTotalVariance) * 1e-5F;
  float total = 0;
  for (float& variance : variances) total += std::sqrt(variance = std::max(variance, floor));
  total = std::max(total, std::sqrt(kMinTotalVariance));
  for (float& variance : variances) variance = 1 / std::sqrt(std::sqrt(variance) * total);
  return variances;
}

}  // namespace

void PrefixSums::push(std::span<const float> row) {
  std::vector<double> sum;
  if (std::ssize(sums_) > 2 * kMaxContextRadius + 2) {
    sum = std::move(sums_.front());
    sums_.pop_front();
    ++first_index_;
  }
  sum = sums_.back();
  for (std::size_t column = 0; column < sum.size(); ++column) sum[column] += row[column];
  sums_.push_back(std::move(sum));
}

const std::vector<double>& PrefixSums::get_sum_before(TimeStepIndex index) const {
  return sums_[std::clamp(index, first_index_, count_rows()) - first_index_];
}

ContextFeatures::ContextFeatures(TableLayout layout, std::vector<Projection> projections)
    : layout_(std::move(layout)), projections_(std::move(projections)) {
  for (const Projection& projection : projections_) {
    rotations_.emplace_back(projection.axes, std::vector<float>(projection.axes.rows()));
    component_offsets_.push_back(component_offsets_.back() + projection.scales.cols());
  }
}

ContextFeatures::Projection ContextFeatures::fit_projection(const Matrix& values,
                                                            std::span<const ContextTerm> terms) {
  std::size_t min_count = values.cols();
  std::size_t max_count = 0;
  for (const ContextTerm& term : terms) {
    for (const ContextTerm::Scale& scale : term.scales) {
      min_count = std::min(min_count, scale.component_count);
      max_count = std::max(max_count, scale.component_count);
    }
  }
  if (min_count < values.cols()) {
    Pca pca = fit_pca(values, max_count);
    return {Matrix::from_row(pca.mean), std::move(pca.axes),
            Matrix::from_row(compute_whitening_gains(pca.variances))};
  }
  // Every term uses all columns, so a rotation would cost time and select nothing.
  Matrix mean(1, values.cols());
  std::vector<float> variances(values.cols());
  for (std::size_t row = 0; row < values.rows(); ++row)
    simd::add_scaled(1.0F / values.rows(), values.row(row), mean.values());
  for (std::size_t row = 0; row < values.rows(); ++row) {
    for (std::size_t column = 0; column < values.cols(); ++column) {
      const float deviation = values(row, column) - mean(0, column);
      variances[column] += deviation * deviation / values.rows();
    }
  }
  return {std::move(mean), Matrix(0, values.cols()),
          Matrix::from_row(compute_whitening_gains(variances))};
}

ContextFeatures ContextFeatures::fit(const TableLayout& layout,
                                     std::span<const std::vector<ContextTerm>> terms,
                                     PackedRowsView sample) {
  std::vector<Projection> projections(terms.size());
  parallel_for_each_index(terms.size(), [&](std::size_t source) {
    projections[source] = fit_projection(layout.unpack_source(sample, source), terms[source]);
  });
  ContextFeatures features(layout, std::move(projections));
  for (std::size_t source = 0, term_index = 0; source < terms.size(); ++source) {
    for (const ContextTerm& term : terms[source]) {
      for (const auto& [component_count, windows, gain] : term.scales) {
        const std::size_t count =
            std::min(component_count, features.projections_[source].scales.cols());
        for (const StepOffsets window : windows)
          features.blocks_.push_back({source, term_index, count, window, gain, term.is_normalised});
      }
      ++term_index;
    }
  }
  return features;
}

ContextFeatures ContextFeatures::load(const TableLayout& layout, NamedArrays arrays) {
  std::vector<Projection> projections;
  for (const std::size_t column_count : layout.column_counts()) {
    NamedArrays source_arrays =
        arrays.extract_by_prefix(fmt::format("source{}", projections.size()));
    Matrix axes = source_arrays.extract("axes", NamedArrays::kAny, column_count);
    Matrix scales =
        source_arrays.extract("scales", 1, axes.rows() > 0 ? axes.rows() : column_count);
    projections.push_back(
        {source_arrays.extract("mean", 1, column_count), std::move(axes), std::move(scales)});
  }
  ContextFeatures features(layout, std::move(projections));
  const Matrix blocks = arrays.extract("blocks", NamedArrays::kAny, kBlockColumnCount);
  for (std::size_t row = 0; row < blocks.rows(); ++row) {
    const auto get_integer = [&](BlockColumn column, int min, std::size_t max) {
      const float value = blocks(row, column);
      if (value < min || value > max) {
        throw_error(ErrorCode::kInvalidModel,
                    "context block {} has the value {}, expected {} to {}", row, value, min, max);
      }
      return static_cast<int>(value);
    };
    const std::size_t source = get_integer(kSource, 0, features.projections_.size() - 1);
    const int first_offset = get_integer(kFirstOffset, -kMaxContextRadius, kMaxContextRadius);
    features.blocks_.push_back(
        {source,
         static_cast<std::size_t>(get_integer(kTerm, 0, row)),
         static_cast<std::size_t>(
             get_integer(kComponentCount, 1, features.projections_[source].scales.cols())),
         {first_offset, get_integer(kEndOffset, first_offset + 1, kMaxContextRadius + 1)},
         blocks(row, kGain),
         blocks(row, kIsNormalised) != 0});
  }
  return features;
}

NamedArrays ContextFeatures::save() const {
  NamedArrays arrays;
  for (std::size_t source = 0; source < projections_.size(); ++source) {
    arrays.insert(fmt::format("source{}/mean", source), projections_[source].mean);
    arrays.insert(fmt::format("source{}/axes", source), projections_[source].axes);
    arrays.insert(fmt::format("source{}/scales", source), projections_[source].scales);
  }
  Matrix blocks(0, kBlockColumnCount);
  for (const auto& [source, term, component_count, window, gain, is_normalised] : blocks_) {
    blocks.append_row(std::array{static_cast<float>(source), static_cast<float>(term),
                                 static_cast<float>(component_count),
                                 static_cast<float>(window.first), static_cast<float>(window.end),
                                 gain, is_normalised ? 1.0F : 0.0F});
  }
  arrays.insert("blocks", std::move(blocks));
  return arrays;
}

std::size_t ContextFeatures::get_input_count() const {
  std::size_t count = 1;
  for (const Block& block : blocks_) count += block.component_count;
  return count;
}

std::vector<std::size_t> ContextFeatures::list_term_ends() const {
  std::vector<std::size_t> ends;
  for (std::size_t end = 1; const Block& block : blocks_) {
    ends.resize(block.term + 1);
    ends.back() = end += block.component_count;
  }
  return ends;
}

Matrix ContextFeatures::compute_components(PackedRowsView rows) const {
  Matrix components(layout_.count_rows(rows), get_component_count());
  for (std::size_t source = 0; source < projections_.size(); ++source) {
    const auto& [mean, axes, scales] = projections_[source];
    Matrix values = layout_.unpack_source(rows, source);
    for (std::size_t row = 0; row < values.rows(); ++row)
      simd::add_scaled(-1, mean.values(), values.row(row));
    if (axes.rows() > 0) values = rotations_[source].apply(values);
    for (std::size_t row = 0; row < values.rows(); ++row) {
      std::ranges::transform(scales.values(), values.row(row),
                             &components(row, component_offsets_[source]), std::multiplies());
    }
  }
  return components;
}

void ContextFeatures::write_inputs(const PrefixSums& components, TimeStepIndex step,
                                   std::span<float> inputs) const {
  // Keeps a window of almost no motion, or one outside the video, from being scaled to unit length.
  constexpr float kEpsilon = 0.05F;
  inputs[0] = 1;
  inputs = inputs.subspan(1);
  for (const Block& block : blocks_) {
    const double* before = components.get_sum_before(step + block.window.first).data() +
                           component_offsets_[block.source];
    const double* after = components.get_sum_before(step + block.window.end).data() +
                          component_offsets_[block.source];
    const std::span<float> means = inputs.first(block.component_count);
    const double factor =
        (block.is_normalised ? 1.0 : block.gain) / (block.window.end - block.window.first);
    for (std::size_t index = 0; index < means.size(); ++index)
      means[index] = static_cast<float>((after[index] - before[index]) * factor);
    if (block.is_normalised) {
      simd::normalise_l2(means, kEpsilon);
      for (float& mean : means) mean *= block.gain;
    }
    inputs = inputs.subspan(block.component_count);
  }
}

}  // namespace kinema
