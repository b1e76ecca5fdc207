#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>

namespace kinema {

/// Hashes `item` with `seed` (the SplitMix64 finaliser). Seeding each task with
/// `hash_with_seed(seed, task_index)` makes results independent of thread scheduling.
constexpr std::uint64_t hash_with_seed(std::uint64_t seed, std::uint64_t item) {
  std::uint64_t bits = seed * 0xD1342543DE82EF95 + (item + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

/// A seeded pseudorandom generator. Unlike the <random> distributions, its output is identical
/// under every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t next_uint64() { return hash_with_seed(seed_, draw_count_++); }
  std::size_t sample_index(std::size_t limit) { return next_uint64() % limit; }
  double sample_uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(next_uint64() >> 11) * 0x1p-53;
  }
  double sample_normal() {
    const double radius = std::sqrt(-2 * std::log(1 - sample_uniform()));
    return radius * std::cos(sample_uniform(0, 2 * std::numbers::pi));
  }
  template <class Items>
  void shuffle(Items& items) {
    for (std::size_t remaining_count = items.size(); remaining_count > 1; --remaining_count) {
      std::swap(items[remaining_count - 1], items[sample_index(remaining_count)]);
    }
  }

 private:
  std::uint64_t seed_;
  std::uint64_t draw_count_ = 0;
};

}  // namespace kinema
