#pragma once

#include <vector>

#include "workloads/job/job.h"
#include "workloads/kinds/logged_jobs.h"

namespace clustersim {

// Makes the `fixed` jobs that stand for a log's on some cluster.
class ReplayedJobs {
 public:
  // `placement` is the replay's own, which goes before what the log says.
  ReplayedJobs(const JobLog& log, const ClusterSpec& cluster, const Placement& placement);

  Job job_of(const LoggedJob& logged) const;
  // Where the log's types of GPU and the cluster's groups do not match up.
  std::vector<std::string> warnings() const;

 private:
  const JobLog& log_;
  const ClusterSpec& cluster_;
  const Placement& placement_;
  std::vector<std::string> profiles_;  // of the MIG instances that the jobs may use; an empty one for uncut GPUs
  bool follows_mig_;
  double slowest_pace_ = 1;
};

// For each type of GPU, the job that needs the most room, with all its components.
std::vector<Job> largest_replayed(const JobLog& log);

}  // namespace clustersim
