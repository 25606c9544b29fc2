#include "analysis/studies/what_if.h"

#include <cmath>

#include "analysis/results/mean_estimate.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

// The 95% interval of a time that is a mean over ECMP's hashings, as a share of it.
double hash_noise(const Result& result, const std::string& job) {
  std::vector<double> times;
  times.reserve(result.hashings.size());
  for (const Result& hashing : result.hashings) times.push_back(user_time(hashing, job).value_or(not_known));
  const MeanEstimate time = estimate_mean(times);
  return time.count > 1 ? time.half_width / time.mean : 0;
}

}  // namespace

std::optional<StudiedScenario> run_changed(const StudiedScenario& before,
                                           const std::function<bool(Scenario&)>& change) {
  StudiedScenario after{before.sized, before.sized};
  for (std::size_t i = 0; i < before.open.jobs.size(); ++i) {
    if (before.open.jobs[i].workload->kind().spreads()) after.open.jobs[i] = before.open.jobs[i];
  }
  if (!change(after.open)) return std::nullopt;
  after.sized = after.open;
  for (Job& job : after.sized.jobs) {
    if (job.workload->kind().spreads()) job = sized_job(after.sized, job);
  }
  after.result = simulate(after.sized);
  return after;
}

double gain_between(const Result& before, const Result& after, const std::string& job) {
  const double gain = user_time(before, job).value_or(not_known) / user_time(after, job).value_or(not_known) - 1;
  return std::abs(gain) < std::hypot(hash_noise(before, job), hash_noise(after, job)) ? 0 : gain;
}

Figures gains_by_job(const Result& before, const Result& after) {
  Figures gains;
  for (const JobResult& job : before.by_job) gains.push_back(figure(job.name, gain_between(before, after, job.name)));
  return gains;
}

}  // namespace clustersim
