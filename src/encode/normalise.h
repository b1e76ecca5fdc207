#pragma once

#include <span>

namespace kinema {

/// L2-normalises a signature that holds each word's deviations followed by the word counts, after a
/// signed square root of both parts. See EncoderOptions for `word_balance` and `count_fraction`.
void normalise_signature(std::span<float> signature, std::size_t word_count, float word_balance,
                         float count_fraction);

}  // namespace kinema
