#include "kinema/extract.h"

#include "core/threads.h"
#include "extraction/frame_loop.h"
#include "extraction/location_table.h"
#include "store/npz_writer.h"

namespace kinema {

std::size_t extract_arrays(const std::filesystem::path& video, const Recipe& recipe,
                           const std::filesystem::path& output, const RunOptions& options,
                           FrameRange range) {
  const FeatureOptions& features = recipe.stages().features;
  NpzWriter writer(output);
  std::size_t descriptor_count = 0;
  const auto write_block = [&](const FeatureBlock& block) {
    for (std::size_t index = 0; index < features.channels.size(); ++index) {
      const Channel& channel = features.channels[index];
      writer.append(channel.name() + "/descriptors", block.descriptors[index]);
      writer.append(channel.name() + "/sites",
                    make_location_table(block.locations[channel.sampler_index()]));
      descriptor_count += block.descriptors[index].rows();
    }
  };
  options.observer->begin("Extracting", 1);
  run_in_thread_arena(options, [&] {
    FrameChunkReader chunk_reader(video, recipe.stages(), options,
                                  tbb::this_task_arena::max_concurrency(), range);
    stream_tubes(chunk_reader, features, *options.observer,
                 [&](const TubeBlock& tubes) -> OrderedContinuation {
                   return [&, block = compute_features(features, tubes)] { write_block(block); };
                 });
  });
  writer.add_text("recipe.toml", recipe.to_toml());
  writer.commit();
  return descriptor_count;
}

}  // namespace kinema
