#pragma once

#include <cstdint>
#include <span>

// Element-wise arithmetic on float arrays of any length and alignment.

namespace kinema::simd {

/// target += source.
void add_elements(std::span<const float> source, std::span<float> target);
/// target += factor * source.
void add_scaled(float factor, std::span<const float> source, std::span<float> target);
/// target = source * source.
void square_elements(std::span<const float> source, std::span<float> target);

/// Divides by the L1 norm plus `epsilon`, then takes signed square roots, which leaves an L2 norm
/// of at most 1. On a signature, that is power normalisation followed by L2. Returns the L1 norm.
float normalise_root(std::span<float> values, float epsilon);
/// Divides by the L2 norm plus `epsilon`. Returns the L2 norm.
float normalise_l2(std::span<float> values, float epsilon);

/// Convert between floats in [-1, 1] and integer multiples of 1/127.
void quantise_values(std::span<const float> source, std::int8_t* target);
void dequantise_values(const std::int8_t* source, std::span<float> target);
/// The unit of a descriptor's scale indices: multiples up to 15 are quantised exactly.
constexpr float kScaleStep = 8.0F / 127;

}  // namespace kinema::simd
