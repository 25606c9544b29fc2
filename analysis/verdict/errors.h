#pragma once

#include <span>
#include <vector>

#include "analysis/results/standing.h"

namespace clustersim {

// How far the model's errors for one job on two designs go together, from 0 to 1.
double error_correlation(const JobStanding& a, const JobStanding& b);

// Possible truths: by draw and then by design, the job's real time over its predicted one. They are the same each time.
std::vector<std::vector<double>> draw_slowdowns(std::span<const JobStanding* const> on_designs, int draws);

}  // namespace clustersim
