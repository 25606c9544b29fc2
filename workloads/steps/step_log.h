#pragma once

#include <deque>

#include "sim/network/traffic.h"
#include "workloads/job/job.h"
#include "workloads/job/usage.h"
#include "workloads/steps/executor.h"

namespace clustersim {

// Enters a job's steps in the trace, and in the totals of its links and GPUs.
class StepLog {
 public:
  StepLog(const Allocation& allocation, const Program& program, const Executor& executor, Sender& sender);

  // The executor's step, as far as it got by now.
  void simulated(std::int64_t step, bool finished);
  void skipped(std::int64_t first, std::int64_t count, Time start, Time end);

 private:
  void count(Program::Id task, double times, Time start, Time end);

  World& world_;
  std::int64_t job_;
  const Program& program_;
  const Executor& executor_;
  Sender& sender_;
  std::deque<ComputeMeter> meters_;  // by class
  std::vector<bool> has_spans_;      // by class
  std::vector<double> uses_;         // in a step, by task
  std::int64_t simulated_ = 0;
};

}  // namespace clustersim
