// Fast-forward through what comes now and then: a job's breaks, and the bursts that it sends outside its steps.

#include <algorithm>
#include <utility>

#include "workloads/steps/fast_forward.h"
#include "workloads/steps/stepper.h"

namespace clustersim {

// The decision waits, since a job often goes on or ends in the same instant.
void FastForward::begin_break(const Stepper& stepper) {
  const std::int64_t job = stepper.sender().job();
  const auto member = members_.find(job);
  if (member == members_.end()) return set_idle(stepper.sender(), true);
  member->second.leaving = events_.at(events_.now(), [this, job] { allow_break(job); }, Phase::decide);
}

void FastForward::allow_break(std::int64_t job) {
  const std::shared_ptr<Group> group = group_of(job);
  Member& member = members_.at(job);
  const auto leave = [this, sender = &member.stepper->sender()] { set_idle(*sender, true); };
  if (!group->skippable || !group->services.empty()) return leave();
  note_slowdown(*group);
  const Seconds grace =
      unnoticed_break(group->history, std::ssize(group->jobs), (events_.now() - member.went_on).seconds());
  member.leaving = events_.at(events_.now().plus_or_never(grace), leave);
}

void FastForward::end_break(const Stepper& stepper) {
  if (const auto member = members_.find(stepper.sender().job()); member != members_.end()) {
    events_.cancel(member->second.leaving);
    member->second.went_on = events_.now();
  }
  set_idle(stepper.sender(), false);
}

// It stays unknown until every job has made a step in one window.
void FastForward::note_slowdown(Group& group) const {
  if (group.jobs.size() == 1) {
    group.history.slowdown = 0;
    return;
  }
  double most = group.history.slowdown.value_or(0);
  for (const std::int64_t job : group.jobs) {
    const Stepper& stepper = *members_.at(job).stepper;
    if (stepper.window_steps() == 0) return;
    most = std::max(most, stepper.step_time().seconds() / stepper.step_time_alone() - 1);
  }
  group.history.slowdown = most;
}

void FastForward::add_burst(const Sender& sender, bool beside_own_steps) {
  bursts_[sender.job()] = {.sender = &sender, .beside_own_steps = beside_own_steps};
  idle_.insert(sender.job());
}

std::vector<FastForward::Member*> FastForward::jobs_against(const KnownBurst& burst) {
  std::vector<Member*> jobs;
  for (const std::int64_t rival : burst.sender->rivals()) {
    const auto member = members_.find(rival);
    if (member != members_.end() && !is_idle(rival) && burst.can_meet(rival)) jobs.push_back(&member->second);
  }
  return jobs;
}

std::vector<BurstDelays::Meeting> FastForward::bursts_against(const Sender& sender) const {
  std::vector<BurstDelays::Meeting> meetings;
  for (const std::int64_t rival : sender.rivals()) {
    if (rival >= 0) break;
    const auto found = bursts_.find(rival);
    if (found == bursts_.end() || is_idle(rival) || !found->second.can_meet(sender.job())) continue;
    meetings.push_back({rival, found->second.replayed ? Seconds{} : found->second.time_alone});
  }
  return meetings;
}

bool FastForward::is_disturbed(const Group& group) const {
  return std::ranges::any_of(group.jobs, [&](std::int64_t job) {
    const Stepper& stepper = *members_.at(job).stepper;
    return stepper.burst_delays().has_met_any() ||
           std::ranges::any_of(bursts_against(stepper.sender()), [](auto burst) { return burst.length > Seconds{}; });
  });
}

bool FastForward::can_replay(const KnownBurst& burst, std::span<Member* const> jobs) const {
  if (jobs.empty() || burst.times_measured == 0) return false;
  const std::int64_t id = burst.sender->job();
  const auto jumps = [](const Member* job) {
    return job->group && job->group->jumping && job->group->services.empty();
  };
  const auto is_known = [this](std::int64_t rival) {
    return is_idle(rival) || members_.contains(rival) || bursts_.contains(rival);
  };
  if (!std::ranges::all_of(jobs, jumps) || !std::ranges::all_of(burst.sender->rivals(), is_known)) return false;
  // A job's own burst always begins with one of its steps.
  const Member& first = *jobs.front();
  const Seconds period = (events_.now() - burst.began).seconds();
  std::int64_t wanted = 1;
  if (jobs.size() > 1 || first.stepper->sender().job() != job_of_sender(id)) {
    wanted = bursts_to_measure(burst.mean_time(), period, burst.time_alone);
  } else if (first.group->jobs.size() > 1 || first.stepper->has_jitter()) {
    wanted = bursts_to_measure(burst.mean_time(), period);
  }
  return burst.times_measured >= wanted && std::ranges::all_of(jobs, [&](const Member* job) {
           return job->stepper->burst_delays().times_measured(id) >= wanted;
         });
}

std::optional<Seconds> FastForward::begin_burst(const Sender& sender, Seconds time_alone) {
  const std::int64_t id = sender.job();
  KnownBurst& burst = bursts_.at(id);
  const std::vector<Member*> jobs = jobs_against(burst);
  burst.replayed = can_replay(burst, jobs);
  burst.time_alone = time_alone;
  burst.began = events_.now();
  burst.is_sample = !burst.replayed && !jobs.empty();
  for (const std::int64_t rival : sender.rivals()) {
    const auto other = bursts_.find(rival);
    if (other != bursts_.end() && !is_idle(rival)) burst.is_sample = other->second.is_sample = false;
  }
  idle_.erase(id);
  if (burst.replayed) {
    for (const Member* job : jobs) job->stepper->delay(job->stepper->burst_delays().mean(id));
    return burst.mean_time();
  }
  tell(sender.rivals(), &SampledSender::unsettle);
  for (const Member* job : jobs) job->stepper->meet({id, time_alone});
  for (const Member* job : jobs) interrupt(job->stepper->sender().job());
  return std::nullopt;
}

// Bursts always meet each other on the network, so only what the jobs add to one is to be learned.
void FastForward::end_burst(const Sender& sender) {
  KnownBurst& burst = bursts_.at(sender.job());
  idle_.insert(sender.job());
  tell(sender.rivals(), &SampledSender::unsettle);
  // A job on a break ends no step that would let it jump before the next burst.
  for (const Member* job : jobs_against(burst)) {
    if (!job->stepper->is_running()) stepped(*job->stepper);
  }
  if (!burst.is_sample) return;
  ++burst.times_measured;
  burst.time_measured += (events_.now() - burst.began).seconds();
}

// The jump goes on when the burst is over, unless services have a say in it.
void FastForward::interrupt(std::int64_t job) {
  const std::shared_ptr<Group> group = members_.at(job).group;
  if (!group) return;
  if (!group->services.empty()) return disband(job);
  if (!std::exchange(group->jumping, false)) return;
  for (const std::int64_t one : group->jobs) members_.at(one).stepper->resume();
}

}  // namespace clustersim
