#pragma once

#include "workloads/kinds/training/training.h"

namespace clustersim {

// The most samples that a practitioner would run at once, given the memory and the batch.
int largest_usual_micro_batch(const TrainingWorkload& job);

// If the job leaves it open: the largest usual one that divides a replica's batch and fits on all these GPUs.
TrainingWorkload with_micro_batch(TrainingWorkload job, const Allocation& allocation);

}  // namespace clustersim
