#pragma once

#include <string>
#include <vector>

#include "sim/event_queue.h"
#include "sim/network/traffic.h"
#include "topology/cluster.h"
#include "workloads/job/settings.h"
#include "workloads/job/trace.h"
#include "workloads/job/usage.h"
#include "workloads/performance/collectives/library.h"

namespace clustersim {

class FastForward;

// What all jobs of one simulation share.
struct World {
  const Cluster& cluster;
  const CollectiveLibrary& collectives;
  const Settings& settings;
  EventQueue& events;
  Traffic& traffic;
  Usage& usage;
  Trace& trace;
  FastForward& fast_forward;
  std::vector<std::string>& warnings;

  // Says each thing once.
  void warn(std::string warning);
};

}  // namespace clustersim
