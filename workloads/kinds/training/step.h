#pragma once

#include "workloads/kinds/training/process_groups.h"
#include "workloads/steps/program.h"
#include "workloads/steps/storage/input.h"

namespace clustersim {

// One training step. Throws InputError when the layout is impossible, or the step has too many operations to simulate.
Program step_program(const TrainingWorkload& job, const TrainingSite& site);

// None without an `input`. The first pipeline stage takes the batch.
std::optional<InputPipeline> input_of(const TrainingWorkload& job, const TrainingSite& site);

// The same step on one GPU of the site's mean speed, with unlimited memory and so no offloading.
Seconds single_gpu_step_time(const TrainingWorkload& job, const TrainingSite& site);

}  // namespace clustersim
