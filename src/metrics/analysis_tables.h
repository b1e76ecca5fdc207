#pragma once

// The tables of an `Analysis`. `labels` is sorted, and has the label of every event.

#include <span>
#include <string>
#include <vector>

#include "kinema/analyze.h"

namespace kinema {

ResultTable make_summary_table(std::span<const Ethogram> ethograms,
                               const std::vector<std::string>& labels);
ResultTable make_totals_table(std::span<const Ethogram> ethograms,
                              const std::vector<std::string>& labels);
ResultTable make_bins_table(std::span<const Ethogram> ethograms,
                            const std::vector<std::string>& labels, double bin_seconds);
ResultTable make_transitions_table(std::span<const Ethogram> ethograms);

Agreement compute_agreement(std::vector<EthogramPair> pairs, const std::vector<std::string>& labels,
                            double point_window);

}  // namespace kinema
