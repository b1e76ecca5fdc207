#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/settings.h"
#include "features/mirror.h"
#include "features/projections.h"
#include "simd/project.h"

namespace kinema {

/// The spatial or temporal basis functions that a window is projected on: a `Projection` family up
/// to an order, or custom rows from the recipe.
class Basis {
 public:
  /// A window axis with at least `sample_count` samples; `unit` names them in error messages.
  struct Axis {
    std::string_view key;
    int default_order;
    int sample_count;
    std::string_view unit;
  };
  Basis(Settings& settings, const Projection& family, Axis axis);

  int count_functions() const;
  /// Returns one row of `sample_count` values per basis function.
  Matrix sample_functions(int sample_count) const;

  /// Whether `list_function_pairs` returns every product of an x function and a y function.
  bool has_all_pairs() const { return is_custom() || !family_.limits_total_degree; }
  std::vector<simd::BasisFunctionPair> list_function_pairs() const;
  /// The mirror of the coefficients of `list_function_pairs`. Returns nullopt unless each reversed
  /// function equals a basis function or its negation.
  std::optional<Mirror> build_mirror() const;

 private:
  bool is_custom() const { return custom_rows_.rows() > 0; }

  const Projection& family_;
  int order_ = 0;
  Matrix custom_rows_;
};

}  // namespace kinema
