#include "report/gallery.h"

#include <fmt/format.h>

#include "core/threads.h"
#include "kinema/error.h"
#include "report/components.h"
#include "report/thumbnail_strip.h"
#include "video/jpeg.h"

namespace kinema::report {
namespace {

Element make_animated_image(const ThumbnailStrip& thumbnail, std::string_view description) {
  const int frame_count = thumbnail.count_frames();
  const int middle_index = frame_count / 2;
  return Element("img")
      .set_attribute("alt", description)
      .set_attribute("style",
                     fmt::format("--shape:{:g};--frames:{};--length:{:g}s;--still:{:g}%",
                                 1.0 * thumbnail.frame_size.width / thumbnail.frame_size.height,
                                 std::max(frame_count, 2), frame_count / ThumbnailStrip::kFrameRate,
                                 100.0 * middle_index / std::max(frame_count - 1, 1)))
      .set_attribute("src", encode_jpeg_data_url(thumbnail.image.view()));
}

/// The video may have been removed or modified since prediction; that must not fail the report.
Element make_card_image(const GalleryCard& card, const RunOptions& run_options) {
  if (card.video.empty()) return Element("small").add("No picture");
  const VideoOptions video_options = run_options.video.apply_image_rate(card.image_rate);
  try {
    return make_animated_image(read_thumbnail_strip(card.video, card.interval, video_options),
                               card.description);
  } catch (const Error& error) {
    run_options.observer->warn(fmt::format("the report lacks a thumbnail: {}", error.what()));
    return Element("small").add("No picture");
  }
}

}  // namespace

Element make_scored_label(Literal css_class, std::string_view verb, std::string_view label,
                          double score) {
  Element line("p", css_class);
  if (!verb.empty()) line.add(Element("span").add(verb));
  return line.add(make_bidi_isolate(label)).add(Element("span").add(fmt::format("{:.2f}", score)));
}

Element make_gallery(const std::vector<GalleryCard>& cards, const ReportOptions& options) {
  std::vector<Element> thumbnails(cards.size());
  if (options.thumbnails) {
    options.run.observer->begin("Making thumbnails", cards.size());
    run_in_thread_arena(options.run, [&] {
      parallel_for_each_index(cards.size(), [&](std::size_t index) {
        thumbnails[index] = Element("div", "stage").add(make_card_image(cards[index], options.run));
        options.run.observer->advance(1, 0);
      });
    });
  }
  Element figures("div", "gallery");
  for (std::size_t index = 0; index < cards.size(); ++index) {
    figures.add(Element("figure")
                    .add(thumbnails[index])
                    .add(Element("figcaption").add(cards[index].caption)));
  }
  if (!options.thumbnails) return figures;
  return Element().add(figures).add(Element("label", "pause")
                                        .add(Element("input").set_attribute("type", "checkbox"))
                                        .add(" Hold the pictures still"));
}

}  // namespace kinema::report
