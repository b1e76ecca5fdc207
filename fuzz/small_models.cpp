#include "fuzz/small_models.h"

#include <fmt/format.h>

#include <cmath>

#include "fuzz/target.h"

namespace kinema::fuzz {
namespace {

constexpr char kGridFeatures[] = R"(
video = {area = 1024, zoom = 2}
flow = {iterations = 2, levels = 2, remove_camera = true}
sampler.s = {window = 16, length = 2, stride = 8, scales = 2, most = 4}
channel.c = {descriptor = "hof", space = 1, motion_position = true, strength = true, scale = true}
)";

constexpr char kTrackFeatures[] = R"(
video = {area = 1024, rate = 0}
flow.iterations = 4
tiles = {ticks = 2, scale_factor = 0.5}
sampler.s = {type = "trajectories", window = 16, length = 3, least_deviation = 0.1}
channel.c = {descriptor = "trajectory", frame_position = true}
channel.d = {primitive = "haar", separation = "abs", projection = "polynomials", space = 1}
)";

constexpr char kSalientFeatures[] = R"(
video.area = 1024
tiles.ticks = 1
sampler.s = {type = "salient", window = 16, scales = 2, time_scales = 2, noise = 1, length = 2}
channel.c = {descriptor = "sift3d", space = 1, time = 1, turn = true, scale = true}
)";

constexpr char kContextModel[] = R"(
scan.model = "context"
source.motion = {words = 2, dimensions = 2, components = 2}
source.statistics = {}
)";

}  // namespace

std::vector<std::string> make_small_recipes() {
  const auto format_recipe = [](const char* features, const char* encoder, const char* classifier) {
    return fmt::format("{}encoder = {{words = 2, dimensions = 2, {}}}\nclassifier = {{{}}}\n",
                       features, encoder, classifier);
  };
  return {
      format_recipe(kGridFeatures, "whiten = true, word_balance = 1", "cost = 1"),
      format_recipe(kGridFeatures, "type = 'vlat', word_dimensions = 2, compact = 3", "cost = 1"),
      format_recipe(
          kGridFeatures, "type = 'bag-of-words', dictionaries = 2, scales = 'shared-words'",
          "type = 'vote', over = 'scales', neighbours = true, voters.v.type = 'kernel-svm'"),
      format_recipe(kTrackFeatures, "type = 'vlad'",
                    "type = 'kernel-svm', kernel = 'rbf', cost = 1"),
      format_recipe(kTrackFeatures, "type = 'vlat'",
                    "type = 'vote', over = 'channels', voters.v.cost = 1"),
      format_recipe(kSalientFeatures, "type = 'bag-of-words', scales = 'apart'",
                    "type = 'nearest-neighbour'"),
      format_recipe(kGridFeatures, "type = 'fisher'", "cost = 1") + kContextModel,
  };
}

std::vector<std::uint8_t> render_oscillating_square(int frame, bool is_horizontal) {
  constexpr int kSquareSide = 12;
  const int shift = static_cast<int>(7 * std::sin(frame / 3.0));
  const int left = 10 + (is_horizontal ? shift : 0);
  const int top = 10 + (is_horizontal ? 0 : shift);
  std::vector<std::uint8_t> pixels(std::size_t{kClipSide} * kClipSide, 40);
  for (int y = 0; y < kSquareSide; ++y) {
    for (int x = 0; x < kSquareSide; ++x) {
      pixels[(top + y) * kClipSide + left + x] = (x / 6 + y / 6) % 2 == 0 ? 220 : 120;
    }
  }
  return pixels;
}

std::filesystem::path write_oscillating_clip(const std::filesystem::path& name, int first_frame,
                                             bool is_horizontal) {
  std::string video = fmt::format("YUV4MPEG2 W{0} H{0} F25:1 Cmono\n", kClipSide);
  for (int frame = first_frame; frame < first_frame + 25; ++frame) {
    const std::vector<std::uint8_t> pixels = render_oscillating_square(frame, is_horizontal);
    video.append("FRAME\n").append(pixels.begin(), pixels.end());
  }
  return write_temp_file(name, video);
}

Model train_small_model(const std::string& recipe_toml) {
  for (int clip_index = 0; clip_index < 4; ++clip_index) {
    const bool is_horizontal = clip_index % 2 == 0;
    write_oscillating_clip(
        fmt::format("swings/{}/{}.y4m", is_horizontal ? "across" : "down", clip_index), clip_index,
        is_horizontal);
  }
  RunOptions options;
  options.threads = 1;
  return Model::train(load_dataset(get_temp_path("swings")), Recipe::parse(recipe_toml, "small"),
                      options);
}

}  // namespace kinema::fuzz
