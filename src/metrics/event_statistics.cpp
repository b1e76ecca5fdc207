#include <algorithm>
#include <cmath>

#include "kinema/scan_files.h"

namespace kinema {

EventStatistics::EventStatistics(const std::vector<std::string>& event_classes) {
  for (const std::string& class_name : event_classes) rows_.push_back({class_name});
}

void EventStatistics::event(const Event& event) {
  if (event.status != Event::Status::kFinal) return;
  auto row = std::ranges::find(rows_, event.label, &Row::label);
  if (row == rows_.end()) row = rows_.insert(row, {event.label});
  ++row->count;
  // Rounds as the writers do, so that the total equals the sum of the written durations.
  row->seconds += (std::llround(event.end * 1000) - std::llround(event.start * 1000)) / 1000.0;
  row->latency = std::min(row->latency.value_or(event.start), event.start);
}

}  // namespace kinema
