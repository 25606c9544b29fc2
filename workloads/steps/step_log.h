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
  StepLog(const Allocation& allocation, const Program& program, const Executor& executor, Sender& sender,
          std::int64_t first_step);

  // A step that began at `start`, and went as `timeline` did.
  void finished(std::int64_t step, const Timeline& timeline, Time start);
  void cut_short();  // the executor's step, as far as it got by now
  void skipped(std::int64_t first, std::int64_t count, Time start, Time end);

 private:
  bool wants_ops(Time start, Time end) const;
  bool is_in_one_bin(Time start, Time end) const;
  void count_evenly(std::int64_t steps, Time start, Time end);
  void count_ops(const Timeline& timeline, Time shift);
  void count(Program::Id task, double times, Time start, Time end);
  void trace_ops(const Timeline& timeline, Time shift);
  void trace_span(Program::Id task, Time start, Time end);

  World& world_;
  std::int64_t job_;
  const Program& program_;
  const Executor& executor_;
  Sender& sender_;
  std::deque<ComputeMeter> meters_;  // by class
  std::vector<bool> has_spans_;      // by class
  std::vector<double> uses_;         // in a step, by task
  // In the trace, by stream and by task; negative until they are needed.
  std::vector<std::int64_t> stream_codes_, activity_codes_;
  std::int64_t steps_logged_;  // one by one, and all those that earlier Runs saved
};

}  // namespace clustersim
