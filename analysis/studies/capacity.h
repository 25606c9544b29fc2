#pragma once

#include "analysis/studies/study.h"

namespace clustersim {

// Of a service alone, in its steady state: its latency against its throughput, the highest rate that it sustains, and
// the fewest replicas for `rate`, or else for its own traffic.
Figures capacity(const Scenario& scenario, Job job, std::optional<Frequency> rate, const StudyProgress& progress);

}  // namespace clustersim
