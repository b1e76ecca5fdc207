#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "extraction/descriptor_cache.h"
#include "extraction/joint_features.h"

namespace kinema {

/// A video input. If `content_hash` is set, its descriptors are cached for later reads.
struct VideoSource : VideoInput {
  std::optional<Digest> content_hash{};
  int decoder_threads = 1;
  /// Without `content_hash`, whether the video is hashed so that it can use the disk cache.
  bool use_cache = true;
};

/// Keeps results from being cached under the hash of content that was replaced during decoding.
class VideoChangeCheck {
 public:
  /// Before the video is opened. `video` must outlive the check.
  explicit VideoChangeCheck(const VideoSource& video)
      : video_(video), file_status_(hash_file_status(video)) {}
  /// After decoding.
  void check_unchanged() const;

 private:
  const VideoSource& video_;
  Digest file_status_;
};

/// Lets a store cache descriptors for other recipes that read the same videos later.
struct CacheSharing {
  /// If null, the store creates its own cache.
  std::shared_ptr<DescriptorCache> descriptor_cache;
  /// In read order. When a video is decoded, descriptors are also extracted for the followers that
  /// can use the same frames, up to the cache capacity.
  std::vector<Recipe> followers;
};

/// Returns the key that identifies a recipe's entries in a DescriptorCache.
Digest hash_feature_settings(const Recipe::Stages& recipe);
/// Serialises every setting that affects the decoded frames.
std::string make_decoding_key(const VideoInput& video, const VideoOptions& options);

/// Provides a video's descriptors, from the cache on a hit and by decoding on a miss.
class DescriptorStore {
 public:
  /// The recipe and the options must outlive the store.
  DescriptorStore(const Recipe::Stages& recipe, const RunOptions& options,
                  CacheSharing sharing = {});

  const RunOptions& options() const { return options_; }
  DescriptorCache& cache() { return *sharing_.descriptor_cache; }

  /// Marks a video that will be read, so that its cache entry is not evicted.
  void pin_video(const VideoSource& video);
  /// Reports one progress step in total. Returns the video's duration in seconds.
  double read(const VideoSource& video, const BlockProcessor<DescriptorBlock>& process_block);

 private:
  /// The cache usage of one recipe's descriptors.
  struct Usage {
    double bytes = 0;
    double video_count = 0;
  };

  DescriptorCache::Key make_cache_key(const VideoSource& video, std::size_t recipe_index) const;
  /// Returns the indices of this store's recipe and of the followers to extract in the same pass.
  std::vector<std::size_t> select_recipes_to_extract(const VideoSource& video);
  double decode(const VideoSource& video, const BlockProcessor<DescriptorBlock>& process_block);
  double replay(const DescriptorCache::Reader& read_record,
                const BlockProcessor<DescriptorBlock>& process_block);

  const RunOptions& options_;
  CacheSharing sharing_;
  /// This store's recipe, then those of the compatible followers.
  std::vector<const Recipe::Stages*> recipes_;

  std::mutex mutex_;
  /// Made when the first video is decoded.
  std::optional<JointFeatures> joint_features_;
  std::vector<Usage> usage_;
  std::size_t expected_video_count_ = 0;
};

}  // namespace kinema
