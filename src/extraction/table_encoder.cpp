#include "extraction/table_encoder.h"

#include "core/random.h"
#include "core/throw_error.h"
#include "extraction/sliding_windows.h"
#include "store/archive.h"

namespace kinema {
namespace {

std::vector<TableEncoder::Source> create_recipe_sources(const Recipe& recipe) {
  auto sources =
      create_sources(Settings::parse(recipe.stages().sources_toml), recipe.stages().features);
  if (sources.empty()) {
    throw_error(ErrorCode::kInvalidRecipe,
                "the recipe {} has no [source.NAME] table, and a feature table needs one",
                recipe.name());
  }
  return sources;
}

std::vector<std::size_t> list_column_counts(std::span<const TableEncoder::Source> sources) {
  std::vector<std::size_t> counts;
  for (const auto& [name, source] : sources) counts.push_back(source->get_column_count());
  return counts;
}

}  // namespace

TableEncoder::TableEncoder(Recipe recipe, std::vector<Source> sources)
    : recipe_(std::move(recipe)),
      sources_(std::move(sources)),
      layout_(list_column_counts(sources_)),
      grid_(make_window_grid(recipe_.stages())) {
  Hasher hasher;
  hasher.update(as_byte_span(recipe_.stages().features_toml + recipe_.stages().sources_toml));
  const NamedArrays arrays = save();
  for (const auto& [name, array] : arrays.entries()) hasher.update(std::as_bytes(array.values()));
  hash_ = hasher.compute_digest();
}

TableEncoder TableEncoder::fit(const Recipe& recipe, std::span<const SampleClip> sample,
                               std::uint64_t seed) {
  const WindowGrid grid = make_window_grid(recipe.stages());
  std::vector<std::vector<SourceChunk>> clips;
  for (const auto& [start, blocks] : sample) {
    std::vector<SourceChunk>& chunks = clips.emplace_back();
    for (const PackedBlock& block : blocks)
      chunks.push_back({{start, grid}, unpack_block(recipe.stages().features, block)});
  }
  std::vector<Source> sources = create_recipe_sources(recipe);
  for (const auto& [name, source] : sources)
    source->fit(clips, hash_with_seed(seed, hash_text(name).low));
  return {recipe, std::move(sources)};
}

TableEncoder TableEncoder::load(const Recipe& recipe, NamedArrays arrays) {
  std::vector<Source> sources = create_recipe_sources(recipe);
  for (const auto& [name, source] : sources) source->load(arrays.extract_by_prefix(name));
  return {recipe, std::move(sources)};
}

NamedArrays TableEncoder::save() const {
  NamedArrays arrays;
  for (const auto& [name, source] : sources_) arrays.insert_with_prefix(name, source->save());
  return arrays;
}

TableEncoder TableEncoder::from_bytes(const Recipe& recipe, std::string_view bytes) {
  return load(recipe, parse_archive(bytes, "the stored feature sources").arrays);
}

std::string TableEncoder::to_bytes() const { return serialize_archive("{}", save()); }

}  // namespace kinema
