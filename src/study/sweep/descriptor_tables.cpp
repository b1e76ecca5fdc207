// Tables 3 to 5 of Kihl, Picard and Gosselin, "A unified formalism for video descriptors" (2013).

#include <fmt/ranges.h>

#include "core/throw_error.h"
#include "recipe/stages.h"
#include "study/sweep/published_tables.h"

namespace kinema {
namespace {

struct DescriptorLayout {
  std::string_view separation;
  std::string_view projection;
  int space;
  int time;
};

/// A row of table 3, with its accuracies on KTH.
struct PublishedLayoutResult {
  DescriptorLayout layout;
  double gradient_accuracy;
  double motion_accuracy;
};

constexpr PublishedLayoutResult kPublishedLayoutResults[] = {
    {{"raw", "cells", 2, 3}, 82.5, 88.3},
    {{"raw", "polynomials", 4, 0}, 76.2, 87.3},
    {{"raw", "cells", 4, 1}, 80.4, 87.0},
    {{"raw", "polynomials", 2, 2}, 81.0, 89.8},
    {{"raw", "cells", 2, 5}, 82.8, 89.6},
    {{"rectified", "cells", 2, 3}, 84.8, 90.7},
    {{"rectified", "polynomials", 4, 0}, 83.2, 90.7},
    {{"raw", "polynomials", 2, 4}, 84.5, 90.4},
    {{"rectified", "cells", 4, 1}, 86.5, 90.4},
    {{"rectified", "polynomials", 2, 2}, 84.5, 90.5},
    {{"raw", "polynomials", 3, 3}, 83.1, 91.1},
    {{"rectified", "cells", 2, 5}, 87.2, 91.4},
    {{"orientation", "cells", 2, 3}, 92.4, 89.2},
    {{"orientation", "polynomials", 4, 0}, 92.6, 90.6},
    {{"rectified", "polynomials", 2, 4}, 88.0, 91.7},
    {{"orientation", "cells", 4, 1}, 93.4, 91.8},
    {{"orientation", "polynomials", 2, 2}, 92.8, 91.1},
    {{"rectified", "cells", 3, 4}, 88.5, 92.0},
};

/// Five temporal cells, or a polynomial of degree 4, require at least 5 steps.
constexpr int kMinWindowSteps = 5;

struct DescriptorSpec {
  std::string_view primitive;
  DescriptorLayout layout;

  std::string format_name() const {
    return fmt::format("{} {} {} {},{}", primitive, layout.separation, layout.projection,
                       layout.space, layout.time);
  }
  std::string format_channel() const {
    return fmt::format(
        R"({0}={{primitive="{0}",separation="{1}",projection="{2}",space={3},time={4}}})",
        primitive, layout.separation, layout.projection, layout.space, layout.time);
  }
};

constexpr DescriptorSpec kDescriptorA = {"gradient", {"orientation", "cells", 4, 1}};
constexpr DescriptorSpec kDescriptorB = {"motion", {"rectified", "cells", 3, 4}};
constexpr DescriptorSpec kDescriptorC = {"gradient", {"orientation", "polynomials", 2, 2}};
constexpr DescriptorSpec kDescriptorD = {"motion", {"rectified", "polynomials", 2, 4}};

std::vector<std::string> get_window_length_overrides(const Recipe& base) {
  const std::vector<std::string> names =
      Settings::parse(base.to_toml()).get_table("sampler").list_keys();
  if (names.size() > 1)
    throw_error(ErrorCode::kInvalidRecipe, "{}: this study needs a recipe with one sampler",
                base.name());
  if (base.stages().features.samplers.front()->get_limits().min_waypoint_count >= kMinWindowSteps)
    return {};
  return {fmt::format("sampler.{}.length={}", names.front(), kMinWindowSteps)};
}

std::vector<TablePlan> make_descriptor_tables(const Recipe& base,
                                              std::span<const std::string> assignments) {
  check_not_overridden(assignments, "channel", "this study");
  const auto make_row = [&](std::string name, std::initializer_list<DescriptorSpec> descriptors,
                            double published_percent) {
    std::vector<std::string> channels;
    for (const DescriptorSpec& descriptor : descriptors)
      channels.push_back(descriptor.format_channel());
    const std::string assignment = fmt::format("channel={{{}}}", fmt::join(channels, ","));
    return TablePlan::Row{
        std::move(name), {apply_recipe_overrides(base, {assignment})}, {published_percent}};
  };
  const auto make_lettered_row = [&](char letter, const DescriptorSpec& descriptor,
                                     double published_percent) {
    return make_row(fmt::format("{}: {}", letter, descriptor.format_name()), {descriptor},
                    published_percent);
  };

  TablePlan single_descriptor_table{
      "3",
      "each descriptor alone",
      "A name is the primitive, the separation, the projection, and its cells or "
      "degree in space and in time.",
      {{"kth", "KTH"}}};
  for (const auto& [layout, gradient_accuracy, motion_accuracy] : kPublishedLayoutResults) {
    for (const auto& [descriptor, published_percent] :
         {std::pair(DescriptorSpec{"gradient", layout}, gradient_accuracy),
          std::pair(DescriptorSpec{"motion", layout}, motion_accuracy)}) {
      single_descriptor_table.rows.push_back(
          make_row(descriptor.format_name(), {descriptor}, published_percent));
    }
  }
  return {single_descriptor_table,
          {"4",
           "the best of gradient and of flow, together",
           "The paper chose A and B on KTH.",
           {{"kth", "KTH"}},
           {make_lettered_row('A', kDescriptorA, 93.4), make_lettered_row('B', kDescriptorB, 92.0),
            make_row("A+B", {kDescriptorA, kDescriptorB}, 94.2)}},
          {"5",
           "cells against polynomials",
           "The paper's figures are mean average precision, from 7 scales a factor of 0.8 apart.",
           {{"hollywood2", "Hollywood2"}},
           {make_lettered_row('A', kDescriptorA, 45.2), make_lettered_row('B', kDescriptorB, 53.5),
            make_lettered_row('C', kDescriptorC, 50.0), make_lettered_row('D', kDescriptorD, 52.8),
            make_row("A+B", {kDescriptorA, kDescriptorB}, 57.4),
            make_row("C+D", {kDescriptorC, kDescriptorD}, 57.6)}}};
}

}  // namespace

StudyPlan make_descriptors_study() {
  return {"descriptors",
          "Descriptors, after Kihl, Picard and Gosselin",
          {"poly-vlat", {"training.mirror=off"}},  // The paper trains on no mirror images.
          make_descriptor_tables,
          get_window_length_overrides};
}

}  // namespace kinema
