#pragma once

#include <vector>

#include "workloads/kinds/training/search/layout_space.h"

namespace clustersim {

// A sketch leaves out that transfers delay each other. Trials show by how much, and layouts that put much the same
// traffic on the same links are expected to lose as much.
class KnownContention {
 public:
  // `domain` GPUs share a server or NVSwitches.
  explicit KnownContention(int domain) : domain_(domain) {}

  // `slowdown` is the trial's time over its sketch's.
  void add(const LayoutChoice& tried, double slowdown) { trials_.emplace_back(tried, slowdown); }
  // The least of the trials that are most like this layout, or 1 when none is like it.
  double slowdown_of(const LayoutChoice& choice) const;

 private:
  int domain_;
  std::vector<std::pair<LayoutChoice, double>> trials_;
};

}  // namespace clustersim
