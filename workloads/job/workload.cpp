#include "workloads/job/workload.h"

#include <fmt/core.h>

#include "workloads/job/outcome.h"

namespace clustersim {

std::vector<GpuRequest::Pool> GpuRequest::all_pools() const {
  std::vector<Pool> all = pools;
  if (all.empty() && gpus > 0) all.push_back({gpus, together, std::nullopt, nvlink_groups});
  for (Pool& pool : all) {
    if (pool.nvlink_groups.empty() && pool.together > 1) {
      pool.nvlink_groups.push_back({"block", pool.together, pool.together});
    }
    std::erase_if(pool.nvlink_groups, [](const NvlinkGroup& group) { return group.size <= 1; });
  }
  return all;
}

JobBlock plain_block(const Figures& job) {
  Metrics common(true);
  report_job(common, {}, {}, {});
  JobBlock block;
  for (const Figure& own : job) {
    if (!common.has(own.key) && known(job, own.key))
      block.lines.push_back({key_in_words(own.key, own.metric.unit), shown(job, own.key)});
  }
  return block;
}

Achievement Workload::achieved(const Job& job, const Outcome& outcome) const {
  // The rest of its work goes at the pace that it had. Its waits and outages do not come again.
  const Seconds rest = outcome.worked() * (1 / outcome.progress - 1);
  Achievement achievement{.user_time = when(outcome.progress > 0, outcome.response + rest),
                          .queue_wait = outcome.start == Time::never() ? std::nullopt : outcome.wait()};
  achievement.set_rate(outcome, outcome.progress, "jobs/s");
  if (outcome.status == JobStatus::failed) achievement.failing = fmt::format("'{}' ends as failed", job.name);
  return achievement;
}

void Achievement::set_rate(const Outcome& outcome, double work, std::string_view work_unit) {
  if (outcome.start == Time::never() || outcome.response <= Seconds{}) return;
  rate = work / outcome.response.value;
  unit = work_unit;
}

std::vector<SubmittedExample> Workload::examples(const Outcome& /*outcome*/) const { return {}; }

std::vector<Job> Workload::largest_submitted() const { return {}; }

}  // namespace clustersim
