#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>

#include "api/recording_set.h"

namespace kinema {

/// Whether `data` is to be learned by a ContextModel on feature tables, and not by classifiers of
/// clips and windows.
bool uses_context_model(const Dataset& data, const Recipe& recipe);

/// The annotated parts of the recordings' feature tables.
struct RecordingTables {
  std::shared_ptr<const TableEncoder> encoder;
  std::map<std::filesystem::path, std::vector<TableSlice>> slices{};
};

/// Reads the table of every recording and sets its duration and gaps. May remove clips from `set`,
/// as `check_recordings` does.
RecordingTables read_recording_tables(RecordingSet& set,
                                      std::shared_ptr<const TableEncoder> encoder,
                                      const JobContext& context);

std::shared_ptr<Model::Parts> train_on_tables(std::span<const Recording> recordings,
                                              const RecordingTables& tables,
                                              const JobContext& context);

}  // namespace kinema
