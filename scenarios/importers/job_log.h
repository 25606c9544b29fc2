#pragma once

#include "scenarios/importers/log_format.h"
#include "workloads/kinds/replay.h"

namespace clustersim {

struct JobLogFormat : LogFormat {
  JobLogFormat();

  double units_per_gpu = 1;
};

// Reads Slurm's sacct output, the Standard Workload Format, and any table with named columns. Throws InputError.
JobLog read_job_log(const InputFile& file, const JobLogFormat& format);

}  // namespace clustersim
