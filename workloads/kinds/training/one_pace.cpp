#include "workloads/kinds/training/one_pace.h"

#include "workloads/steps/critical_path.h"
#include "workloads/steps/stepper.h"

namespace clustersim {

std::optional<OnePace> OnePace::with_drift(const Cluster& cluster, const Program& together, const Program& apart) {
  constexpr std::size_t least_ops = 100'000;  // a shorter step is quick to simulate, and varies more with the hashing
  constexpr double most_gain = 0.03;
  constexpr double most_change = 0.005;  // of the folded step, by a later restart
  constexpr double least_share = 1.0 / 16;
  if (apart.ops.size() < least_ops) return std::nullopt;
  const double real_share = step_alone(cluster, apart).step_time / step_alone(cluster, together).step_time;
  const Seconds folded = longest_path(together, cluster.capacities());
  OnePace pace{folded * (1 - most_change), folded * (1 + most_change)};
  const auto is_too_slow = [&](double send_share) {
    pace.send_share = send_share;
    return longest_path(pace.applied_to(together), cluster.capacities()) > folded * real_share;
  };
  if (real_share < 1 - most_gain || real_share > 1 + most_change || is_too_slow(least_share)) return std::nullopt;
  double low = least_share;
  double high = 1;
  while (high - low > 0.001) {
    const double middle = (low + high) / 2;
    (is_too_slow(middle) ? high : low) = middle;
  }
  pace.send_share = high;
  return pace;
}

Program OnePace::applied_to(Program together) const {
  for (Program::Task& task : together.tasks) {
    if (task.part != Part::pipeline || task.streams.size() > 1) continue;  // an all-reduce occupies two stages
    task.transfer.bytes *= send_share;
    task.timed_share = send_share;
  }
  return together;
}

}  // namespace clustersim
