// Where the image is brighter or darker than its background, on a coarse grid.
#include "sources/grid_pooling.h"
#include "sources/thumbnail_source.h"

namespace kinema {
namespace {

class ForegroundSource final : public ThumbnailSource {
 public:
  std::size_t get_column_count() const override { return 2 * kGrid.area(); }
  std::vector<ContextTerm> list_context_terms() const override {
    return {{{{32, kShortContext, 0.5F}}}};
  }

 private:
  static constexpr Size kGrid{8, 6};

  void describe_step(const StepImages& images, std::span<float> row) const override {
    pool_root_means(compute_foreground(images, 1), kGrid, row.first(kGrid.area()));
    pool_root_means(compute_foreground(images, -1), kGrid, row.last(kGrid.area()));
  }
};

}  // namespace

NamedSource make_foreground_source() { return make_named_source<ForegroundSource>("foreground"); }

}  // namespace kinema
