#include "scan/frame_scan.h"

#include "core/throw_error.h"

namespace kinema {

FrameScan::FrameScan(Model model, const std::string& name, ScanListener& listener,
                     const ScanOptions& scan_options, const VideoOptions& video_options)
    : model_(std::move(model)),
      listener_(listener),
      scan_options_(scan_options),
      chunker_(name, model_.recipe().stages(), video_options),
      loop_(BlockScan::get_loop_options(model_.parts()),
            [this](const AnalysedChunk& chunk) { return block_scan_->add(chunk); }) {
  check_scan_arguments(model_.parts(), scan_options);
  if (model_.recipe().stages().features.has_first_pass()) {
    throw_error(ErrorCode::kInvalidRecipe,
                "{}: this model's recipe reads the video twice, so it can only scan files", name);
  }
}

void FrameScan::push(Frame frame) {
  if (!chunker_.has_received_frames()) {
    origin_ = frame.time;
    first_index_ = frame.index;
    block_scan_.emplace(model_.parts(), scan_options_, listener_, origin_);
  }
  frame.time -= origin_;
  frame.index -= first_index_;
  chunker_.push(std::move(frame));
  scan_complete_chunks();
}

ScanResult FrameScan::finish(std::optional<double> end_time, bool interrupted) {
  if (!block_scan_) return {};
  if (interrupted) block_scan_->interrupt();
  chunker_.end_run(end_time ? std::optional(*end_time - origin_) : std::nullopt);
  scan_complete_chunks();
  return std::move(*block_scan_).finish();
}

void FrameScan::scan_complete_chunks() {
  while (std::optional<DecodedChunk> chunk = chunker_.pop_chunk()) loop_.push(std::move(*chunk));
}

}  // namespace kinema
