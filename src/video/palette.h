#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace kinema {

using Rgb = std::array<std::uint8_t, 3>;

/// Returns the squared distance between `a` and `b`, with perceptual channel weights.
int compute_colour_distance(Rgb a, Rgb b);

/// An RGB histogram whose bins are four levels wide in each channel.
class ColourHistogram {
 public:
  struct Bin {
    double count = 0;
    std::array<double, 3> sum = {};
  };

  ColourHistogram();
  void add(Rgb colour);
  const std::vector<Bin>& bins() const { return bins_; }

 private:
  std::vector<Bin> bins_;
};

/// A colour palette, fitted to a histogram by variance-based splitting.
class Palette {
 public:
  /// Splits the cluster with the largest squared error until there are `max_colour_count` clusters.
  Palette(const ColourHistogram& histogram, std::size_t max_colour_count);

  const std::vector<Rgb>& colours() const { return colours_; }
  std::uint8_t find_nearest_index(Rgb colour);

 private:
  std::vector<Rgb> colours_;
  /// The memoized result of `find_nearest_index` for each histogram bin; -1 if not yet computed.
  std::vector<std::int16_t> nearest_index_cache_;
};

}  // namespace kinema
