#pragma once

#include <cstdint>

#include "sim/results/figures.h"
#include "sim/time.h"
#include "workloads/job/charges.h"
#include "workloads/job/job.h"
#include "workloads/job/trace.h"

namespace clustersim {

// The first three are for jobs that `simulation.until` cut short.
enum class JobStatus : std::uint8_t { not_submitted, waiting, running, completed, timed_out, failed };

// What became of a job.
struct Outcome {
  std::optional<double> goodput() const;
  std::optional<double> neighbour_slowdown() const;

  JobStatus status = JobStatus::not_submitted;
  Time submit = Time::never();
  Time start = Time::never();
  Time end = Time::never();
  double progress = 0;
  int gpus = 0;
  double whole_gpus = 0;
  int failures = 0;
  int preemptions = 0;
  Time elapsed;  // from its first start
  Time held;     // the part of that for which it had GPUs
  Seconds lost;  // restarting, or on work that was not saved
  Seconds useful;
  Seconds gpu_time;
  std::optional<Seconds> neighbour_delay;
  std::optional<Seconds> mtbf;
  Charges charges;
  Figures figures;  // those of its kind
};

Figures job_figures(const Job& job, const Outcome& outcome);
// Those of its kind, out of the `job_figures` of a job that has held GPUs.
Figures figures_of_kind(const Figures& job);

// The trace's /jobs.
class JobTable {
 public:
  explicit JobTable(Trace& trace);
  void add(std::int64_t id, std::int64_t parent, const Job& job, const Outcome& outcome);

 private:
  Trace& trace_;
  Table table_;
};

}  // namespace clustersim
