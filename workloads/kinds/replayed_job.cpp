#include "workloads/kinds/replayed_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "workloads/job/gpu_types.h"
#include "workloads/kinds/fixed.h"

namespace clustersim {
namespace {

// Shares of GPUs are gathered on as few as they fit on.
FixedWorkload fixed_workload_of(const LoggedJob& logged) {
  FixedWorkload fixed;
  fixed.gpus = static_cast<int>(std::ceil(logged.gpus * (1 - 1e-12)));
  fixed.gpu_fraction = std::min(1.0, logged.gpus / fixed.gpus);
  fixed.duration = logged.duration;
  if (logged.instances > 1 && logged.mig.empty()) fixed.instance_gpus = std::max(1, fixed.gpus / logged.instances);
  return fixed;
}

// Stands for a heterogeneous job while nodes are counted.
struct AllComponents : FixedWorkload {
  std::vector<GpuRequest::Pool> pools;

  GpuRequest request() const override { return {.gpus = gpus, .pools = pools}; }
};

}  // namespace

ReplayedJobs::ReplayedJobs(const JobLog& log, const ClusterSpec& cluster, const Placement& placement)
    : log_(log),
      cluster_(cluster),
      placement_(placement),
      follows_mig_(!placement.mig && placement.node_ids.empty() &&
                   std::ranges::any_of(log.jobs, [](const LoggedJob& job) { return !job.mig.empty(); })) {
  for (const auto& [name, group] : cluster.nodes) {
    if (placement.group.value_or(name) != name) continue;
    slowest_pace_ = std::min(slowest_pace_, group.pace());
    profiles_.insert(profiles_.end(), group.mig.begin(), group.mig.end());
    if (group.mig.empty()) profiles_.emplace_back();
  }
}

Job ReplayedJobs::job_of(const LoggedJob& logged) const {
  Job job{.kind = "fixed", .user = logged.user, .placement = {.gpu_types = logged.gpu_types}};
  FixedWorkload fixed = fixed_workload_of(logged);
  const auto offers = [&](const std::string& profile) { return std::ranges::count(profiles_, profile) > 0; };
  // Where the log tells instances from GPUs, each job takes its own profile, or else its share of an uncut GPU.
  if (follows_mig_ && (offers(logged.mig) || offers(""))) job.placement.mig = offers(logged.mig) ? logged.mig : "";
  if (!logged.mig.empty() && (placement_.mig || offers(logged.mig) || !offers(""))) {
    fixed.gpus = logged.instances;
    fixed.gpu_fraction = 1;
  }
  if (logged.nodes > 1 && fixed.instance_gpus == 0) job.placement.node_count = std::min(logged.nodes, fixed.gpus);
  // The log's limits were chosen for its own GPUs. Left as they are, a cap would save energy by killing jobs.
  if (logged.time_limit) job.time_limit = *logged.time_limit / slowest_pace_;
  return with_workload(std::move(job), std::move(fixed));
}

std::vector<std::string> ReplayedJobs::warnings() const {
  if (placement_.group || !placement_.node_ids.empty()) return {};
  std::set<std::vector<std::string>> choices;
  for (const LoggedJob& job : log_.jobs) choices.insert(job.gpu_types);
  std::set<std::string> absent;
  std::set<std::string> unused;
  for (const auto& group : cluster_.nodes) unused.insert(group.name);
  for (const std::vector<std::string>& types : choices) {
    const auto is_absent = [&](const std::string& type) { return groups_of_type(cluster_, type).empty(); };
    if (std::ranges::all_of(types, is_absent)) absent.insert(types.begin(), types.end());
    const std::vector<bool> open = groups_open_to(cluster_, types);
    for (std::size_t i = 0; i < open.size(); ++i) {
      if (open[i]) unused.erase(cluster_.nodes[i].name);
    }
  }
  const auto quoted = [](const std::string& name) { return "'" + name + "'"; };
  std::vector<std::string> warnings;
  if (!absent.empty()) {
    warnings.push_back(
        fmt::format("its log has GPU types that no node group has: {}. Their jobs run on any GPU. To keep them to one "
                    "group, name it after the type",
                    listed(absent, quoted)));
  }
  if (!unused.empty()) {
    warnings.push_back(
        fmt::format("its jobs keep to the GPU types in its log, so none uses the node group {}. To open a group to "
                    "them all, give it a 'speed'",
                    listed(unused, quoted)));
  }
  return warnings;
}

std::vector<Job> largest_replayed(const JobLog& log) {
  std::map<std::vector<std::string>, AllComponents> largest;
  AllComponents whole;
  for (const LoggedJob& logged : log.jobs) {
    if (logged.relation != LoggedJob::Relation::component) {
      whole.pools.clear();
      whole.gpus = 0;
    }
    whole.gpus += whole.pools.emplace_back(GpuRequest::Pool{fixed_workload_of(logged).gpus}).gpus;
    AllComponents& own = largest[logged.gpu_types];
    if (own.pools.empty() || whole.gpus > own.gpus) own = whole;
  }
  std::vector<Job> jobs;
  jobs.reserve(largest.size());
  for (const auto& [types, workload] : largest)
    jobs.push_back(with_workload({.kind = "fixed", .placement = {.gpu_types = types}}, workload));
  return jobs;
}

}  // namespace clustersim
