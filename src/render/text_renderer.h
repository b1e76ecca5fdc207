#pragma once

#include <memory>
#include <set>
#include <string>

#include "kinema/observer.h"
#include "render/canvas.h"

using PangoLayout = struct _PangoLayout;

namespace kinema::overlay {

/// Rasterises one line of text in any script with the system fonts. Not thread-safe.
class TextRenderer {
 public:
  /// `observer` receives one warning per text that has missing glyphs.
  explicit TextRenderer(Observer& observer);

  /// `font_size` is in pixels. Text wider than `max_width` is truncated with an ellipsis.
  AlphaMask render(std::string_view text, float font_size, bool bold, float max_width);

 private:
  struct GObjectDeleter {
    void operator()(void* object) const;
  };

  Observer& observer_;
  std::unique_ptr<PangoLayout, GObjectDeleter> layout_;
  std::set<std::string> warned_texts_;
};

}  // namespace kinema::overlay
