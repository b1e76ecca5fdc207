#pragma once

// The ELAN Annotation Format, with its references resolved.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "dataset/error_list.h"

namespace kinema {

struct EafDocument {
  struct MediaDescriptor {
    /// Local paths: the relative URL first, and each URL verbatim, as ELAN reads it, and then
    /// percent-decoded, as other tools write it.
    std::vector<std::string> candidate_paths;
    bool is_audio = false;
    /// The media time that corresponds to annotation time 0.
    double origin_seconds = 0;
    std::size_t line = 0;
  };

  struct TimeInterval {
    double start = 0;
    double end = 0;
    /// The times are not in the file and were interpolated from the enclosing interval.
    bool is_interpolated = false;
  };

  struct TierAnnotation {
    std::string text;
    /// nullopt if the times cannot be resolved.
    std::optional<TimeInterval> interval;
    std::size_t line = 0;
  };

  struct Tier {
    std::string name;
    std::string parent;
    std::string participant;
    std::vector<TierAnnotation> annotations;
  };

  std::string author;
  std::vector<MediaDescriptor> media;
  /// Parent tiers precede their dependent tiers.
  std::vector<Tier> tiers;
};

/// Throws if `file` is not valid EAF. Opens no file or URL that it references.
EafDocument read_eaf(const std::filesystem::path& file, ErrorList& errors);

}  // namespace kinema
