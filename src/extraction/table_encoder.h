#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "extraction/packed_block.h"
#include "recipe/stages.h"
#include "sources/feature_source.h"
#include "store/digest.h"
#include "table/packed_rows.h"

namespace kinema {

/// The descriptors of a few seconds of video, from `start` on.
struct SampleClip {
  double start = 0;
  std::vector<PackedBlock> blocks;
};

/// A recipe's feature sources, with frozen parameters. It has seen no label.
class TableEncoder {
 public:
  using Source = std::pair<std::string, std::unique_ptr<FeatureSource>>;

  static TableEncoder fit(const Recipe& recipe, std::span<const SampleClip> sample,
                          std::uint64_t seed);
  static TableEncoder load(const Recipe& recipe, NamedArrays arrays);
  NamedArrays save() const;
  /// For the cache and for workers.
  static TableEncoder from_bytes(const Recipe& recipe, std::string_view bytes);
  std::string to_bytes() const;

  const Recipe& recipe() const { return recipe_; }
  const std::vector<Source>& sources() const { return sources_; }
  const TableLayout& layout() const { return layout_; }
  const WindowGrid& grid() const { return grid_; }
  /// Of everything but the video that a table follows from.
  const Digest& hash() const { return hash_; }

 private:
  TableEncoder(Recipe recipe, std::vector<Source> sources);

  Recipe recipe_;
  std::vector<Source> sources_;
  TableLayout layout_;
  WindowGrid grid_;
  Digest hash_;
};

}  // namespace kinema
