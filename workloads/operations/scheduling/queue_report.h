#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "workloads/job/outcome.h"
#include "workloads/job/usage.h"

namespace clustersim {

// How the jobs that ask for GPUs fared. It leaves out those submitted during the warm-up.
class QueueReport {
 public:
  explicit QueueReport(Time warm_up) : warm_up_(warm_up) {}

  void add(const Job& job, const Outcome& outcome);
  void count_length(Time until, std::int64_t jobs);
  void count_interruption(Time now, bool failure);

  std::int64_t interruptions() const { return interruptions_; }
  void report(Metrics& metrics, const Usage& usage, Time makespan) const;

 private:
  struct Group {
    void add(const Outcome& outcome);
    void report(Metrics& metrics) const;

    std::int64_t jobs = 0, started = 0;
    Seconds gpu_time;
    Samples waits, slowdowns;
    double bounded_slowdowns = 0;  // their sum
  };

  std::optional<double> offered_load(int gpus) const;
  std::optional<double> fairness() const;

  Time warm_up_;
  Group all_;
  std::map<std::string, Group> by_user_, by_kind_;
  std::map<int, Group> by_size_;  // by the power of two that is at least its GPUs
  Samples neighbour_slowdowns_;
  Seconds work_;           // GPU time that was asked for
  double sized_gpus_ = 0;  // of the jobs whose work is known
  double all_gpus_ = 0;
  Time last_submit_;
  std::int64_t longest_ = 0;
  std::int64_t interruptions_ = 0;
  std::int64_t preemptions_ = 0;
};

}  // namespace clustersim
