#pragma once

#include "workloads/job/outcome.h"
#include "workloads/kinds/training/memory.h"
#include "workloads/steps/storage/checkpointer.h"
#include "workloads/steps/storage/input.h"

namespace clustersim {

struct TrainingMemo;

// Means over the finished steps of a job's last Run that finished any.
struct TrainingSpeed {
  Seconds step_time;
  Frequency samples;
  std::optional<Frequency> tokens;
  double mfu = 0, scaling_efficiency = 0;
  Breakdown breakdown{};
};

struct TrainingResults {
  Layout layout;
  Recipe recipe;
  HeldHardware hardware;
  std::int64_t steps_done = 0;
  std::optional<TrainingSpeed> speed;
  std::optional<Seconds> time_to_train;
  bool fits = true;
  TrainingMemory memory;  // of the fullest GPU
  Bytes host_memory;      // of the fullest server
  Seconds loading;
  std::optional<InputTimes> input;
  std::optional<CheckpointResults> checkpoint;
  std::shared_ptr<TrainingMemo> memo;  // what the next Run need not work out again
};

// With the time and the work that interruptions lost, of which a Run knows nothing.
TrainingResults training_results(const Outcome& outcome);

}  // namespace clustersim
