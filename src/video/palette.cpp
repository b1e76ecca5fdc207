#include "video/palette.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace kinema {
namespace {

constexpr std::array<int, 3> kPerceptualWeights = {3, 4, 2};
constexpr std::size_t kColourBinCount = 1 << 18;

std::size_t get_colour_bin_index(Rgb colour) {
  return (colour[0] >> 2) << 12 | (colour[1] >> 2) << 6 | colour[2] >> 2;
}

struct WeightedColour {
  std::array<double, 3> colour;
  double weight;
};

struct ColourCluster {
  explicit ColourCluster(std::span<WeightedColour> cluster_members) : members(cluster_members) {
    double total_weight = 0;
    for (const auto& [colour, weight] : members) {
      total_weight += weight;
      for (int c = 0; c < 3; ++c) mean[c] += weight * colour[c];
    }
    for (double& value : mean) value /= total_weight;
    std::array<double, 3> errors = {};
    for (const auto& [colour, weight] : members) {
      for (int c = 0; c < 3; ++c) {
        errors[c] += weight * kPerceptualWeights[c] * (colour[c] - mean[c]) * (colour[c] - mean[c]);
      }
    }
    split_channel = std::ranges::max_element(errors) - errors.begin();
    error = members.size() > 1 ? errors[split_channel] : 0;
  }

  std::span<WeightedColour> members;
  std::array<double, 3> mean = {};
  /// The channel with the largest weighted squared error, and that error.
  std::size_t split_channel;
  double error;
};

}  // namespace

int compute_colour_distance(Rgb a, Rgb b) {
  int sum = 0;
  for (int c = 0; c < 3; ++c) sum += kPerceptualWeights[c] * (a[c] - b[c]) * (a[c] - b[c]);
  return sum;
}

ColourHistogram::ColourHistogram() : bins_(kColourBinCount) {}

void ColourHistogram::add(Rgb colour) {
  Bin& bin = bins_[get_colour_bin_index(colour)];
  ++bin.count;
  for (int c = 0; c < 3; ++c) bin.sum[c] += colour[c];
}

Palette::Palette(const ColourHistogram& histogram, std::size_t max_colour_count)
    : nearest_index_cache_(kColourBinCount, -1) {
  // Sublinear weights, so that a thin overlay keeps its colour against a large background.
  constexpr double kWeightExponent = 0.75;
  std::vector<WeightedColour> observed_colours;
  for (const auto& [count, sum] : histogram.bins()) {
    if (count == 0) continue;
    observed_colours.push_back(
        {{sum[0] / count, sum[1] / count, sum[2] / count}, std::pow(count, kWeightExponent)});
  }
  if (observed_colours.empty()) observed_colours.push_back({{}, 1});

  std::vector<ColourCluster> clusters{ColourCluster(observed_colours)};
  while (clusters.size() < max_colour_count) {
    ColourCluster& worst_cluster = *std::ranges::max_element(clusters, {}, &ColourCluster::error);
    if (worst_cluster.error < 1e-6) break;
    const auto is_below_mean = [&](const auto& member) {
      return member.colour[worst_cluster.split_channel] <
             worst_cluster.mean[worst_cluster.split_channel];
    };
    const std::span upper(std::stable_partition(worst_cluster.members.begin(),
                                                worst_cluster.members.end(), is_below_mean),
                          worst_cluster.members.end());
    worst_cluster =
        ColourCluster(worst_cluster.members.first(worst_cluster.members.size() - upper.size()));
    clusters.emplace_back(upper);
  }
  for (const ColourCluster& cluster : clusters) {
    Rgb& colour = colours_.emplace_back();
    for (int c = 0; c < 3; ++c) colour[c] = std::lround(cluster.mean[c]);
  }
}

std::uint8_t Palette::find_nearest_index(Rgb colour) {
  std::int16_t& cached_index = nearest_index_cache_[get_colour_bin_index(colour)];
  if (cached_index < 0) {
    const auto compute_distance = [&](Rgb entry) { return compute_colour_distance(entry, colour); };
    cached_index = std::ranges::min_element(colours_, {}, compute_distance) - colours_.begin();
  }
  return cached_index;
}

}  // namespace kinema
