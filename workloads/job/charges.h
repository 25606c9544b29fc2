#pragma once

#include <cstdint>

#include "sim/units.h"

namespace clustersim {

using EnergyPrice = decltype(Money{} / Energy{});

// What one whole GPU draws, with its part of its server, and what it costs. Money that is not known is NaN.
struct GpuRates {
  Power idle;         // while a job holds it
  Power active;       // more, while it computes
  MoneyRate holding;  // all but the electricity for `active`
  EnergyPrice electricity;
};

// What a job has used, or a stream's jobs together.
struct Charges {
  Money cost() const { return own_cost + cloud_bill; }
  Charges& operator+=(const Charges& more) {
    energy += more.energy;
    gpu_time += more.gpu_time;
    own_cost += more.own_cost;
    last_run = more.last_run;
    cloud_jobs += more.cloud_jobs;
    cloud_time += more.cloud_time;
    cloud_bill += more.cloud_bill;
    return *this;
  }

  Energy energy;
  Seconds gpu_time;  // this and the next are of the cluster's own GPUs
  Money own_cost;
  Seconds last_run;  // the length of the Run whose rates are reported
  std::int64_t cloud_jobs = 0;
  Seconds cloud_time;  // of whole GPUs
  Money cloud_bill;
};

}  // namespace clustersim
