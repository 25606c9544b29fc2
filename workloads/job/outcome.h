#pragma once

#include <cstdint>

#include "workloads/job/charges.h"
#include "workloads/job/job.h"

namespace clustersim {

// The first three are for jobs that `simulation.until` cut short.
enum class JobStatus : std::uint8_t { not_submitted, waiting, running, completed, timed_out, failed };
const char* name_of(JobStatus status);

// The GPUs of one type in one node group.
struct GpuType {
  bool operator==(const GpuType&) const = default;

  int group = 0;     // in ClusterSpec::nodes
  std::string name;  // "h100-sxm", or for a MIG instance "h100-sxm 1g.10gb" and for a time slice "h100-sxm 1/4"
  double share = 1;  // of a physical GPU
};

// Those that a job has held, in the order in which it first did.
struct GpuTypes {
  void add(const GpuType& type);
  std::vector<std::string> names() const;  // each once

  std::vector<GpuType> all;
};

// What became of a job.
struct Outcome {
  // What its Runs left in `Allocation::results`, or blank ones if none ran.
  template <class Results>
  const Results& results() const {
    static const Results blank{};
    return kept.has_value() ? std::any_cast<const Results&>(kept) : blank;
  }
  // Until its first start, or until the run ended without it. None if it was never submitted.
  std::optional<Seconds> wait() const;
  Seconds requeued() const { return gpus > 0 ? (elapsed - held).seconds() : Seconds{}; }
  Seconds worked() const { return (gpus > 0 ? held : elapsed).seconds() - lost; }
  // From its submission to its end. For a job that has not ended, the earliest that this can be.
  Seconds completion() const;
  std::optional<double> goodput() const;
  std::optional<double> neighbour_slowdown() const;

  JobStatus status = JobStatus::not_submitted;
  Time submit = Time::never();
  Time start = Time::never();
  Time end = Time::never();
  double progress = 0;
  int gpus = 0;
  double whole_gpus = 0;
  GpuTypes gpu_types;
  bool fits = true;  // in the memory of some GPU that it may get
  int failures = 0;
  int preemptions = 0;
  Seconds response;  // from its submission until it ended or the run did
  Time elapsed;      // from its first start
  Time held;         // the part of that for which it had GPUs
  Seconds lost;      // restarting, or on work that was not saved
  Seconds useful;
  std::optional<Seconds> demand;  // for how long it would run undisturbed, if that is known
  std::optional<Seconds> neighbour_delay;
  std::optional<Seconds> mtbf;
  struct {
    Seconds restarting, waiting;
  } after_a_failure;  // what to expect, for a job that has had none
  Charges charges;
  std::any kept;
  std::optional<Figures> figures;  // from its last Run's `stop`; none until a Run has stopped
};

// One job of a stream, which stands for its template.
struct SubmittedExample {
  Job job;
  Outcome outcome;
  double share = 0;  // the template's, of the stream's GPU time
};

// What a job is charged. NaN where a price, a power or the number of tokens is not known.
struct JobBill {
  Energy energy, energy_per_token;
  Money cost, cost_per_million_tokens;
};

// The summary of one job, with the results of its kind. Without a workload, the keys that all kinds have.
void report_job(Metrics& metrics, const Job& job, const Outcome& outcome, const JobBill& bill);

}  // namespace clustersim
