#include "workloads/kinds/recorded_waits.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/results/metrics.h"

namespace clustersim {
namespace {

// Assumptions. In a busy queue, a few percent more load double the mean wait, so no closer match can be asked for.
constexpr double widest_wait_ratio = 2;
// A real scheduler takes a minute or two to start a job on free GPUs.
constexpr Seconds negligible_wait{300};

}  // namespace

void RecordedWaits::add(Seconds recorded, Seconds simulated) {
  recorded_.add(recorded.value);
  recorded_total_ += recorded;
  simulated_total_ += simulated;
}

std::optional<bool> RecordedWaits::agree() const {
  if (recorded_.count() == 0) return std::nullopt;
  const auto [shorter, longer] = std::minmax({mean_of(recorded_total_), mean_of(simulated_total_)});
  return longer <= shorter * widest_wait_ratio || longer - shorter <= negligible_wait;
}

std::string RecordedWaits::in_words() const {
  return fmt::format("a mean wait of {}, where its log has {}", human(mean_of(simulated_total_)),
                     human(mean_of(recorded_total_)));
}

std::string RecordedWaits::likely_cause(const RecordedLoad& load, int gpus) const {
  std::string sizes =
      fmt::format("The log's jobs held up to {} GPUs at once, and this cluster has {}", human(load.peak_gpus), gpus);
  if (simulated_total_ > recorded_total_) {
    return load.peak_gpus > gpus ? sizes
                                 : "Check the node groups, their GPU types, and that 'scheduler.policy' is the real "
                                   "one: Slurm's is 'conservative-backfill'";
  }
  if (load.waiting_beside_free_gpus < 0.5) return sizes;
  return fmt::format(
      "{} of the log's waiting was while its jobs left enough GPUs free, which points to limits, holds, partitions, "
      "outages, or jobs that it lacks",
      percent(load.waiting_beside_free_gpus.value_or(0)));
}

}  // namespace clustersim
