#include "workloads/job/slowdown.h"

namespace clustersim {

double Slowdown::with_luck(double luck) const {
  return std::exp((slow ? 1 : -1) * std::hypot(std::log(times.front()), luck));
}

void report_stretched(Metrics& metrics, const Outcome& outcome, const JobBill& bill, double times) {
  // A job that was cut short would have ended then all the same, with less done.
  const bool completed = outcome.status == JobStatus::completed;
  const double length = completed ? times : 1;
  metrics.add("end_s", when(completed, outcome.end.seconds() + outcome.held.seconds() * (times - 1)), "");
  metrics.add("energy_j", bill.energy * length, "");
  metrics.add("cost", bill.cost * length, "");
  report_unit_costs(metrics, bill, times);
}

void report_unit_costs(Metrics& metrics, const JobBill& bill, double times) {
  metrics.add("energy_per_token_j", bill.energy_per_token * times, "");
  metrics.add("cost_per_million_tokens", bill.cost_per_million_tokens * times, "");
}

}  // namespace clustersim
