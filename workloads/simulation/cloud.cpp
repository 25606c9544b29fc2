#include "workloads/simulation/cloud.h"

#include "workloads/job/world.h"
#include "workloads/simulation/simulation.h"
#include "workloads/sizing/alone.h"

namespace clustersim {
namespace {

bool has_own_figures(const Workload& workload) {
  Metrics metrics;
  workload.report(metrics, {});
  return !metrics.take().empty();
}

}  // namespace

bool Cloud::would_take(const Job& job, double gpus) const {
  const CloudSpec& cloud = scenario_.cloud;
  return cloud.burst_after && job.placement.node_ids.empty() && (!cloud.max_gpus || gpus <= *cloud.max_gpus);
}

void Cloud::offer(std::int64_t id, Offer offer) {
  Lease& lease = leases_.emplace(id, Lease{std::move(offer)}).first->second;
  const Time due = world_.events.now().plus_or_never(scenario_.cloud.burst_after.value_or(Seconds{}));
  const auto fall_due = [this, id, &lease] {
    overdue_[{lease.outcome->submit, id}] = &lease;
    plan_pass();
  };
  lease.event = world_.events.at(due, fall_due, Phase::decide);
}

// After the scheduler's pass of the same instant, so that GPUs that have just come free are used first.
void Cloud::plan_pass() {
  const auto pass = [this] {
    const std::optional<int> most = scenario_.cloud.max_gpus;
    while (!overdue_.empty()) {
      Lease& lease = *overdue_.begin()->second;
      if (most && rented_ + lease.outcome->whole_gpus > *most + 1e-6) return;
      overdue_.erase(overdue_.begin());
      begin(lease);
    }
  };
  if (!overdue_.empty()) world_.events.at(world_.events.now(), pass, Phase::settle);
}

void Cloud::begin(Lease& lease) {
  lease.leave_queue();
  rented_ += lease.outcome->whole_gpus;
  lease.from = world_.events.now();
  lease.start = lease.from.plus_or_never(scenario_.cloud.startup);
  lease.outcome->status = JobStatus::running;
  if (lease.start > until_ || lease.start == Time::never()) return;
  const Seconds length = run_in_advance(lease);
  if (lease.at_finish.status == JobStatus::running) {
    lease.finish = until_;
  } else if (lease.start.plus_or_never(length) != Time::never()) {
    lease.finish = lease.start + Time::nearest(length);
    lease.event = world_.events.at(lease.finish, [end = lease.end, status = lease.at_finish.status] { end(status); });
  }
}

// Runs the job alone on a sound, uncapped copy of the cluster, for no longer than this run has left. Returns how long
// it took.
Seconds Cloud::run_in_advance(Lease& lease) {
  const Job& job = *lease.job;
  const std::optional<Seconds> length = job.workload->run_time(lease.group->speed.value_or(1));
  if (length && *length <= job.time_limit.value_or(*length) && !has_own_figures(*job.workload)) return *length;

  Scenario alone = alone_in(scenario_, job);
  if (alone.simulation.until) alone.simulation.until = (until_ - lease.start).seconds();
  alone.seed += lease.seed;
  alone.scheduler = {};
  alone.site = {};
  alone.simulation.warm_up = {};
  alone.cluster.degraded_links.clear();
  for (Named<NodeGroup>& group : alone.cluster.nodes) group.value.server.gpu.power_cap.reset();
  Result result;
  try {
    result = simulate(alone);
  } catch (const InputError& error) {
    const KeyPath& path = error.path();
    if (path.size() < 2 || path.front() != "jobs") throw;
    throw InputError(error.what(), {path.begin() + 2, path.end()}).under(lease.path);
  }
  world_.warnings.add(result.raised);
  lease.at_finish = std::move(result.by_job.front().outcome);
  return result.makespan;
}

void Cloud::release(std::int64_t id) {
  auto released = leases_.extract(id);
  if (released.empty()) return;
  Lease& lease = released.mapped();
  Outcome& outcome = *lease.outcome;
  world_.events.cancel(lease.event);
  overdue_.erase({outcome.submit, id});
  plan_pass();
  if (lease.from == Time::never()) return;

  const Time now = world_.events.now();
  rented_ -= outcome.whole_gpus;
  const Seconds billed = (now - lease.from).seconds() * outcome.whole_gpus;
  outcome.charges.cloud_jobs = 1;
  outcome.charges.cloud_time = billed;
  outcome.charges.cloud_bill = scenario_.cloud.price_of(lease.group->server.gpu) * billed;
  if (now < lease.start) return;
  outcome.start = lease.start;
  outcome.held = now - lease.start;
  outcome.useful = outcome.charges.last_run = outcome.held.seconds();
  outcome.progress = lease.at_finish.progress;
  if (lease.finish == Time::never()) {
    outcome.progress = 0;
  } else if (now < lease.finish) {
    outcome.progress *= outcome.held.seconds() / (lease.finish - lease.start).seconds();
  } else if (lease.at_finish.figures) {
    outcome.useful = lease.at_finish.useful;
    outcome.kept = std::move(lease.at_finish.kept);
    outcome.figures = std::move(lease.at_finish.figures);
  }
}

}  // namespace clustersim
