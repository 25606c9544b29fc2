#pragma once

#include <span>
#include <vector>

#include "workloads/kinds/serving/search/estimate.h"

namespace clustersim {

struct EstimatedLayout {
  ServingLayout layout;
  PoolEstimate estimate;
};

// Estimates layouts of one size for a pool of a serving job, on the GPUs and links that one such replica would get. It
// leaves out those that cannot run there. Throws InputError, with a path from the top of the scenario, when no such
// replica can be placed.
std::vector<EstimatedLayout> probe_layouts(const Scenario& setting, const Job& job, const TrafficSample& traffic,
                                           int pool, std::span<const ServingLayout> layouts);

}  // namespace clustersim
