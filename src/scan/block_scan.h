#pragma once

#include <map>
#include <mutex>

#include "extraction/descriptor_store.h"
#include "extraction/table_builder.h"
#include "scan/table_scan.h"
#include "scan/window_scan.h"

namespace kinema {

/// Detects events in the descriptors or the feature table of one video, stored or live. Scans each
/// run of frames separately, and reports the gaps between them.
class BlockScan {
 public:
  /// `origin` is added to reported times. The references must outlive the scan.
  BlockScan(const Model::Parts& model, const ScanOptions& scan_options, ScanListener& listener,
            double origin = 0);

  /// A BlockProcessor. A run's last block closes its open events.
  OrderedContinuation add(const DescriptorBlock& block);
  /// The same for a model with a ContextModel, in block order.
  void add(const TableBlock& block);
  /// For any model, from a frame loop with `get_loop_options`.
  OrderedContinuation add(const AnalysedChunk& chunk);
  static FrameLoop::Options get_loop_options(const Model::Parts& model) {
    return {.pooling = &model.recipe.stages().features,
            .keep_frames = model.table_encoder != nullptr};
  }
  /// Declares that the current run will end because the scan was stopped.
  void interrupt() { interrupted_ = true; }
  ScanResult finish() &&;

 private:
  const Model::Parts& model_;
  ScanOptions scan_options_;
  ScanListener& listener_;
  double origin_;
  UncertaintySampler uncertainty_sampler_;
  std::mutex mutex_;
  /// The runs with blocks in flight, by start time.
  std::map<double, WindowScan> runs_;
  std::optional<TableBuilder> table_builder_;
  std::optional<TableScan> table_run_;
  double end_ = 0;
  bool interrupted_ = false;
};

/// Throws if `model` cannot scan with `scan_options`.
void check_scan_arguments(const Model::Parts& model, const ScanOptions& scan_options);

ScanResult scan_video(const Model::Parts& model, DescriptorStore& store, const VideoSource& video,
                      ScanListener& listener, const ScanOptions& scan_options);

}  // namespace kinema
