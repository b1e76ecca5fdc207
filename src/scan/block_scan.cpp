#include "scan/block_scan.h"

#include "core/throw_error.h"
#include "extraction/table_store.h"

namespace kinema {

BlockScan::BlockScan(const Model::Parts& model, const ScanOptions& scan_options,
                     ScanListener& listener, double origin)
    : model_(model),
      scan_options_(scan_options),
      listener_(listener),
      origin_(origin),
      uncertainty_sampler_(model.event_classes, scan_options.max_uncertain_segments) {
  check_scan_arguments(model, scan_options);
  if (model.table_encoder)
    table_builder_.emplace(*model.table_encoder, 1,
                           [this](const TableBlock& block) { add(block); });
}

OrderedContinuation BlockScan::add(const DescriptorBlock& block) {
  const FrameRun run = block.run;
  std::unique_lock lock(mutex_);
  WindowScan& run_scan = runs_
                             .try_emplace(run.start, model_, scan_options_, origin_, run.start,
                                          listener_, uncertainty_sampler_)
                             .first->second;
  lock.unlock();
  return [this, run, &run_scan, add_block = run_scan.add(block)] {
    if (const auto gap = run.find_preceding_gap()) listener_.gap({end_, origin_ + gap->end});
    add_block();
    if (!run.is_complete) return;
    const double duration = run.end - run.start;
    if (duration > 0) run_scan.finish(duration, interrupted_);
    end_ = origin_ + run.start + duration;  // Rounded like the end of the last time step.
    const std::lock_guard erase_lock(mutex_);
    runs_.erase(run.start);
  };
}

void BlockScan::add(const TableBlock& block) {
  const FrameRun run = block.run;
  if (const auto gap = run.find_preceding_gap()) listener_.gap({end_, origin_ + gap->end});
  if (!table_run_)
    table_run_.emplace(model_, scan_options_, origin_ + run.start, listener_, uncertainty_sampler_);
  table_run_->add_rows(block.rows);
  if (!run.is_complete) return;
  if (run.end > run.start) table_run_->finish(run.end - run.start, interrupted_);
  end_ =
      origin_ + run.start + (run.end - run.start);  // Rounded like the end of the last time step.
  table_run_.reset();
}

OrderedContinuation BlockScan::add(const AnalysedChunk& chunk) {
  if (table_builder_) return table_builder_->add(chunk);
  return add(compute_quantised_features(model_.recipe.stages().features, chunk.tubes.front(),
                                        chunk.decoded.run));
}

ScanResult BlockScan::finish() && { return {end_, std::move(uncertainty_sampler_).finish()}; }

void check_scan_arguments(const Model::Parts& model, const ScanOptions& scan_options) {
  if (model.vector_channel) {
    throw_error(ErrorCode::kInvalidArgument,
                "this model cannot scan: it needs a vector from another model (Clip.vector) for "
                "each clip, and a scan has none");
  }
  constexpr double kMaxSmoothing = 1000;
  if (!(scan_options.smoothing >= 0 && scan_options.smoothing <= kMaxSmoothing)) {
    throw Error(ErrorCode::kInvalidArgument,
                fmt::format("the smoothing is {}, but must be from 0 to {}", scan_options.smoothing,
                            kMaxSmoothing),
                "smoothing");
  }
}

ScanResult scan_video(const Model::Parts& model, DescriptorStore& store, const VideoSource& video,
                      ScanListener& listener, const ScanOptions& scan_options) {
  BlockScan block_scan(model, scan_options, listener);
  if (model.table_encoder) {
    read_feature_table(*model.table_encoder, video, store.cache(), store.options(),
                       [&](const TableBlock& block) { block_scan.add(block); });
  } else {
    VideoSource source = video;
    source.use_cache = scan_options.cache_descriptors;
    store.read(source, [&](const DescriptorBlock& block) { return block_scan.add(block); });
  }
  return std::move(block_scan).finish();
}

}  // namespace kinema
