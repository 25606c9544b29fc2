#pragma once

#include "scenarios/language/keys.h"
#include "workloads/kinds/training/training.h"

namespace clustersim {

void declare(Keys& keys, TrainingWorkload& job);

// An entry of the catalog's "training-software".
void declare(Keys& keys, TrainingSoftware& software);

void declare(Keys& keys, SlowGpu& slow);

}  // namespace clustersim
