#pragma once

#include "sim/error.h"
#include "workloads/job/placement.h"
#include "workloads/job/workload.h"

namespace clustersim {

struct Job {
  std::string name;
  std::string kind;
  Seconds submit;
  int priority = 0;  // higher goes first
  std::string user;
  std::optional<Seconds> time_limit;
  Placement placement;
  WorkloadPtr workload;
};

struct Submission {
  Job job;
  Time at;
  RandomStream random;
  KeyPath path;              // of its definition, for errors
  std::int64_t parent = -1;  // the stream that made it
  std::function<void(const Outcome&)> ended;
};

// For code that is about one kind, and knows that the job is of it.
template <class Kind>
const Kind& workload_as(const Job& job) {
  return dynamic_cast<const Kind&>(*job.workload);
}

template <std::derived_from<Workload> Kind>
Job with_workload(Job job, Kind workload) {
  job.workload = std::make_shared<const Kind>(std::move(workload));
  return job;
}

// A null workload changes nothing.
inline Job with_workload(Job job, WorkloadPtr workload) {
  if (workload) job.workload = std::move(workload);
  return job;
}

}  // namespace clustersim
