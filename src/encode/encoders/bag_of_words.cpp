// Bag of words: a histogram of nearest-word assignments, for dictionaries of several sizes.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "encode/dictionaries.h"
#include "encode/encoder.h"

namespace kinema {
namespace {

std::string make_centres_key(std::size_t dictionary_index) {
  return fmt::format("centres{}", dictionary_index);
}

class BagOfWords : public Encoder {
 public:
  explicit BagOfWords(std::vector<Codebook> dictionaries) : dictionaries_(std::move(dictionaries)) {
    for (const Codebook& dictionary : dictionaries_) total_word_count_ += dictionary.word_count();
  }

  std::size_t get_word_count() const override { return dictionaries_.back().word_count(); }
  std::size_t get_sums_size() const override { return total_word_count_; }
  std::size_t get_signature_size() const override { return total_word_count_; }
  std::vector<std::size_t> get_part_sizes() const override {
    std::vector<std::size_t> sizes(dictionaries_.size());
    std::ranges::transform(dictionaries_, sizes.begin(), &Codebook::word_count);
    return sizes;
  }

  void accumulate(MatrixView points, std::span<float> sums) const override {
    for (const Codebook& dictionary : dictionaries_) {
      for (const int word : dictionary.find_nearest_words(points)) ++sums[word];
      sums = sums.subspan(dictionary.word_count());
    }
  }

  void finish(std::span<const float> sums, std::span<float> signature) const override {
    const float point_count =
        std::reduce(sums.begin(), sums.begin() + dictionaries_.front().word_count());
    std::ranges::transform(sums, signature.begin(),
                           [&](float count) { return count / std::max(point_count, 1.0F); });
  }

  NamedArrays save() const override {
    NamedArrays arrays;
    for (std::size_t index = 0; index < dictionaries_.size(); ++index) {
      arrays.insert(make_centres_key(index), dictionaries_[index].centres());
    }
    return arrays;
  }

 private:
  std::vector<Codebook> dictionaries_;
  std::size_t total_word_count_ = 0;
};

class BagOfWordsMethod : public EncoderMethod {
 public:
  explicit BagOfWordsMethod(Settings settings)
      : dictionary_count_(settings.get_int("dictionaries", 1, {1, 32})),
        restart_count_(settings.get_int("restarts", 10, {1, 100})) {}

  bool is_histogram() const override { return true; }

  std::unique_ptr<Encoder> fit(MatrixView sample, std::size_t word_count,
                               std::uint64_t seed) const override {
    std::vector<std::size_t> sizes;
    for (std::size_t step = 1; step <= dictionary_count_; ++step) {
      sizes.push_back(std::max<std::size_t>(word_count * step / dictionary_count_, 1));
    }
    return std::make_unique<BagOfWords>(
        fit_dictionaries(subsample_rows(sample), sizes, restart_count_, seed));
  }

  std::unique_ptr<Encoder> load(NamedArrays& arrays, std::size_t dimension_count) const override {
    std::vector<Codebook> dictionaries;
    for (std::size_t index = 0; index < dictionary_count_; ++index) {
      dictionaries.emplace_back(
          extract_codebook_array(arrays, make_centres_key(index), dimension_count));
    }
    return std::make_unique<BagOfWords>(std::move(dictionaries));
  }

 private:
  /// Returns every n-th row of `sample`, because fitting time is quadratic in the row count.
  static MatrixView subsample_rows(MatrixView sample) {
    constexpr std::size_t kMaxPointCount = 20'000;
    const std::size_t step = (sample.rows - 1) / kMaxPointCount + 1;
    return {sample.data, sample.rows / step, sample.cols, sample.stride * step};
  }

  std::size_t dictionary_count_;
  int restart_count_;
};

}  // namespace

NamedEncoder make_bag_of_words_encoder() {
  return make_named_encoder<BagOfWordsMethod>("bag-of-words");
}

}  // namespace kinema
