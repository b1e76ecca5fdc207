// Almost any mutation of a model file fails its CRC check. So an input is the archive's content,
// and is zipped here: the manifest, a NUL, and a line `NAME ROWS COLUMNS VALUE...` for each array,
// whose values repeat to fill it. An input that does not start with `{` is used as a raw model
// file.

#include <fmt/ranges.h>

#include <cmath>
#include <sstream>

#include "core/random.h"
#include "fuzz/small_models.h"
#include "fuzz/target.h"
#include "scan/block_scan.h"
#include "store/archive.h"

namespace kinema::fuzz {
namespace {

NamedArrays parse_arrays(std::string_view text) {
  constexpr std::size_t kMaxValueCount = 100000;
  NamedArrays arrays;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream tokens(line);
    std::string name;
    std::size_t rows = 0;
    std::size_t cols = 0;
    if (!(tokens >> name >> rows >> cols) || (cols > 0 && rows > kMaxValueCount / cols)) continue;
    std::vector<float> values;
    for (std::string token; tokens >> token;) values.push_back(std::strtof(token.c_str(), nullptr));
    Matrix array(rows, cols);
    for (std::size_t index = 0; !values.empty() && index < rows * cols; ++index) {
      array.values()[index] = values[index % values.size()];
    }
    arrays.insert(name, std::move(array));
  }
  return arrays;
}

std::string format_archive(const Archive& archive) {
  std::string text = archive.manifest + '\0';
  for (const auto& [name, array] : archive.arrays.entries()) {
    // Only large arrays are shortened: small ones may hold indices, which the reader validates.
    const auto values = array.values().size() <= 64 ? array.values() : array.values().first(12);
    text +=
        fmt::format("{} {} {} {:.3g}\n", name, array.rows(), array.cols(), fmt::join(values, " "));
  }
  return text;
}

/// Random descriptors, since optical flow would dominate the run time.
FeatureBlock make_random_block(const FeatureOptions& features) {
  constexpr int kLocationCount = 8;
  FeatureBlock block;
  block.locations.resize(features.samplers.size());
  for (std::vector<DescriptorLocation>& locations : block.locations) {
    for (int location_index = 0; location_index < kLocationCount; ++location_index)
      locations.push_back({0.05 * location_index, {}, {}, 0, 1});
  }
  Random random(1);
  for (const Channel& channel : features.channels) {
    for (float& value : block.descriptors.emplace_back(kLocationCount, channel.size()).values()) {
      value = static_cast<float>(random.sample_uniform(0, 0.1));
    }
  }
  return block;
}

PackedRows make_random_rows(const TableLayout& layout, std::size_t row_count) {
  Random random(1);
  std::vector<Matrix> source_values;
  for (const std::size_t column_count : layout.column_counts()) {
    for (float& value : source_values.emplace_back(row_count, column_count).values())
      value = static_cast<float>(random.sample_uniform(-1, 1));
  }
  return layout.pack_rows(std::vector(row_count, StepStatus{.moving_tube_count = 100}),
                          source_values);
}

struct EventChecker : ScanListener {
  void event(const Event& event) override {
    check_invariant(event.start <= event.end && std::isfinite(event.score),
                    "start <= end and the score is finite");
  }
};

void exercise_context_model(const Model::Parts& model) {
  constexpr std::size_t kRowCount = 8;
  const TableEncoder& encoder = *model.table_encoder;
  EventChecker listener;
  BlockScan blocks(model, {.reject_unknown = true}, listener);
  blocks.add(TableBlock{{.end = kRowCount * encoder.grid().step_seconds, .is_complete = true},
                        make_random_rows(encoder.layout(), kRowCount)});
  std::move(blocks).finish();
}

void exercise_window_model(const Model::Parts& model) {
  const FeatureBlock block = make_random_block(model.recipe.stages().features);
  std::vector<float> signature(model.size());
  model.encoder.finish(model.encoder.compute_sums(block, {}, true),
                       std::span(signature).first(model.encoder.size()));
  for (const std::size_t moving_tube_count : {0, 100}) {
    const std::vector<float> scores = model.predict_signature(signature, moving_tube_count).scores;
    check_invariant(scores.size() == model.classes.size(), "each class has a score");
    for (const float score : scores)
      check_invariant(score >= 0 && score <= 1.001F, "scores are in [0, 1]");
  }
  EventChecker listener;
  BlockScan blocks(model, {.reject_unknown = true}, listener);
  blocks.add(DescriptorBlock{block, {.end = 1, .is_complete = true}})();
  std::move(blocks).finish();
}

void read_model(std::string_view input) {
  const std::size_t manifest_end = input.find('\0');
  const Model model =
      Model::from_bytes(input.starts_with('{') && manifest_end != input.npos
                            ? serialize_archive(input.substr(0, manifest_end),
                                                parse_arrays(input.substr(manifest_end + 1)))
                            : input);
  if (model.parts().context_model) {
    exercise_context_model(model.parts());
  } else {
    exercise_window_model(model.parts());
  }
  model.to_bytes();
}

std::vector<std::string> make_model_seeds() {
  std::vector<std::string> seeds;
  std::string file;
  for (const std::string& recipe : make_small_recipes()) {
    file = train_small_model(recipe).to_bytes();
    seeds.push_back(format_archive(parse_archive(file, "a seed")));
  }
  seeds.push_back(file);
  return seeds;
}

}  // namespace

const Target kModel{"model", read_model, make_model_seeds};

}  // namespace kinema::fuzz
