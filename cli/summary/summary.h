#pragma once

#include <string>

#include "sim/results/figures.h"

namespace clustersim {

// A run's summary for a person to read, within `line_width` columns.
std::string summary_text(const Figures& summary);

}  // namespace clustersim
