#pragma once

#include "workloads/job/world.h"
#include "workloads/operations/failures/failures.h"

namespace clustersim {

struct LinkLoad {
  Bytes bytes;
  double mean = 0, peak = 0;  // over its nominal rate
};

LinkLoad load_of(const World& world, const Link& link, Time makespan);

// How the cluster was used. Shares are of all GPU time after the warm-up.
void report_cluster(Metrics& metrics, const World& world, Time makespan, const QueueReport& queue,
                    const Failures& failures);

// Writes the trace's /gpus, /links and /series, once all jobs have ended.
void trace_cluster(const World& world, Time makespan, std::optional<Power> idle_power, double pue);
void trace_link_traffic(const World& world, Time makespan);  // one of those series

}  // namespace clustersim
