#include "extraction/descriptor_store.h"

#include "core/throw_error.h"

#include <fmt/format.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <deque>

namespace kinema {
namespace {

using Record = DescriptorCache::Record;

/// Each recipe in a pass has a file open for each thread.
constexpr std::size_t kMaxOpenEntries = 512;
constexpr std::size_t kMaxRecipesPerPass = 64;
/// The sizes of later videos are estimates, so followers may use only this fraction of the
/// capacity.
constexpr double kCapacityFraction = 0.75;

}  // namespace

Digest hash_feature_settings(const Recipe::Stages& recipe) {
  return hash_text(recipe.features_toml);
}

std::string make_decoding_key(const VideoInput& video, const VideoOptions& options) {
  const VideoOptions rates = options.apply_image_rate(video.image_rate);
  const auto [left, top, width, height] = options.roi.value_or(Roi());
  return fmt::format("{} {} {} {},{},{},{} {}x{}", rates.fps.value_or(0), rates.default_fps,
                     options.allow_partial, left, top, width, height, options.roi_frame_width,
                     options.roi_frame_height);
}

void VideoChangeCheck::check_unchanged() const {
  if (video_.content_hash && !video_.frames &&
      (hash_content(video_) != *video_.content_hash || hash_file_status(video_) != file_status_)) {
    throw_error(ErrorCode::kInvalidVideo, "{}: the file changed while Kinema was reading it",
                video_.path.string());
  }
}

DescriptorStore::DescriptorStore(const Recipe::Stages& recipe, const RunOptions& options,
                                 CacheSharing sharing)
    : options_(options), sharing_(std::move(sharing)), recipes_{&recipe} {
  if (!sharing_.descriptor_cache)
    sharing_.descriptor_cache = std::make_shared<DescriptorCache>(options);
  for (const Recipe& follower : sharing_.followers) {
    if (recipes_.size() < kMaxRecipesPerPass && can_share_extraction(recipe, follower.stages())) {
      recipes_.push_back(&follower.stages());
    }
  }
  usage_.resize(recipes_.size());
}

DescriptorCache::Key DescriptorStore::make_cache_key(const VideoSource& video,
                                                     std::size_t recipe_index) const {
  return {hash_feature_settings(*recipes_[recipe_index]),
          hash_text(fmt::format(
              "change maps {} {} {}\n{}", kFeatureVersion, video.content_hash->to_hex(),
              make_decoding_key(video, options_.video), recipes_[recipe_index]->features_toml))};
}

void DescriptorStore::pin_video(const VideoSource& video) {
  sharing_.descriptor_cache->pin_entry(make_cache_key(video, 0));
  const std::lock_guard lock(mutex_);
  ++expected_video_count_;
}

double DescriptorStore::read(const VideoSource& video,
                             const BlockProcessor<DescriptorBlock>& process_block) {
  if (options_.cache && video.use_cache && !video.content_hash) {
    VideoSource hashed = video;
    hashed.content_hash = hash_content(video);
    return read(hashed, process_block);
  }
  const auto cached_reader =
      video.content_hash ? sharing_.descriptor_cache->read(make_cache_key(video, 0)) : nullptr;
  return cached_reader ? replay(cached_reader, process_block) : decode(video, process_block);
}

std::vector<std::size_t> DescriptorStore::select_recipes_to_extract(const VideoSource& video) {
  std::unique_lock lock(mutex_);
  if (!joint_features_) joint_features_.emplace(recipes_);
  const std::size_t max_recipe_count =
      std::min(usage_.size(), kMaxOpenEntries / tbb::this_task_arena::max_concurrency());
  std::size_t recipe_count = 0;
  for (double bytes = 0; video.content_hash && recipe_count < max_recipe_count; ++recipe_count) {
    bytes += usage_[recipe_count].bytes / std::max(usage_[recipe_count].video_count, 1.0) *
             expected_video_count_;
    if (bytes > kCapacityFraction * sharing_.descriptor_cache->get_capacity()) break;
  }
  lock.unlock();

  std::vector<std::size_t> recipe_indices = {0};
  for (std::size_t recipe_index = 1; recipe_index < recipe_count; ++recipe_index) {
    if (!sharing_.descriptor_cache->read(make_cache_key(video, recipe_index)))
      recipe_indices.push_back(recipe_index);
  }
  return recipe_indices;
}

double DescriptorStore::decode(const VideoSource& video,
                               const BlockProcessor<DescriptorBlock>& process_block) {
  const std::vector<std::size_t> recipe_indices = select_recipes_to_extract(video);
  std::deque<DescriptorCache::Writer> writers;
  for (std::size_t position = 0; video.content_hash && position < recipe_indices.size();
       ++position) {
    writers.emplace_back(*sharing_.descriptor_cache,
                         make_cache_key(video, recipe_indices[position]));
  }
  std::vector<std::size_t> sizes(writers.size());
  const auto process_packed = [&](std::vector<PackedBlock> blocks) -> OrderedContinuation {
    OrderedContinuation continuation =
        process_block(unpack_block(recipes_.front()->features, blocks.front()));
    return [&, blocks = std::move(blocks), continuation = std::move(continuation)]() mutable {
      for (std::size_t position = 0; position < writers.size(); ++position) {
        sizes[position] += blocks[position].size();
        writers[position].append(std::move(blocks[position]));
      }
      continuation();
    };
  };
  const VideoChangeCheck change_check(video);
  FrameChunkReader frames(video, *recipes_.front(), options_, video.decoder_threads);
  const JointFeatures::PassResult pass = joint_features_->extract(
      frames, recipe_indices, video.content_hash.has_value(), *options_.observer, process_packed);

  change_check.check_unchanged();
  for (std::size_t position = 0; position < writers.size(); ++position) {
    if (!pass.valid[position]) continue;
    writers[position].commit();
    const std::lock_guard lock(mutex_);
    usage_[recipe_indices[position]].bytes += sizes[position];
    ++usage_[recipe_indices[position]].video_count;
  }
  return pass.duration;
}

double DescriptorStore::replay(const DescriptorCache::Reader& read_record,
                               const BlockProcessor<DescriptorBlock>& process_block) {
  double duration = 0;
  const auto fetch_record = [&](tbb::flow_control& control) -> Record {
    if (const std::optional<Bytes> record = read_record()) return {record->begin(), record->end()};
    control.stop();
    return {};
  };
  const auto process_packed = [&](const Record& record) -> OrderedContinuation {
    DescriptorBlock block = unpack_block(recipes_.front()->features, record);
    const double end = block.run.end;
    return [&, end, continuation = process_block(std::move(block))] {
      duration = end;
      continuation();
    };
  };
  tbb::parallel_pipeline(
      get_max_blocks_in_flight(),
      tbb::make_filter<void, Record>(tbb::filter_mode::serial_in_order, fetch_record) &
          tbb::make_filter<Record, OrderedContinuation>(tbb::filter_mode::parallel,
                                                        process_packed) &
          tbb::make_filter<OrderedContinuation, void>(
              tbb::filter_mode::serial_in_order,
              [](const OrderedContinuation& continuation) { continuation(); }));
  options_.observer->advance(1, 0);
  return duration;
}

}  // namespace kinema
