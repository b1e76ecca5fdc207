#include "samples.h"

#include "encode/pca.h"
#include "extraction/descriptor_sample.h"
#include "extraction/frame_loop.h"
#include "harness.h"
#include "simd/affine.h"

namespace kinema::bench {

Matrix sample_reduced_descriptors(const std::string& recipe_name, std::size_t count,
                                  std::size_t dimensions) {
  const Recipe recipe = Recipe::load(recipe_name);
  const FeatureOptions& features = recipe.stages().features;
  const std::size_t rows_per_clip = count / list_clip_paths().size() + 1;
  Matrix rows(0, features.channels.front().size());
  for (const std::filesystem::path& path : list_clip_paths()) {
    BottomKSampler sampler(features, rows_per_clip, 1);
    std::uint64_t block_index = 0;
    FrameChunkReader video(path, recipe.stages(), make_single_thread_options());
    stream_tubes(video, features, Observer::get_null_observer(),
                 [&](const TubeBlock& block) -> OrderedContinuation {
                   return [&, features_block = compute_features(features, block)] {
                     sampler.add(features_block, block_index++, {});
                   };
                 });
    std::move(sampler).finish().draw(0, rows_per_clip, rows);
  }
  const auto [mean, axes, variances] = fit_pca(rows, dimensions);
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    for (std::size_t d = 0; d < rows.cols(); ++d) rows(row, d) -= mean[d];
  }
  const Matrix padded = simd::AffineTransform(axes, std::vector<float>(axes.rows())).apply(rows);
  return Matrix(padded.view().slice_cols(0, axes.rows()));
}

}  // namespace kinema::bench
