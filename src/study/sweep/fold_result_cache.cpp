// An entry has one record of floats per test clip: its scores, then the prediction status of each
// class. The last record is one float, nonzero if training used mirror images.

#include "study/sweep/fold_result_cache.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "extraction/descriptor_store.h"
#include "study/sweep/code_version.h"

namespace kinema {
namespace {

constexpr float kNotPredicted = 0;
constexpr float kPredicted = 1;
constexpr float kTopPrediction = 2;

Digest compute_context_digest(const RecordingSet& set, const RunOptions& options) {
  Hasher hasher;
  const auto add_text = [&](const std::string& text) {
    const Digest text_digest =
        hash_text(text);  // Hashed separately, so that concatenations cannot collide.
    hasher.update(std::as_bytes(std::span(&text_digest, 1)));
  };
  add_text(fmt::format("outcome {} {}", get_code_version(), options.seed));
  for (const Recording& recording : set.recordings)
    add_text(fmt::format("{} {}", recording.content_hash->to_hex(), recording.segments.size()));
  const std::vector<std::string> content_keys = set.list_content_keys();
  for (std::size_t index = 0; const Clip& clip : set.data.clips) {
    const auto [start, end, clamp] = clip.interval.value_or(ClipInterval());
    add_text(fmt::format("{} {} {} {} {} {} {}", content_keys[index++],
                         make_decoding_key(clip.to_video_input(), options.video), start, end,
                         static_cast<int>(clip.split), clip.labels.size(), clip.vector));
    add_text(clip.group);
    std::ranges::for_each(clip.labels, add_text);
  }
  return hasher.compute_digest();
}

std::vector<float> serialize_prediction(const Prediction& prediction,
                                        std::span<const std::string> classes) {
  std::vector<float> values = prediction.scores;
  for (const std::string& label : classes) {
    const bool is_predicted = std::ranges::count(prediction.labels, label) > 0;
    values.push_back(label == prediction.label ? kTopPrediction
                     : is_predicted            ? kPredicted
                                               : kNotPredicted);
  }
  return values;
}

Prediction deserialize_prediction(std::span<const float> values,
                                  std::span<const std::string> classes) {
  Prediction prediction;
  for (std::size_t index = 0; index < classes.size(); ++index) {
    const float status = values[classes.size() + index];
    prediction.scores.push_back(values[index]);
    if (status != kNotPredicted) prediction.labels.push_back(classes[index]);
    if (status == kTopPrediction) prediction.label = classes[index];
  }
  return prediction;
}

/// Returns false unless the next record has exactly `values.size()` floats.
bool read_floats(Cache::Reader& reader, std::span<float> values) {
  const std::optional<Bytes> record = reader.read_record();
  if (!record || record->size() != values.size_bytes()) return false;
  std::memcpy(values.data(), record->data(), record->size());
  return true;
}

}  // namespace

FoldResultCache::FoldResultCache(const RecordingSet& set, const RunOptions& options)
    : classes_(set.data.classes), context_digest_(compute_context_digest(set, options)) {
  if (!options.cache || options.cache->directory.empty()) return;
  // A separate cache, because in a large sweep descriptors would evict the results.
  cache_.emplace(
      CacheOptions{options.cache->directory / "kinema-results", options.cache->size_limit / 16},
      *options.observer);
}

Digest FoldResultCache::compute_key(const Recipe& recipe, const Fold& fold) const {
  return hash_text(fmt::format("{} {} {}\n{}", context_digest_.to_hex(), fold.train, fold.test,
                               recipe.to_toml()));
}

std::optional<FoldResult> FoldResultCache::find(const Recipe& recipe, const Fold& fold) {
  std::optional<Cache::Reader> reader =
      cache_ ? cache_->open_reader(compute_key(recipe, fold)) : std::nullopt;
  if (!reader) return std::nullopt;
  FoldResult fold_result{{}, fold.train.size()};
  std::vector<float> values(2 * classes_.size());
  while (fold_result.predictions.size() < fold.test.size()) {
    if (!read_floats(*reader, values)) return std::nullopt;
    fold_result.predictions.push_back(deserialize_prediction(values, classes_));
  }
  if (!read_floats(*reader, std::span(values).first(1))) return std::nullopt;
  fold_result.mirrored = values.front() != 0;
  return fold_result;
}

void FoldResultCache::store(const Recipe& recipe, const Fold& fold, const FoldResult& fold_result) {
  if (!cache_) return;
  Cache::Writer writer = cache_->open_writer(compute_key(recipe, fold));
  const auto append_record = [&](const std::vector<float>& values) {
    writer.append(std::as_bytes(std::span(values)));
  };
  for (const Prediction& prediction : fold_result.predictions)
    append_record(serialize_prediction(prediction, classes_));
  append_record({fold_result.mirrored ? 1.0F : 0.0F});
  writer.commit();
}

}  // namespace kinema
