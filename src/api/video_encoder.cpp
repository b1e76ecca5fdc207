#include "api/encode_segments.h"
#include "api/training_format.h"
#include "encode/compaction.h"
#include "kinema/batch_error.h"
#include "kinema/encoder.h"

namespace kinema {

VideoEncoder VideoEncoder::fit(std::span<const Clip> clips, const Recipe& requested_recipe,
                               const RunOptions& options) {
  Dataset data;
  data.clips.assign(clips.begin(), clips.end());
  RecordingSet set = check_recordings(std::move(data), requested_recipe, options);
  const Recipe recipe = resolve_native_format(requested_recipe, set.recordings, options.video);
  DescriptorStore store(recipe.stages(), options);
  const JobContext context{recipe, options, store};
  const FirstPass first_pass = run_first_pass(set, context);
  auto encoding = std::make_shared<Encoding>(fit_encoding(set.recordings, first_pass, context));
  if (const int size = recipe.stages().encoder.compact_dimension_count; size > 0) {
    encoding->compaction =
        fit_compaction(encode_segments(set.recordings, *encoding, context).rows.view(), size);
  }
  return VideoEncoder(std::move(encoding));
}

const Recipe& VideoEncoder::recipe() const { return encoding_->recipe; }

std::size_t VideoEncoder::size() const {
  return ClassificationTask{encoding_->list_signature_parts()}.count_features();
}

Matrix VideoEncoder::encode(std::span<const Clip> clips, const RunOptions& options) const {
  Matrix signatures(clips.size(), size());
  std::vector<std::optional<Error>> clip_errors(clips.size());
  encode_clips(
      "Encoding clips", *encoding_, clips, options, [&](std::size_t row, EncodedClip clip) {
        clip_errors[row] = std::move(clip.error);
        if (clip_errors[row]) return;
        std::ranges::copy(encoding_->apply_compaction(Matrix::from_row(clip.signature)).values(),
                          signatures.row(row).begin());
      });
  if (std::vector<Error> errors = list_distinct_errors(clip_errors); !errors.empty())
    throw BatchError(ErrorCode::kInvalidVideo, "some clips cannot be used", std::move(errors));
  return signatures;
}

}  // namespace kinema
