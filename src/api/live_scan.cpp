#include "kinema/error.h"
#include "scan/frame_scan.h"

namespace kinema {

ScanResult scan(const Model& model, const LiveSource& source, ScanListener& listener,
                const ScanOptions& scan_options, const RunOptions& caller_options) {
  const RunOptions options = model.resolve_options(caller_options);
  const WorkingFormat& format = model.recipe().stages().format;
  FrameScan frame_scan(model, get_display_name(source.address), listener, scan_options,
                       options.video);
  VideoReader reader(source,
                     {options.video, format.rate, 1, options.observer, format.rough_decoding});
  const auto read_frame = [&] {
    try {
      return reader.read_frame();
    } catch (const Error&) {
      frame_scan.finish(reader.get_elapsed_seconds());
      throw;
    }
  };
  while (std::optional<Frame> frame = read_frame()) frame_scan.push(std::move(*frame));
  const bool stopped = source.stop != nullptr && *source.stop;
  ScanResult result = frame_scan.finish(reader.get_elapsed_seconds(), stopped);
  if (const std::optional<std::string> message = frame_scan.validate_frames()) {
    if (!stopped) throw Error(ErrorCode::kInvalidVideo, *message);
    options.observer->warn(*message);
  }
  return result;
}

}  // namespace kinema
