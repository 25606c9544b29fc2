// What only a policy that a program added asks of the dispatcher, and the checks on such a policy.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/results/wording.h"
#include "workloads/job/outcome.h"
#include "workloads/job/policy_error.h"
#include "workloads/operations/scheduling/dispatcher.h"

namespace clustersim {
namespace {

// Failures and wake-ups alone could keep an idle cluster going for centuries.
constexpr std::int64_t most_stalled_passes = 1'000'000;

}  // namespace

void Dispatcher::run_policy() {
  in_policy_ = true;
  try {
    call_policy("scheduling", spec_.policy.name, [this] { spec_.policy.value.schedule(*this); });
  } catch (...) {
    if (!fault_) throw;
  }
  if (fault_) std::rethrow_exception(fault_);
  in_policy_ = false;
  stalled_passes_ = running_.empty() && queue_.jobs() > 0 ? stalled_passes_ + 1 : 0;
  if (stalled_passes_ >= most_stalled_passes) blame_policy_for_stall(now_);
}

void Dispatcher::blame_policy(const std::string& problem) {
  if (!fault_) fault_ = std::make_exception_ptr(PolicyError("scheduling", spec_.policy.name, problem));
  std::rethrow_exception(fault_);
}

void Dispatcher::refuse_place(std::size_t place) {
  std::size_t places = 0;
  while (queue_.at(places) != nullptr) ++places;
  blame_policy(fmt::format("named place {} in a queue of {}. Places count from 0", static_cast<std::int64_t>(place),
                           counted(static_cast<std::int64_t>(places), "job")));
}

void Dispatcher::blame_policy_for_stall(Time now) {
  now_ = now;
  cancel_reservations();
  queue_.sort(now);
  const JobRecord* first = queue_.at(0);
  if (first == nullptr || !has_room(*first->footprint, first->fraction)) return;
  const std::string job = fmt::format("job '{}', though nothing runs and there is room for it", first->job->name);
  if (could_start(0)) blame_policy("never starts " + job);
  throw PolicyError("placement", first->job->placement.policy.name, "never places " + job);
}

JobState Dispatcher::state_of(const JobRecord& record) const {
  const Outcome& outcome = *record.outcome;
  JobState state{.job = record.job,
                 .id = record.key.id,
                 .gpus = record.footprint->gpus,
                 .submit = record.key.submit,
                 .first_start = outcome.start,
                 .attained = outcome.held.seconds() * outcome.whole_gpus,
                 .time_left = when(record.length != Time::never(), record.length.seconds()),
                 .preemptions = outcome.preemptions,
                 .preemptible = record.preemptible};
  if (record.waiting) return state;
  const Seconds running = (now_ - Time::from_ns(-std::get<1>(record.among_running->first))).seconds();
  state.attained += running * outcome.whole_gpus;
  if (state.time_left) state.time_left = std::max(Seconds{}, *state.time_left - running);
  const Cluster& cluster = allocator_.cluster();
  state.group = cluster.group_of(cluster.node_of(record.assignment.gpus.front())).name;
  return state;
}

std::vector<JobState> Dispatcher::running() const {
  std::vector<JobState> states;
  states.reserve(running_.size());
  for (const auto& [key, record] : running_) states.push_back(state_of(*record));
  std::ranges::sort(states, {}, &JobState::id);
  return states;
}

std::vector<NodeGroupState> Dispatcher::node_groups() const {
  std::vector<NodeGroupState> groups;
  for (const auto& [name, group] : allocator_.cluster().spec().nodes) groups.push_back({name, group.server.gpu.name});
  for (int kind = 0; kind < std::ssize(allocator_.kinds()); ++kind) {
    NodeGroupState& group = groups[allocator_.kinds()[kind].group];
    group.gpus += allocator_.working_of_kind(kind);
    group.free += allocator_.free_of_kind(kind);
  }
  return groups;
}

bool Dispatcher::try_start(std::size_t place, const std::string& group) {
  JobRecord& record = record_at(place);
  std::vector<std::string> names;
  for (const auto& known : allocator_.cluster().spec().nodes) names.push_back(known.name);
  const auto name = std::ranges::find(names, group);
  if (name == names.end()) {
    blame_policy(fmt::format("asked for the node group '{}', and the cluster has only {}", group, listed(names)));
  }
  return for_policy([&] {
    // The components of a heterogeneous job may each need another group.
    if (!record.components.empty()) return start(record);
    const Footprint* within = listener_.within_group(record, static_cast<int>(name - names.begin()));
    if (within == nullptr || !record.waiting) return false;
    if (record.reservation) cancel_reservations();
    candidate_.record = nullptr;
    record.usual_footprint = std::exchange(record.footprint, within);
    if (start(record)) return true;
    record.footprint = std::exchange(record.usual_footprint, nullptr);
    return false;
  });
}

void Dispatcher::stop_for_policy(std::int64_t id, std::optional<Seconds> overhead) {
  const auto running = std::ranges::find(running_, id, [](const auto& entry) { return entry.second->key.id; });
  if (running == running_.end()) blame_policy(fmt::format("tried to stop job number {}, which is not running", id));
  const std::string& name = running->second->job->name;
  if (!running->second->preemptible)
    blame_policy(fmt::format("tried to stop job '{}', which is not preemptible", name));
  if (overhead && (!std::isfinite(overhead->value) || *overhead < Seconds{})) {
    blame_policy(fmt::format("suspended job '{}' with an overhead of {} s", name, overhead->value));
  }
  if (listener_.has_finished(id)) return;
  queue_.freeze_order();
  for_policy([&] { listener_.preempt(id, overhead); });
}

void Dispatcher::wake_at(Time time) {
  // A time in seconds may be rounded to a little before now, and must still let the clock move on.
  if (time < now_ - Time::from_ns(1000)) {
    blame_policy(
        fmt::format("asked at {} to be called at {}, which has passed", human(now_.seconds()), human(time.seconds())));
  }
  if (stalled_passes_ < most_stalled_passes) listener_.wake_at(std::max(time, now_ + Time::from_ns(1)));
}

}  // namespace clustersim
