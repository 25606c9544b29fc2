#pragma once

#include <string>

#include "sim/results/wording.h"

namespace clustersim {

// What its kind says of a job.
JobBlock block_of(const Figures& job);

// A run's summary for a person to read, within `line_width` columns.
std::string summary_text(const Figures& summary);

}  // namespace clustersim
