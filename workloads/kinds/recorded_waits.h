#pragma once

#include <optional>
#include <string>

#include "sim/results/statistics.h"
#include "workloads/kinds/logged_jobs.h"

namespace clustersim {

// The waits that a log records, beside the simulated ones of the same jobs.
class RecordedWaits {
 public:
  void add(Seconds recorded, Seconds simulated);

  std::optional<Statistic> statistic() const { return recorded_.statistic(); }
  // Whether the means are close enough to build on. None without recorded waits.
  std::optional<bool> agree() const;
  // "a mean wait of 61 min, where its log has 4.8 h"
  std::string in_words() const;
  // Why they may disagree, on a cluster of this many GPUs.
  std::string likely_cause(const RecordedLoad& load, int gpus) const;

 private:
  Seconds mean_of(Seconds total) const { return total / static_cast<double>(recorded_.count()); }

  Samples recorded_;
  Seconds recorded_total_, simulated_total_;
};

}  // namespace clustersim
