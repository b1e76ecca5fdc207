#pragma once

#include <map>

#include "api/recording_set.h"
#include "dataset/folds.h"

namespace kinema {

/// What codebooks and the window detector are fitted from.
struct FirstPass {
  /// By clip index.
  std::vector<DescriptorSample> samples;
  /// For each video, the number of moving tubes in each time step.
  std::map<std::filesystem::path, std::vector<std::uint32_t>> tube_counts;
};

/// Decodes every recording and sets its duration, gaps and sketch. May remove clips from `set`, as
/// `check_recordings` does. The training clips of each of `folds` yield a full codebook sample, as
/// do all clips together.
FirstPass run_first_pass(RecordingSet& set, const JobContext& context,
                         std::span<const Fold> folds = {});

/// Fits the unsupervised stages, except compaction, on the segments of `recordings` only.
Encoding fit_encoding(std::span<const Recording> recordings, const FirstPass& first_pass,
                      const JobContext& context);

}  // namespace kinema
