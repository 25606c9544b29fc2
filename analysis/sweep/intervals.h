#pragma once

#include <cstdint>

#include "analysis/results/data_table.h"

namespace clustersim {

// /intervals, from the whole of /points: for each point and numeric result, the mean over the replications and its
// difference from point 0, with 95% confidence intervals by Student's t. It has no rows without replications.
DataTable intervals_table(const DataTable& points, std::int64_t replications);

}  // namespace clustersim
