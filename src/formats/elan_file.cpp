#include <fmt/format.h>

#include <limits>
#include <map>

#include "core/throw_error.h"
#include "dataset/text.h"
#include "formats/line_file.h"
#include "formats/scan_marks.h"
#include "formats/writers.h"
#include "formats/xml.h"
#include "kinema/dataset.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

constexpr char kTierType[] = "behaviour";

/// ELAN does not percent-decode a media URL, so only bytes that XML cannot hold are encoded.
std::string encode_url_path(const fs::path& path) {
  const bool is_text = is_utf8(path.native());
  std::string url;
  for (const unsigned char byte : path.native()) {
    const bool needs_escape = byte < ' ' || (byte > '~' && !is_text);
    url += needs_escape ? fmt::format("%{:02X}", byte) : std::string(1, byte);
  }
  return url;
}

/// Writes one tier per class, because annotations on one tier cannot overlap.
class ElanFileWriter final : public ScanWriter {
 public:
  ElanFileWriter(const fs::path& file, ScanMetadata subject)
      : path_(file), lines_(file, ""), subject_(std::move(subject)) {}

  void event(const Event& event) override {
    if (event.status != Event::Status::kFinal) return;
    if (event.start < 0 ||
        to_integer_milliseconds(event.end) > std::numeric_limits<std::uint32_t>::max()) {
      throw_error(ErrorCode::kLimitExceeded,
                  "{}: ELAN cannot store an event at {} s; its times range from 0 to 49 days",
                  path_.string(), event.start);
    }
    events_.push_back(event);
  }

  void gap(const Gap& gap) override { event({gap.start, gap.end, std::string(kUnobservedLabel)}); }

  void finish(const ScanResult& /*result*/) override {
    pugi::xml_document document;
    document.append_child(pugi::node_comment).set_value(kUneditedScanComment);
    // The date is required, and is fixed so that the same scan gives the same bytes.
    const pugi::xml_node root = add_element(
        document, "ANNOTATION_DOCUMENT",
        {{"AUTHOR", kScanAuthor},
         {"DATE", "1970-01-01T00:00:00Z"},
         {"FORMAT", "3.0"},
         {"VERSION", "3.0"},
         {"xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance"},
         {"xsi:noNamespaceSchemaLocation", "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"}});
    add_header(root);
    add_time_slots(root);
    add_tiers(root);
    add_element(root, "LINGUISTIC_TYPE",
                {{"LINGUISTIC_TYPE_ID", kTierType}, {"TIME_ALIGNABLE", "true"}});
    lines_.write(serialize_xml(document));
    lines_.commit();
  }

 private:
  void add_header(pugi::xml_node root) const {
    const pugi::xml_node header = add_element(root, "HEADER", {{"TIME_UNITS", "milliseconds"}});
    if (const fs::path& video = subject_.video; !video.empty()) {
      pugi::xml_node descriptor = add_element(
          header, "MEDIA_DESCRIPTOR",
          {{"MEDIA_URL", "file://" + encode_url_path(fs::absolute(video))},
           {"MIME_TYPE", get_lowercase_extension(video) == ".mp4" ? "video/mp4" : "video/*"}});
      if (const fs::path relative_path = make_relative_video_path(path_, video);
          relative_path.is_relative()) {
        const std::string url =
            encode_url_path(*relative_path.begin() == ".." ? relative_path : "." / relative_path);
        descriptor.append_attribute("RELATIVE_MEDIA_URL") = url.c_str();
      }
    }
    // ELAN numbers the user's new annotations from here.
    add_element(header, "PROPERTY", {{"NAME", "lastUsedAnnotationId"}},
                std::to_string(events_.size()));
  }

  /// Event i has the slots 2i + 1 and 2i + 2. They are listed in order of time.
  void add_time_slots(pugi::xml_node root) const {
    std::multimap<std::int64_t, std::size_t> slots;
    for (const Event& event : events_) {
      for (const double time : {event.start, event.end})
        slots.emplace(to_integer_milliseconds(time), slots.size() + 1);
    }
    const pugi::xml_node time_order = add_element(root, "TIME_ORDER");
    for (const auto& [time, slot_number] : slots) {
      add_element(time_order, "TIME_SLOT",
                  {{"TIME_SLOT_ID", fmt::format("ts{}", slot_number)},
                   {"TIME_VALUE", std::to_string(time)}});
    }
  }

  void add_tiers(pugi::xml_node root) const {
    std::map<std::string, pugi::xml_node> tiers;
    const auto get_or_add_tier = [&](const std::string& name) {
      pugi::xml_node& node = tiers[name];
      if (!node)
        node = add_element(root, "TIER", {{"LINGUISTIC_TYPE_REF", kTierType}, {"TIER_ID", name}});
      return node;
    };
    for (const std::string& class_name : subject_.event_classes) get_or_add_tier(class_name);
    for (std::size_t index = 0; index < events_.size(); ++index) {
      const std::string& label = events_[index].label;
      const pugi::xml_node annotation =
          add_element(add_element(get_or_add_tier(label), "ANNOTATION"), "ALIGNABLE_ANNOTATION",
                      {{"ANNOTATION_ID", fmt::format("a{}", index + 1)},
                       {"TIME_SLOT_REF1", fmt::format("ts{}", 2 * index + 1)},
                       {"TIME_SLOT_REF2", fmt::format("ts{}", 2 * index + 2)}});
      add_element(annotation, "ANNOTATION_VALUE", {}, label);
    }
    // An empty tier in which the user marks the reviewed intervals.
    get_or_add_tier(std::string(kAnnotatedRangeLabel));
  }

  fs::path path_;
  LineWriter lines_;
  ScanMetadata subject_;
  std::vector<Event> events_;
};

}  // namespace

std::unique_ptr<ScanWriter> open_elan_file(const fs::path& file, const ScanMetadata& subject) {
  return std::make_unique<ElanFileWriter>(file, subject);
}

}  // namespace kinema
