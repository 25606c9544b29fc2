#pragma once

#include "analysis/studies/study.h"
#include "workloads/kinds/training/search/layouts.h"

namespace clustersim {

// The fastest layouts of a training job, each with the keys that set it, and how the job's own layout does.
Figures tune(const Scenario& scenario, const Job& job, LayoutSearch search);

// What the studies keep of a trial step, with the time that the whole of `job` would take.
Figures step_figures(const TrainingWorkload& job, const Outcome& step);

}  // namespace clustersim
