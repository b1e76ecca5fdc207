#pragma once

#include "video/muxer.h"
#include "video/palette.h"

namespace kinema {

/// Quantizes RGB frames to one palette. The palette depends on all frames, so they are buffered on
/// the disk.
///
/// A GIF stores only changed pixels, so a pixel whose change is within the noise threshold keeps
/// its previous value.
class GifFrameBuffer {
 public:
  GifFrameBuffer(File spool_file, Size size);

  void add_frame(const AVFrame& rgb);
  void write_frames(Muxer& muxer);

 private:
  File spool_file_;
  Size size_;
  std::vector<Rgb> displayed_pixels_;
  ColourHistogram histogram_;
  int frame_count_ = 0;
};

}  // namespace kinema
