#pragma once

#include <vector>

#include "workloads/job/outcome.h"

namespace clustersim {

// The normal distribution's 90th percentile: 80% of it lies within this many standard deviations.
inline constexpr double eighty_percent = 1.2816;

// One end of a job's prediction interval, as real times over predicted ones.
struct Slowdown {
  // The main one, when the job's time also varies by chance: this far either way, as a logarithm.
  double with_luck(double luck) const;

  std::vector<double> times;  // for each of `Features::figures`
  bool slow = false;          // which end it is
};

// For `Workload::report_if_slower`: the figures of every job, if its work takes or costs this many times as much.
void report_stretched(Metrics& metrics, const Outcome& outcome, const JobBill& bill, double times);
void report_unit_costs(Metrics& metrics, const JobBill& bill, double times);

}  // namespace clustersim
