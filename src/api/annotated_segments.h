#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dataset/recording.h"
#include "temporal/window_plan.h"

namespace kinema {

std::optional<int> find_class_index(const std::vector<std::string>& event_classes,
                                    std::string_view label);

/// Returns, for each recording, its labelled and background intervals, less its gaps.
std::vector<std::vector<AnnotatedSegment>> list_annotated_segments(
    std::span<const Recording> recordings, const std::vector<std::string>& event_classes);

}  // namespace kinema
