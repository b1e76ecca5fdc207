#pragma once

#include <functional>
#include <memory>

#include "video/source.h"

namespace kinema {

/// Opens the same video again, seeking to about `time` seconds after its first frame is read.
using ReopenSource = std::function<std::unique_ptr<FrameSource>(double time)>;

/// Returns `source` with high-bit-depth frames stretched to 8-bit grey if they use only a narrow
/// part of their range, as those of thermal and scientific cameras do. Other frames are unchanged.
///
/// The window is estimated once, from frames throughout the video if `reopen` is not null. It
/// widens only when frames persistently exceed it and never narrows, so it causes no flicker.
std::unique_ptr<FrameSource> apply_intensity_window(std::unique_ptr<FrameSource> source,
                                                    ReopenSource reopen);

}  // namespace kinema
