#pragma once

#include "sim/results/wording.h"

namespace clustersim {

// What the summary says of power and money. Each is empty when there is nothing to say.
std::vector<JobBlock::Line> power_lines(const Figures& summary);
std::vector<JobBlock::Line> cost_lines(const Figures& summary);
std::vector<JobBlock::Line> job_cost_lines(const Figures& job, const Figures& summary);

}  // namespace clustersim
