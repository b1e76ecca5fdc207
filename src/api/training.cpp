#include "api/training.h"

#include "api/classifier_training.h"
#include "api/static_classes.h"
#include "api/table_sampling.h"
#include "api/table_training.h"
#include "api/training_format.h"
#include "core/threads.h"
#include "core/throw_error.h"
#include "dataset/background.h"
#include "dataset/clip_validation.h"

namespace kinema {

std::shared_ptr<Model::Parts> train_model(std::span<const Recording> recordings,
                                          const FirstPass& first_pass, const JobContext& context,
                                          bool fit_detector) {
  const std::vector<Segment> segments = list_segments(recordings);
  const std::vector<std::string> classes = collect_classes({segments.begin(), segments.end()});
  if (classes.size() < 2) {
    throw_error(
        ErrorCode::kInvalidDataset,
        "only the class \"{}\" remains in the training clips; at least 2 classes are required",
        classes.front());
  }
  const RunOptions& options = context.options;
  const Encoding encoding = fit_encoding(recordings, first_pass, context);
  std::optional<DetectorTrainer> windows;
  if (fit_detector) windows.emplace(encoding, recordings, first_pass, list_event_classes(classes));
  const bool use_mirroring = context.recipe.stages().mirroring != Mirroring::kOff;
  auto model = fit_classifier(
      encoding, recordings,
      encode_segments(recordings, encoding, context, use_mirroring, windows ? &*windows : nullptr),
      options);
  if (!windows) return model;
  options.observer->begin("Fitting the detector", 1);
  model->detector = run_in_thread_arena(
      options, [&] { return std::move(*windows).finish(*model, options.seed); });
  options.observer->advance(1, 0);
  return model;
}

Model Model::train(const Dataset& data, const Recipe& requested_recipe, const RunOptions& options) {
  RecordingSet set = check_recordings(add_background_class(training_part(data, *options.observer)),
                                      requested_recipe, options);
  const Recipe recipe = resolve_native_format(requested_recipe, set.recordings, options.video);
  DescriptorStore store(recipe.stages(), options);
  const JobContext context{recipe, options, store};
  std::shared_ptr<Model::Parts> model;
  if (uses_context_model(set.data, recipe)) {
    const auto encoder =
        fit_table_encoder(set.recordings, data.select_subset(find_held_out_clips(data)), context);
    const RecordingTables tables = read_recording_tables(set, encoder, context);
    link_near_duplicates(set.recordings);
    model = train_on_tables(set.recordings, tables, context);
  } else {
    recipe.stages().check_clip_count(set.data.clips.size());
    const FirstPass first_pass = run_first_pass(set, context);
    if (const auto adapted = adapt_recipe_to_static_classes(set.recordings, first_pass, context))
      return train(data, *adapted, options);
    link_near_duplicates(set.recordings);
    model = train_model(set.recordings, first_pass, context, /*fit_detector=*/true);
  }
  model->summary.skipped = set.skipped;
  model->video_options = make_stored_video_options(set.recordings, options.video);
  return Model(model);
}

}  // namespace kinema
