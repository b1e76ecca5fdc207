#pragma once

#include <memory>
#include <span>

#include "api/recording_set.h"

namespace kinema {

/// Fits the recipe's feature sources on a uniform sample of `recordings`, or takes them from the
/// cache. The sample depends on no label, and leaves out the time of `held_out`.
std::shared_ptr<const TableEncoder> fit_table_encoder(std::span<const Recording> recordings,
                                                      const Dataset& held_out,
                                                      const JobContext& context);

}  // namespace kinema
