#include "kinema/feature_table.h"

#include <array>

#include "api/table_sampling.h"
#include "core/threads.h"
#include "core/throw_error.h"
#include "store/npz_writer.h"

namespace kinema {

FeatureExtractor FeatureExtractor::fit(std::span<const VideoInput> videos, const Recipe& recipe,
                                       const RunOptions& options) {
  Dataset data;
  for (const VideoInput& video : videos) {
    Clip& clip = data.clips.emplace_back();
    clip.path = video.path;
    clip.frames = video.frames;
    clip.image_rate = video.image_rate;
  }
  DescriptorStore store(recipe.stages(), options);
  const JobContext context{recipe, options, store};
  FeatureExtractor extractor;
  extractor.encoder_ =
      fit_table_encoder(check_recordings(std::move(data), context).recordings, {}, context);
  return extractor;
}

FeatureExtractor FeatureExtractor::from_model(const Model& model) {
  if (!model.parts().table_encoder)
    throw_error(ErrorCode::kInvalidArgument,
                "the model was trained on clips or windows, so it has no feature tables");
  FeatureExtractor extractor;
  extractor.encoder_ = model.parts().table_encoder;
  extractor.model_ = model;
  return extractor;
}

void FeatureExtractor::read_parts(const VideoInput& video, const RunOptions& caller_options,
                                  const std::function<void(const FeatureTable&)>& on_part) const {
  const TableLayout& layout = encoder_->layout();
  TimeStepIndex step_index = 0;
  const auto unpack_part = [&](const TableBlock& block) {
    FeatureTable part;
    for (std::size_t row = 0; row < layout.count_rows(block.rows); ++row) {
      part.starts.push_back(block.run.start + encoder_->grid().get_start_time(step_index));
      part.ends.push_back(block.run.start + encoder_->grid().get_start_time(++step_index));
    }
    if (block.run.is_complete) {
      if (!part.ends.empty()) part.ends.back() = block.run.end;
      step_index = 0;
    }
    for (const auto& [name, source] : encoder_->sources())
      part.sources.push_back({name, layout.unpack_source(block.rows, part.sources.size())});
    on_part(part);
  };
  const RunOptions options = model_ ? model_->resolve_options(caller_options) : caller_options;
  DescriptorCache cache(options);
  options.observer->begin("Extracting", 1);
  run_in_thread_arena(options, [&] {
    read_feature_table(*encoder_, {video, std::nullopt, resolve_thread_count(options)}, cache,
                       options, unpack_part);
  });
}

FeatureTable FeatureExtractor::extract(const VideoInput& video, const RunOptions& options) const {
  FeatureTable table;
  read_parts(video, options, [&](const FeatureTable& part) {
    if (table.sources.empty()) return void(table = part);
    table.starts.insert(table.starts.end(), part.starts.begin(), part.starts.end());
    table.ends.insert(table.ends.end(), part.ends.begin(), part.ends.end());
    for (std::size_t source = 0; source < part.sources.size(); ++source)
      table.sources[source].values.append_rows(part.sources[source].values);
  });
  return table;
}

std::size_t FeatureExtractor::write(const VideoInput& video, const std::filesystem::path& output,
                                    const RunOptions& options) const {
  NpzWriter writer(output);
  std::size_t row_count = 0;
  read_parts(video, options, [&](const FeatureTable& part) {
    Matrix times(0, 2);
    for (std::size_t row = 0; row < part.starts.size(); ++row)
      times.append_row(
          std::array{static_cast<float>(part.starts[row]), static_cast<float>(part.ends[row])});
    writer.append("times", times);
    for (const auto& [name, values] : part.sources) writer.append(name, values);
    row_count += times.rows();
  });
  writer.add_text("recipe.toml", encoder_->recipe().to_toml());
  writer.commit();
  return row_count;
}

}  // namespace kinema
