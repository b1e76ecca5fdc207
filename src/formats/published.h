#pragma once

#include <filesystem>

#include "kinema/dataset.h"

namespace kinema {

/// If most clips under `root` belong to one published dataset, sets `data.description`,
/// `data.published`, and the labels that the directories do not provide.
void detect_published_dataset(Dataset& data, const std::filesystem::path& root,
                              const DatasetOptions& options, Observer& observer);

}  // namespace kinema
