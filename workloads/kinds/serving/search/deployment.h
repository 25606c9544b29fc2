#pragma once

#include "workloads/kinds/serving/search/replicas.h"

namespace clustersim {

// After its first answer, a search may spend this much on other layouts, or else twice what that answer took. The unit
// is that of `SteadyTrial::effort`.
inline constexpr double usual_serving_effort = 1'500'000;

// Fills in every `auto` of a serving job that has one: the deployment that sustains its traffic on the fewest GPUs. If
// the replicas are given and no layout is enough, it is the one that comes nearest. Throws InputError, with a path from
// the top of the scenario, when there is none.
SizedService best_deployment(const Scenario& setting, const Job& job, double effort = usual_serving_effort);

}  // namespace clustersim
