#include "simd/project.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/project.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kinema::simd::HWY_NAMESPACE {
namespace {

/// target = the sum over i of function[i] * source[i * stride], for kQuadCount vectors at once.
template <int kQuadCount, class Tag>
HWY_INLINE void apply_basis_function(Tag tag, const BasisFunction& function, const float* source,
                                     std::ptrdiff_t stride, std::ptrdiff_t source_quad_stride,
                                     float* target, std::ptrdiff_t target_quad_stride) {
  hn::Vec<Tag> sums[kQuadCount];
#pragma GCC unroll 8
  for (int quad = 0; quad < kQuadCount; ++quad) sums[quad] = Zero(tag);
  source += function.first_index * stride;
  for (const float weight : function.weights) {
#pragma GCC unroll 8
    for (int quad = 0; quad < kQuadCount; ++quad) {
      sums[quad] =
          MulAdd(Set(tag, weight), LoadU(tag, source + quad * source_quad_stride), sums[quad]);
    }
    source += stride;
  }
#pragma GCC unroll 8
  for (int quad = 0; quad < kQuadCount; ++quad)
    StoreU(sums[quad], tag, target + quad * target_quad_stride);
}

/// Projects along y, then along time, one row of tiles at a time; then along x.
template <int kQuadCount>
void project_quads(const WindowBasis& basis, const TileMap& map,
                   std::span<const float* const> corners, int step_count, Matrix& out,
                   std::size_t first_row, std::size_t first_col) {
  constexpr int kQuad = TileMap::kQuadSize;
  const int width =
      (basis.side_tiles * kQuad + get_lane_count() - 1) / get_lane_count() * get_lane_count();
  const int line_size = kQuadCount * width;
  const int plane_size = static_cast<int>(basis.spatial_functions.size()) * line_size;
  const int channel_count = map.channel_count();
  const std::ptrdiff_t row_stride = map.get_row_stride();
  const std::ptrdiff_t quad_stride = map.get_quad_stride();
  const std::size_t value_count =
      basis.temporal_functions.size() * basis.pairs.size() * channel_count;
  const auto step_sums = hwy::AllocateAligned<float>(step_count * plane_size);
  const auto temporal_sums =
      hwy::AllocateAligned<float>(basis.temporal_functions.size() * plane_size);
  std::vector<float> values(value_count + kQuad);  // The last quad may be partly padding.

  for (std::size_t window = 0; window * step_count < corners.size(); ++window) {
    float* target = step_sums.get();
    for (const float* corner : corners.subspan(window * step_count, step_count)) {
      for (const BasisFunction& y_function : basis.spatial_functions) {
        for (int x = 0; x < width; x += get_lane_count()) {
          apply_basis_function<kQuadCount>(kFloatTag, y_function, corner + x, row_stride,
                                           quad_stride, target + x, width);
        }
        target += line_size;
      }
    }
    target = temporal_sums.get();
    for (const BasisFunction& time_function : basis.temporal_functions) {
      for (int start = 0; start < plane_size; start += line_size) {
        for (int x = start; x < start + width; x += get_lane_count()) {
          apply_basis_function<kQuadCount>(kFloatTag, time_function, &step_sums[x], plane_size,
                                           width, target + x, width);
        }
      }
      target += plane_size;
    }
    target = values.data();
    for (std::size_t k = 0; k < basis.temporal_functions.size(); ++k) {
      for (const auto [x_index, y_index] : basis.pairs) {
        apply_basis_function<kQuadCount>(
            hn::FixedTag<float, kQuad>(), basis.spatial_functions[x_index],
            &temporal_sums[k * plane_size + y_index * line_size], kQuad, width, target, kQuad);
        target += channel_count;
      }
    }
    std::copy_n(values.data(), value_count, &out(first_row + window, first_col));
  }
}

void project_windows_kernel(const WindowBasis& basis, const TileMap& map,
                            std::span<const float* const> corners, int step_count, Matrix& out,
                            std::size_t first_row, std::size_t first_col) {
  // No separation has five or six quads.
  assert(map.count_quads() <= 4 || map.count_quads() == 7);
  constexpr std::array kKernelsByQuadCount = {project_quads<1>, project_quads<2>, project_quads<3>,
                                              project_quads<4>, project_quads<7>};
  kKernelsByQuadCount[std::min(map.count_quads(), 5) - 1](basis, map, corners, step_count, out,
                                                          first_row, first_col);
}

}  // namespace
}  // namespace kinema::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinema::simd {

std::vector<BasisFunction> make_basis_functions(const Matrix& basis) {
  const auto is_nonzero = [](float weight) { return std::abs(weight) > 1e-7F; };
  std::vector<BasisFunction> functions;
  for (std::size_t index = 0; index < basis.rows(); ++index) {
    const std::span<const float> row = basis.row(index);
    const auto begin = std::ranges::find_if(row, is_nonzero);
    const auto end = std::max(begin, std::find_if(row.rbegin(), row.rend(), is_nonzero).base());
    functions.push_back({static_cast<int>(begin - row.begin()), {begin, end}});
  }
  return functions;
}

HWY_EXPORT(project_windows_kernel);
void project_windows(const WindowBasis& basis, const TileMap& map,
                     std::span<const float* const> corners, int step_count, Matrix& out,
                     std::size_t first_row, std::size_t first_col) {
  HWY_DYNAMIC_DISPATCH(project_windows_kernel)
  (basis, map, corners, step_count, out, first_row, first_col);
}

}  // namespace kinema::simd
#endif
