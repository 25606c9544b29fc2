#pragma once

#include "workloads/job/job.h"
#include "workloads/job/settings.h"
#include "workloads/operations/failures/spec.h"
#include "workloads/operations/scheduling/policy.h"
#include "workloads/operations/site/spec.h"
#include "workloads/performance/collectives/library.h"

namespace clustersim {

// A question to simulate, with every name resolved and every file read.
struct Scenario {
  std::string name;
  std::uint64_t seed = 1;
  ClusterSpec cluster;
  CollectiveLibrary collectives;
  std::vector<Job> jobs;
  SchedulerSpec scheduler;
  FailureSpec failures;
  Settings simulation;
  SiteSpec site;
  CloudSpec cloud;
  std::string currency = "USD";
  std::vector<TableSchema> tables;  // those of every kind of job that it could have named
};

}  // namespace clustersim
