#pragma once

#include "scenarios/importers/log_format.h"
#include "workloads/kinds/logged_jobs.h"

namespace clustersim {

struct JobLogFormat : LogFormat {
  JobLogFormat();

  double units_per_gpu = 1;
  std::optional<int> shards_per_gpu;
  std::vector<int> gpu_tres;  // the ids by which Slurm's database counts GPUs
};

// Reads the logs of Slurm, PBS and Philly, the Standard Workload Format, and any table with named columns. Throws
// InputError.
JobLog read_job_log(const InputFile& file, const JobLogFormat& format);

}  // namespace clustersim
