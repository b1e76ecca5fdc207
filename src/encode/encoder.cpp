#include "encode/encoder.h"

#include <utility>

#include "core/throw_error.h"

namespace kinema {

EncoderOptions::EncoderOptions(Settings settings)
    : method(settings.get_registry_entry("type", "fisher", list_encoders()).read(settings)),
      word_count(settings.get_int("words", 64, {1, 4096})),
      dimension_count(settings.get_int("dimensions", 32, {1, 256})),
      whiten(settings.get_bool("whiten", false)),
      sample_size(settings.get_int("sample", 40'000, {100, 2'000'000})),
      word_balance(method->is_histogram() ? 0 : settings.get_double("word_balance", 0, {0, 1})),
      count_fraction(method->is_histogram() ? 0 : settings.get_double("count_share", 0.1, {0, 1})),
      compact_dimension_count(settings.get_int("compact", 0, {0, 1024})),
      scale_mode(static_cast<ScaleMode>(
          settings.get_choice_index("scales", "pooled", {"pooled", "apart", "shared-words"}))) {
  constexpr std::size_t kMaxSumCount = 1 << 21;
  if (const std::size_t max_word_count =
          kMaxSumCount / method->estimate_sums_per_word(dimension_count);
      std::cmp_greater(word_count, max_word_count)) {
    settings.reject_value("words", fmt::format("with {} dimensions it must be at most {}",
                                               dimension_count, max_word_count));
  }
}

int read_iteration_count(Settings& settings) {
  return settings.get_int("iterations", 10, {0, 1000});
}

Matrix extract_codebook_array(NamedArrays& arrays, const std::string& name,
                              std::size_t dimension_count) {
  Matrix words = arrays.extract(name, NamedArrays::kAny, dimension_count);
  if (words.rows() == 0)
    throw_error(ErrorCode::kInvalidModel, "the codebook array '{}' has 0 rows, expected at least 1",
                name);
  return words;
}

}  // namespace kinema
