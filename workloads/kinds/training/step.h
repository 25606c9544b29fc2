#pragma once

#include "workloads/kinds/training/group_times.h"
#include "workloads/steps/program.h"
#include "workloads/steps/storage/input.h"

namespace clustersim {

// One training step. Throws InputError when the layout is impossible, or the step has too many operations to simulate.
Program step_program(const TrainingWorkload& job, const TrainingSite& site);

// The same step with one class of ranks for each stage, whose groups' transfers are merged and remembered. It
// leaves out only that a stage's GPUs may differ. Time it with `critical_path`.
Program sketched_program(const TrainingWorkload& job, const TrainingSite& site, GroupTimes& times,
                         Pace pace = Pace::slowest);

// How far the slowest of so many GPUs falls behind, as a share of the time of its kernels.
double straggler_lag(const TrainingSoftware& software, int gpus);

// What the optimizer reads and writes to update so many parameters.
Bytes update_traffic(const TrainingWorkload& job, double parameters);

// None without an `input`. The first pipeline stage takes the batch.
std::optional<InputPipeline> input_of(const TrainingWorkload& job, const TrainingSite& site);

// The same step on one GPU of the site's mean speed, with unlimited memory and so no offloading.
Seconds single_gpu_step_time(const TrainingWorkload& job, const TrainingSite& site);

}  // namespace clustersim
