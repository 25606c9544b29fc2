#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workloads/kinds/training/results.h"
#include "workloads/simulation/simulation.h"

namespace clustersim {

struct LayoutSearch {
  std::vector<std::string> kept;  // of `layout_keys`: they stay as the job has them
  int top = 1;
  std::optional<int> trials;  // the most to simulate; by default as many as a few seconds allow
};

struct RankedLayout {
  TrainingWorkload job;
  Outcome outcome;  // of one step
};

struct LayoutRanking {
  std::vector<RankedLayout> layouts;  // most samples a second first; of each split of the model, only its best
  int trials = 0;
  SearchRecord record;
};

// The keys that a job with `parallel: auto` gave, and so that a search must keep.
std::vector<std::string> kept_keys(const TrainingWorkload& job);

// The fastest layouts of a training job that fit, with the setting's cluster to itself. When none fits, it throws
// InputError, with a path from the top of the scenario, or under `memory_check: warn` gives the leanest.
LayoutRanking rank_layouts(const Scenario& setting, const Job& job, const LayoutSearch& search);

// A time for one sample that no layout beats, found without simulating. Nothing when none fits.
std::optional<Seconds> least_sample_time(const Scenario& setting, const Job& job, const LayoutSearch& search);

// One step of a training job alone, without stragglers, loading or checkpoints.
// A `rough` one always folds replicas together, which is quick, but under ECMP can make a pipeline's step too long.
Outcome trial_step(const Scenario& setting, const Job& job, bool rough = false);

}  // namespace clustersim
