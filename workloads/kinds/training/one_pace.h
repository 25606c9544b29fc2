#pragma once

#include <optional>

#include "workloads/steps/program.h"

namespace clustersim {

// When and how a step with all replicas folded at one pace stands for the step with each on its own.
struct OnePace {
  // Folded together, all pipelines send at once. Under ECMP they soon drift apart, and then collide less. This finds
  // how much less by simulating both steps. Nothing if that would not pay, or not carry over to another hashing.
  static std::optional<OnePace> with_drift(const Cluster& cluster, const Program& together, const Program& apart);

  bool holds_for(Seconds longest_path) const { return shortest <= longest_path && longest_path <= longest; }
  Program applied_to(Program together) const;

  Seconds shortest, longest;  // of the longest path through the folded step
  double send_share = 1;      // the share of its folded time that a send between stages takes
};

}  // namespace clustersim
