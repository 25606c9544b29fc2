#pragma once

#include <span>

#include "sim/time.h"
#include "workloads/kinds/logged_jobs.h"

namespace clustersim {

struct RecordedRun {
  Time queued, start, end;
  double gpus;
};

RecordedLoad recorded_load(std::span<const RecordedRun> runs);

}  // namespace clustersim
