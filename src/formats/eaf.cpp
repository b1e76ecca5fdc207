#include "formats/eaf.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <pugixml.hpp>
#include <span>

#include "core/throw_error.h"
#include "dataset/text.h"

namespace kinema {
namespace {

using Node = pugi::xml_node;
using Id = std::string_view;

Id get_attribute(Node node, const char* name) { return node.attribute(name).value(); }

std::string normalize_to_single_line(std::string_view text) {
  std::string line = normalize_nfc(trim_whitespace(text));
  std::ranges::replace(line, '\n', ' ');
  return line;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool is_escape = text.size() >= 3 && text[0] == '%' &&
                           std::from_chars(&text[1], &text[1] + 2, byte, 16).ptr == &text[1] + 2;
    decoded += is_escape ? static_cast<char>(byte) : text[0];
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return decoded;
}

/// A URL with another scheme is returned unchanged, so at most its trailing components match a
/// local file.
std::string_view strip_file_scheme(std::string_view url) {
  for (const std::string_view scheme : {"file://localhost", "file://", "file:"}) {
    if (url.starts_with(scheme)) return url.substr(scheme.size());
  }
  return url;
}

/// Orders parents before their dependent tiers. Omits tiers with a cyclic or missing parent.
std::vector<Node> sort_tiers_topologically(Node root) {
  std::multimap<Id, Node> tiers_by_parent;
  for (const Node tier : root.children("TIER"))
    tiers_by_parent.emplace(get_attribute(tier, "PARENT_REF"), tier);
  std::vector<Node> order;
  const auto add_dependent_tiers = [&](Id parent) {
    const auto [first, last] = tiers_by_parent.equal_range(parent);
    for (auto entry = first; entry != last; ++entry) order.push_back(entry->second);
    tiers_by_parent.erase(first, last);
  };
  add_dependent_tiers("");
  for (std::size_t next = 0; next < order.size();)
    add_dependent_tiers(get_attribute(order[next++], "TIER_ID"));
  return order;
}

class EafReader {
 public:
  EafReader(const std::filesystem::path& file, ErrorList& errors) : errors_(errors) {
    const std::string text = read_text(file);
    if (text.empty())
      throw_error(ErrorCode::kInvalidDataset, "{}: the file is empty", file.string());
    for (std::size_t offset = 0; offset < text.size(); offset = text.find('\n', offset) + 1)
      line_starts_.push_back(offset);
    const pugi::xml_parse_result parsed = document_.load_buffer(
        text.data(), text.size(), pugi::parse_default | pugi::parse_doctype, pugi::encoding_utf8);
    if (!parsed) {
      throw_error(ErrorCode::kInvalidDataset, "{}:{}: this is not well-formed XML ({})",
                  file.string(), find_line_number(parsed.offset), parsed.description());
    }
    if (document_.find_child([](Node node) { return node.type() == pugi::node_doctype; })) {
      throw_error(ErrorCode::kInvalidDataset,
                  "{}: has a DOCTYPE, which ELAN does not write and Kinema does not read",
                  file.string());
    }
    root_ = document_.child("ANNOTATION_DOCUMENT");
    if (!root_)
      throw_error(ErrorCode::kInvalidDataset,
                  "{}: is not an ELAN file: it has no ANNOTATION_DOCUMENT", file.string());
  }

  EafDocument read() && {
    EafDocument eaf;
    eaf.author = get_attribute(root_, "AUTHOR");
    const Node header = root_.child("HEADER");
    for (const Node descriptor : header.children("MEDIA_DESCRIPTOR"))
      eaf.media.push_back(read_media_descriptor(descriptor));
    read_time_slots(header);
    for (const Node tier : sort_tiers_topologically(root_)) eaf.tiers.push_back(read_tier(tier));
    const auto tiers = root_.children("TIER");
    if (std::ssize(eaf.tiers) < std::distance(tiers.begin(), tiers.end())) {
      errors_.add(0, "a tier's parent is missing, or depends on that tier");
    }
    return eaf;
  }

 private:
  struct TimeSlot {
    double time;
    bool is_interpolated;
  };

  std::size_t find_line_number(std::ptrdiff_t offset) const {
    return std::ranges::upper_bound(line_starts_, static_cast<std::size_t>(offset)) -
           line_starts_.begin();
  }
  std::size_t get_node_line(Node node) const { return find_line_number(node.offset_debug()); }

  std::optional<double> parse_integer_attribute(Node node, const char* name) {
    const Id text = trim_whitespace(get_attribute(node, name));
    if (text.empty()) return std::nullopt;
    long long number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc() && end == text.data() + text.size()) return number;
    errors_.add(get_node_line(node), "{} is '{}', but must be an integer", name, text);
    return 0;
  }

  EafDocument::MediaDescriptor read_media_descriptor(Node node) {
    EafDocument::MediaDescriptor descriptor{
        {},
        get_attribute(node, "MIME_TYPE").starts_with("audio"),
        parse_integer_attribute(node, "TIME_ORIGIN").value_or(0) / 1000,
        get_node_line(node)};
    for (const char* name : {"RELATIVE_MEDIA_URL", "MEDIA_URL"}) {
      const std::string_view path = strip_file_scheme(get_attribute(node, name));
      if (path.empty()) continue;
      descriptor.candidate_paths.emplace_back(path);
      descriptor.candidate_paths.push_back(percent_decode(path));
    }
    return descriptor;
  }

  void read_time_slots(Node header) {
    const Id units = get_attribute(header, "TIME_UNITS");
    if (!units.empty() && units != "milliseconds" && units != "PAL-frames" &&
        units != "NTSC-frames") {
      errors_.add(get_node_line(header),
                  "TIME_UNITS is '{}', but must be milliseconds, PAL-frames or NTSC-frames", units);
    }
    const double units_per_second = units == "PAL-frames"    ? 25
                                    : units == "NTSC-frames" ? 30000.0 / 1001
                                                             : 1000;
    for (const Node slot : root_.child("TIME_ORDER").children("TIME_SLOT")) {
      if (const std::optional<double> time = parse_integer_attribute(slot, "TIME_VALUE")) {
        slots_[get_attribute(slot, "TIME_SLOT_ID")] = {*time / units_per_second, false};
      }
    }
  }

  EafDocument::Tier read_tier(Node node) {
    EafDocument::Tier tier{normalize_to_single_line(get_attribute(node, "TIER_ID")),
                           normalize_to_single_line(get_attribute(node, "PARENT_REF")),
                           normalize_to_single_line(get_attribute(node, "PARTICIPANT")),
                           {}};
    std::vector<Node> aligned_nodes;
    std::vector<Node> reference_nodes;
    for (const Node wrapper : node.children("ANNOTATION")) {
      if (const Node annotation = wrapper.child("ALIGNABLE_ANNOTATION"))
        aligned_nodes.push_back(annotation);
      if (const Node annotation = wrapper.child("REF_ANNOTATION"))
        reference_nodes.push_back(annotation);
    }
    interpolate_time_slots(aligned_nodes);
    for (const Node annotation : aligned_nodes) resolve_aligned_interval(annotation);
    resolve_reference_intervals(reference_nodes);
    for (const std::vector<Node>* annotations : {&aligned_nodes, &reference_nodes}) {
      for (const Node annotation : *annotations) {
        tier.annotations.push_back(
            {normalize_to_single_line(annotation.child("ANNOTATION_VALUE").text().get()),
             intervals_[get_attribute(annotation, "ANNOTATION_ID")], get_node_line(annotation)});
      }
    }
    return tier;
  }

  /// Consecutive annotations share a time slot. Slots without a time are interpolated linearly
  /// between the nearest slots that have one.
  void interpolate_time_slots(std::span<const Node> annotations) {
    std::map<Id, Id> next_slot_ids;
    for (const Node annotation : annotations) {
      next_slot_ids[get_attribute(annotation, "TIME_SLOT_REF1")] =
          get_attribute(annotation, "TIME_SLOT_REF2");
    }
    for (const Node annotation : annotations) {
      const auto start_slot = slots_.find(get_attribute(annotation, "TIME_SLOT_REF1"));
      if (start_slot == slots_.end()) continue;
      std::vector<Id> chain = {get_attribute(annotation, "TIME_SLOT_REF2")};
      while (!slots_.contains(chain.back()) && next_slot_ids.contains(chain.back())) {
        chain.push_back(next_slot_ids.extract(chain.back()).mapped());
      }
      const auto end_slot = slots_.find(chain.back());
      if (end_slot == slots_.end()) continue;
      const double step = (end_slot->second.time - start_slot->second.time) / chain.size();
      for (std::size_t index = 0; index + 1 < chain.size(); ++index) {
        slots_[chain[index]] = {start_slot->second.time + step * (index + 1), true};
      }
    }
  }

  void resolve_aligned_interval(Node annotation) {
    const auto start_slot = slots_.find(get_attribute(annotation, "TIME_SLOT_REF1"));
    const auto end_slot = slots_.find(get_attribute(annotation, "TIME_SLOT_REF2"));
    if (start_slot == slots_.end() || end_slot == slots_.end()) return;
    intervals_[get_attribute(annotation, "ANNOTATION_ID")] = EafDocument::TimeInterval{
        start_slot->second.time, end_slot->second.time,
        start_slot->second.is_interpolated || end_slot->second.is_interpolated};
  }

  /// Divides each parent's interval equally among the annotations that reference it, in
  /// PREVIOUS_ANNOTATION order.
  void resolve_reference_intervals(std::span<const Node> annotations) {
    std::map<Id, std::map<Id, Id>> successors_by_parent;
    for (const Node annotation : annotations) {
      successors_by_parent[get_attribute(annotation, "ANNOTATION_REF")].emplace(
          get_attribute(annotation, "PREVIOUS_ANNOTATION"),
          get_attribute(annotation, "ANNOTATION_ID"));
    }
    for (auto& [parent, successors] : successors_by_parent) {
      const std::optional<EafDocument::TimeInterval> parent_interval = intervals_[parent];
      if (!parent_interval) continue;
      const std::size_t part_count = successors.size();
      const auto compute_boundary = [&](std::size_t index) {
        return std::lerp(parent_interval->start, parent_interval->end,
                         static_cast<double>(index) / part_count);
      };
      Id annotation = "";
      for (std::size_t index = 0; successors.contains(annotation); ++index) {
        annotation = successors.extract(annotation).mapped();
        intervals_[annotation] =
            EafDocument::TimeInterval{compute_boundary(index), compute_boundary(index + 1),
                                      parent_interval->is_interpolated || part_count > 1};
      }
    }
  }

  ErrorList& errors_;
  std::vector<std::size_t> line_starts_;
  pugi::xml_document document_;
  Node root_;
  std::map<Id, TimeSlot> slots_;
  std::map<Id, std::optional<EafDocument::TimeInterval>> intervals_;
};

}  // namespace

EafDocument read_eaf(const std::filesystem::path& file, ErrorList& errors) {
  return EafReader(file, errors).read();
}

}  // namespace kinema
