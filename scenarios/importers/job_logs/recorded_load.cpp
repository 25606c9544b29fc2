#include "scenarios/importers/job_logs/recorded_load.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "sim/results/metrics.h"

namespace clustersim {

RecordedLoad recorded_load(std::span<const RecordedRun> runs) {
  struct Change {
    Time at;
    int waiting, running;  // 1 as a job begins to, and -1 as it stops
    double gpus;
  };
  // The time from one change to the next.
  struct Stretch {
    double gpus_wanted;  // by those that run and the largest that waits
    Seconds waiting;     // of all jobs
  };
  std::vector<Change> changes;
  changes.reserve(3 * runs.size());
  for (const auto& [queued, start, end, gpus] : runs) {
    if (queued < start) changes.push_back({queued, 1, 0, gpus});
    changes.push_back({start, queued < start ? -1 : 0, 1, gpus});
    changes.push_back({end, 0, -1, gpus});
  }
  std::ranges::stable_sort(changes, {}, &Change::at);

  constexpr double grain = 1e-6;  // hides the rounding in sums of shares
  std::vector<Stretch> stretches;
  std::multiset<double> waiting;
  double held = 0;
  double peak = 0;
  for (std::size_t i = 0; i + 1 < changes.size(); ++i) {
    const Change& change = changes[i];
    held += change.running * change.gpus;
    if (change.waiting > 0) waiting.insert(change.gpus);
    if (change.waiting < 0) waiting.erase(waiting.find(change.gpus));
    const Seconds length = (changes[i + 1].at - change.at).seconds();
    if (length == Seconds{}) continue;
    peak = std::max(peak, held);
    if (!waiting.empty()) stretches.push_back({held + *waiting.rbegin(), length * static_cast<double>(waiting.size())});
  }
  Seconds all;
  Seconds beside_free_gpus;
  for (const Stretch& stretch : stretches) {
    all += stretch.waiting;
    if (stretch.gpus_wanted <= peak + grain) beside_free_gpus += stretch.waiting;
  }
  const double whole = std::round(peak);
  return {std::abs(peak - whole) < grain ? whole : peak, when(all > Seconds{}, beside_free_gpus / all)};
}

}  // namespace clustersim
