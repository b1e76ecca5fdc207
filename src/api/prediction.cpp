#include "api/prediction.h"

#include "api/step_prediction.h"
#include "core/reorder_buffer.h"
#include "core/threads.h"

namespace kinema {

std::vector<Prediction> predict_segments(const Model::Parts& model,
                                         const SegmentSignatures& signatures,
                                         const RunOptions& options) {
  std::vector<Prediction> predictions(signatures.moving_tube_counts.size());
  run_in_thread_arena(options, [&] {
    parallel_for_each_index(predictions.size(), [&](std::size_t row) {
      predictions[row] = model.predict_signature(signatures.rows.view().row(row),
                                                 signatures.moving_tube_counts[row]);
      if (row % 512 == 0) signatures.rows.release_pages();
    });
  });
  return predictions;
}

Prediction Model::predict(const std::filesystem::path& video, const RunOptions& options) const {
  PredictionResult single_result;
  predict({&video, 1}, options, [&](const PredictionResult& result) { single_result = result; });
  if (single_result.error) throw Error(*single_result.error);
  return *single_result.prediction;
}

void Model::predict(std::span<const std::filesystem::path> videos, const RunOptions& options,
                    const std::function<void(const PredictionResult&)>& on_result) const {
  std::vector<Clip> clips(videos.size());
  for (std::size_t index = 0; index < videos.size(); ++index) clips[index].path = videos[index];
  predict_clips(clips, options, on_result);
}

void Model::predict_clips(std::span<const Clip> clips, const RunOptions& options,
                          const std::function<void(const PredictionResult&)>& on_result) const {
  ReorderBuffer<PredictionResult> reorder_buffer(on_result);
  const RunOptions resolved_options = resolve_options(options);
  if (parts_->context_model) {
    DescriptorStore store(recipe().stages(), resolved_options);
    return predict_from_scans(*this, make_recordings(clips), {recipe(), resolved_options, store},
                              [&](std::size_t index, PredictionResult result) {
                                reorder_buffer.push(index, std::move(result));
                              });
  }
  encode_clips(
      "Labelling", *parts_, clips, resolved_options, [&](std::size_t index, EncodedClip clip) {
        PredictionResult result{clips[index].path, std::nullopt, std::move(clip.error)};
        if (!result.error)
          result.prediction = parts_->predict_signature(clip.signature, clip.moving_tube_count);
        reorder_buffer.push(index, std::move(result));
      });
}

}  // namespace kinema
