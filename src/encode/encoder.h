#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/arrays.h"
#include "core/settings.h"
#include "kinema/matrix.h"

namespace kinema {

/// Encodes any number of points as one vector of fixed size. Its running sums are additive: the
/// sums of a union of two point sets are the sum of their sums. Thread-safe.
class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual std::size_t get_word_count() const = 0;
  virtual std::size_t get_sums_size() const = 0;
  virtual std::size_t get_signature_size() const = 0;
  /// The signature is the concatenation of one part per dictionary.
  virtual std::vector<std::size_t> get_part_sizes() const { return {get_signature_size()}; }
  virtual void accumulate(MatrixView points, std::span<float> sums) const = 0;
  /// Writes the unnormalised signature, up to a factor; it is zero if there were no points. Unless
  /// it is a histogram, it ends with the point count of each word.
  virtual void finish(std::span<const float> sums, std::span<float> signature) const = 0;
  virtual NamedArrays save() const = 0;
};

/// An encoder type with its options.
class EncoderMethod {
 public:
  virtual ~EncoderMethod() = default;

  /// Whether each part of a signature is a histogram that sums to 1 and needs no further
  /// normalisation.
  virtual bool is_histogram() const { return false; }
  /// Returns the approximate number of sums per word.
  virtual std::size_t estimate_sums_per_word(std::size_t dimension_count) const {
    return 2 * dimension_count;
  }
  /// Fits a codebook of at most `word_count` words.
  virtual std::unique_ptr<Encoder> fit(MatrixView sample, std::size_t word_count,
                                       std::uint64_t seed) const = 0;
  /// The inverse of Encoder::save. Throws if the shapes in `arrays` do not match `dimension_count`.
  virtual std::unique_ptr<Encoder> load(NamedArrays& arrays, std::size_t dimension_count) const = 0;
};

/// How descriptors of different scales are encoded: pooled into one signature, or as one signature
/// per scale, with a separate or a shared codebook.
enum class ScaleMode { kPooled, kSeparate, kSharedWords };

/// A recipe's [encoder] table.
struct EncoderOptions {
  explicit EncoderOptions(Settings settings);

  std::unique_ptr<EncoderMethod> method;
  int word_count;
  /// How many principal axes of a descriptor are kept.
  int dimension_count;
  /// Scales the retained axes to equal variance.
  bool whiten;
  /// Number of descriptors per channel on which the PCA and the codebook are fitted.
  int sample_size;
  /// Each word's part of the signature is divided by its norm to this power, so that frequent words
  /// do not dominate.
  double word_balance;
  /// The fraction of the signature's squared norm given to the word counts. A word used by only one
  /// class is fitted to that class, whose deviations from it are then zero, so only its count is
  /// discriminative.
  double count_fraction;
  /// If not 0, whole signatures are projected to this many dimensions.
  int compact_dimension_count;
  ScaleMode scale_mode;
};

/// Each is returned by `make_NAME_encoder()` in encoders/, and listed in CMakeLists.txt.
struct NamedEncoder {
  std::string_view name;
  std::unique_ptr<EncoderMethod> (*read)(Settings);
};
std::span<const NamedEncoder> list_encoders();

/// For a method whose constructor reads its keys.
template <class Method>
NamedEncoder make_named_encoder(std::string_view name) {
  return {name, [](Settings settings) -> std::unique_ptr<EncoderMethod> {
            return std::make_unique<Method>(std::move(settings));
          }};
}

/// Reads the number of k-means or expectation-maximisation iterations.
int read_iteration_count(Settings& settings);
/// Extracts the codebook array `name` from `arrays`. Throws if it has no rows.
Matrix extract_codebook_array(NamedArrays& arrays, const std::string& name,
                              std::size_t dimension_count);

}  // namespace kinema
