#pragma once

#include <cstdint>

#include "sim/units.h"

namespace clustersim {

// One whole GPU's part of its server.
struct GpuRates {
  Power idle;         // while a job holds it
  Power active;       // more, while it computes
  double weight = 1;  // in proportion to its price
};

// What a job has used, or a stream's jobs together.
struct Charges {
  Charges& operator+=(const Charges& more) {
    energy += more.energy;
    gpu_time += more.gpu_time;
    weighted_time += more.weighted_time;
    last_run = more.last_run;
    cloud_jobs += more.cloud_jobs;
    cloud_time += more.cloud_time;
    cloud_bill += more.cloud_bill;
    return *this;
  }

  Energy energy;
  Seconds gpu_time, weighted_time;  // of the cluster's own GPUs
  Seconds last_run;                 // the length of the Run whose rates are reported
  std::int64_t cloud_jobs = 0;
  Seconds cloud_time;  // of whole GPUs
  Money cloud_bill;
};

}  // namespace clustersim
