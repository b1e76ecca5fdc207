// The strength of edges in four orientations, on a coarse grid. It needs no background model, so it
// describes a posture however long that is held.
#include <array>
#include <cmath>

#include "sources/grid_pooling.h"
#include "sources/thumbnail_source.h"

namespace kinema {
namespace {

class GradientSource final : public ThumbnailSource {
 public:
  std::size_t get_column_count() const override { return kDirections.size() * kGrid.area(); }
  std::vector<ContextTerm> list_context_terms() const override {
    return {{{{24, kShortContext, 0.3F}}}};
  }

 private:
  static constexpr Size kGrid{5, 4};
  static constexpr std::array<Point, 4> kDirections = {
      {{1, 0}, {0, 1}, {0.7F, 0.7F}, {0.7F, -0.7F}}};

  void describe_step(const StepImages& images, std::span<float> row) const override {
    const MatrixView image = images.current;
    Matrix magnitudes(image.rows - 2, image.cols - 2);
    for (const Point direction : kDirections) {
      for (std::size_t y = 0; y < magnitudes.rows(); ++y) {
        const float* above = image.row(y).data();
        const float* middle = image.row(y + 1).data();
        const float* below = image.row(y + 2).data();
        const std::span<float> target = magnitudes.row(y);
        for (std::size_t x = 0; x < target.size(); ++x) {
          target[x] = std::abs(direction.x * (middle[x + 2] - middle[x]) +
                               direction.y * (below[x + 1] - above[x + 1]));
        }
      }
      pool_root_means(magnitudes, kGrid, row.first(kGrid.area()));
      row = row.subspan(kGrid.area());
    }
  }
};

}  // namespace

NamedSource make_gradient_source() { return make_named_source<GradientSource>("gradient"); }

}  // namespace kinema
