#include "workloads/steps/burst_delays.h"

namespace clustersim {

void Delay::add(const Delay& more, double times) {
  time += more.time * times;
  for (std::size_t part = 0; part < parts.size(); ++part) parts[part] += more.parts[part] * times;
}

void BurstDelays::count(std::int64_t burst) {
  if (usual_.count > 0) ++by_burst_[burst].count;
}

void BurstDelays::end_step(const Delay& step, bool whole) {
  if (met_.empty() && whole) {
    ++usual_.count;
    usual_.sum.add(step, 1);
  }
  Seconds lengths;
  for (const Meeting& meeting : met_) lengths += meeting.length;
  for (const auto& [burst, length] : met_) {
    const auto samples = by_burst_.find(burst);
    if (samples == by_burst_.end() || length == Seconds{}) continue;
    samples->second.sum.add(step, length / lengths);
    samples->second.sum.add(usual_.sum, -(length / lengths) / static_cast<double>(usual_.count));
  }
  met_.clear();
}

void BurstDelays::forget() {
  usual_ = {};
  by_burst_.clear();
}

std::int64_t BurstDelays::times_measured(std::int64_t burst) const {
  const auto samples = by_burst_.find(burst);
  return samples == by_burst_.end() ? 0 : samples->second.count;
}

// Steps that vary may happen to be faster beside a burst.
Delay BurstDelays::mean(std::int64_t burst) const {
  const auto& [count, sum] = by_burst_.at(burst);
  Delay delay;
  if (sum.time > Seconds{}) delay.add(sum, 1 / static_cast<double>(count));
  return delay;
}

}  // namespace clustersim
