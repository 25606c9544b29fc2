#pragma once

#include <string>
#include <vector>

#include "topology/hardware.h"
#include "workloads/kinds/serving/serving.h"

namespace clustersim {

// The layouts that `parallel: auto` considers for a replica of this pool, with the fewest GPUs first. Each fits on some
// GPU of the cluster. If none does, there is only the widest tensor group, whose run will say what is missing.
std::vector<ServingLayout> serving_layouts(const ServingWorkload& service, ReplicaPool pool, const Scenario& setting);

// "2 x {data: 16} to decode and 3 x {tensor: 4} to prefill", with `parallel` as a scenario would give it.
std::string deployment_of(const ServingWorkload& service);

// How much there is to set up and to go wrong. Of two layouts that need as many GPUs, the lower is preferred.
int complexity(const ServingLayout& layout);

}  // namespace clustersim
