#include "workloads/steps/fast_forward.h"

#include <algorithm>
#include <utility>

#include "sim/random.h"
#include "workloads/steps/stepper.h"

namespace clustersim {

FastForward::FastForward(EventQueue& events, Traffic& traffic, bool enabled) : events_(events), enabled_(enabled) {
  traffic.on_change([this](const Sender& sender) { rivals_changed(sender); });
}

void FastForward::add(Stepper& stepper) {
  if (enabled_) members_[stepper.sender().job()] = {&stepper};
  idle_.insert(stepper.sender().job());
}

void FastForward::remove(Stepper& stepper) {
  const auto member = members_.find(stepper.sender().job());
  if (member == members_.end()) return;
  const std::shared_ptr<Group> group = member->second.group;
  events_.cancel(member->second.leaving);
  members_.erase(member);
  if (!group) return;
  for (const std::int64_t job : group->jobs) disband(job);
  events_.cancel(group->landing);
}

void FastForward::forget(const Stepper& stepper) {
  forget(stepper.sender());
  const auto member = members_.find(stepper.sender().job());
  if (member == members_.end() || member->second.stepper != &stepper) return;
  events_.cancel(member->second.leaving);
  members_.erase(member);
}

void FastForward::set_idle(const Sender& sender, bool idle) {
  const std::int64_t id = sender.job();
  if (idle ? !idle_.insert(id).second : idle_.erase(id) == 0) return;
  disband(id);
  if (all_idle(sender.rivals())) return;
  tell(sender.rivals(), &SampledSender::unsettle);
  measure_anew(id);
  for (const std::int64_t rival : std::vector(sender.rivals())) {
    if (!is_idle(rival)) measure_anew(rival);
  }
}

bool FastForward::all_idle(const std::vector<std::int64_t>& senders) const {
  return std::ranges::all_of(senders, [this](std::int64_t id) { return is_idle(id); });
}

void FastForward::tell(const std::vector<std::int64_t>& services, void (SampledSender::*news)()) {
  for (const std::int64_t id : std::vector(services)) {
    if (const auto sampled = sampled_.find(id); sampled != sampled_.end()) (sampled->second.service->*news)();
  }
}

bool FastForward::is_away(std::int64_t sender) const {
  const auto member = members_.find(sender);
  return is_idle(sender) || (member != members_.end() && member->second.group && member->second.group->jumping);
}

void FastForward::try_rest(std::int64_t sampled) {
  std::vector<std::int64_t> together{sampled};
  for (std::size_t next = 0; next < together.size(); ++next) {
    const auto one = sampled_.find(together[next]);
    if (one == sampled_.end() || !one->second.service->wants_rest()) return;
    for (const std::int64_t rival : one->second.sender->rivals()) {
      if (!is_away(rival) && std::ranges::count(together, rival) == 0) together.push_back(rival);
    }
  }
  tell(together, &SampledSender::rest);
}

void FastForward::rivals_changed(const Sender& sender) {
  if (const auto sampled = sampled_.find(sender.job()); sampled != sampled_.end()) {
    Sampled& known = sampled->second;
    const bool same_rivals = std::exchange(known.rivals, sender.rivals()) == sender.rivals();
    const bool same_links = std::exchange(known.link_changes, sender.link_changes()) == sender.link_changes();
    if (!same_links || !same_rivals) known.service->unsettle();
  }
  if (const auto burst = bursts_.find(sender.job()); burst != bursts_.end()) {
    burst->second.times_measured = 0;
    burst->second.time_measured = {};
  }
  const auto member = members_.find(sender.job());
  if (member == members_.end()) return;
  const bool was_alone = all_idle(std::exchange(member->second.rivals, sender.rivals()));
  const bool same_links = std::exchange(member->second.link_changes, sender.link_changes()) == sender.link_changes();
  const bool stays_alone = was_alone && all_idle(sender.rivals());
  if (stays_alone && same_links) return;
  measure_anew(sender.job());
  if (stays_alone) try_recall(sender.job());
}

void FastForward::measure_anew(std::int64_t job) {
  disband(job);
  if (const auto member = members_.find(job); member != members_.end()) member->second.stepper->begin_window(false);
}

void FastForward::disband(std::int64_t job) {
  const auto member = members_.find(job);
  if (member == members_.end() || !member->second.group) return;
  const std::shared_ptr<Group> group = member->second.group;
  for (const std::int64_t one : group->jobs) {
    if (const auto other = members_.find(one); other != members_.end()) other->second.group = nullptr;
  }
  land(group, false);
  // A break was allowed for this group only.
  for (const std::int64_t one : group->jobs) {
    const auto other = members_.find(one);
    if (other == members_.end() || other->second.stepper->is_running()) continue;
    events_.cancel(other->second.leaving);
    idle_.insert(one);
  }
}

// All the jobs that this one contends with, directly or through others.
std::shared_ptr<FastForward::Group> FastForward::group_of(std::int64_t job) {
  if (members_.at(job).group) return members_.at(job).group;
  auto group = std::make_shared<Group>(Group{.jobs = {job}, .history = {.formed = events_.now()}});
  members_.at(job).group = group;
  for (std::size_t next = 0; next < group->jobs.size(); ++next) {
    for (const std::int64_t rival : members_.at(group->jobs[next]).rivals) {
      if (is_idle(rival) || bursts_.contains(rival)) continue;
      const auto member = members_.find(rival);
      if (sampled_.contains(rival)) {
        if (std::ranges::count(group->services, rival) == 0) group->services.push_back(rival);
      } else if (member == members_.end()) {
        group->skippable = false;
      } else if (std::exchange(member->second.group, group) != group) {
        group->jobs.push_back(rival);
      }
    }
  }
  return group;
}

GroupTraits FastForward::traits_of(const Group& group) const {
  const Stepper& first = *members_.at(group.jobs.front()).stepper;
  return {std::ssize(group.jobs), first.has_jitter(), first.step_time_deviation(), !group.services.empty(),
          group.history.calm};
}

bool FastForward::slowed(const Group& group) const {
  return group.jobs.size() > 1 && std::ranges::any_of(group.jobs, [&](auto job) {
           const Stepper& stepper = *members_.at(job).stepper;
           return is_slowed(stepper.step_time().seconds(), stepper.step_time_alone());
         });
}

bool FastForward::calm(const Group& group) const {
  std::int64_t ops = 0;
  for (const std::int64_t job : group.jobs) ops += members_.at(job).stepper->ops_in_step();
  const bool so_far = group.history.calm || (group.history.step_ranges.empty() && !group.history.settled);
  return so_far && is_dear(ops) && std::ranges::all_of(group.jobs, [&](auto job) {
           const Stepper& stepper = *members_.at(job).stepper;
           return is_calm(stepper.step_time().seconds(), stepper.step_time_alone());
         });
}

// `slowed` is asked last, because it simulates a step of each job alone.
bool FastForward::measured(const Group& group) const {
  const auto window_done = [&, traits = traits_of(group)](bool if_slowed) {
    const std::int64_t steps = window_length(traits, group.history.settled, if_slowed);
    return std::ranges::all_of(group.jobs, [&](auto job) { return members_.at(job).stepper->window_steps() >= steps; });
  };
  return window_done(false) && (window_done(true) || !slowed(group));
}

// Decisions wait for the `settle` phase, by when this instant's changes of rivals have been announced.
void FastForward::try_recall(std::int64_t job) {
  const auto recall = [this, job] {
    const auto member = members_.find(job);
    if (member != members_.end() && all_idle(member->second.rivals) && member->second.stepper->recall())
      consider_jump(job);
  };
  events_.at(events_.now(), recall, Phase::settle);
}

void FastForward::stepped(Stepper& stepper) {
  const std::int64_t job = stepper.sender().job();
  if (!enabled_) return;
  if (stepper.window_steps() == 0) return try_recall(job);
  const std::shared_ptr<Group>& known = members_.at(job).group;
  if (known && (!known->skippable || !measured(*known))) return;
  events_.at(events_.now(), [this, job] { consider_jump(job); }, Phase::settle);
}

void FastForward::consider_jump(std::int64_t job) {
  if (!members_.contains(job) || is_idle(job)) return;
  const std::shared_ptr<Group> group = group_of(job);
  if (!group->skippable || group->jumping || !measured(*group) || is_disturbed(*group)) return;
  group->until > events_.now() ? pause(*group) : jump(group);
}

// As far as the group's services allow.
std::optional<Time> FastForward::longest_jump(const Group& group) const {
  Time longest = Time::never();
  for (const std::int64_t id : group.services) {
    const auto sampled = sampled_.find(id);
    const auto allowed = sampled == sampled_.end() ? std::nullopt : sampled->second.service->lets_rivals_jump();
    if (!allowed) return std::nullopt;
    longest = std::min(longest, Time::nearest(*allowed));
  }
  return longest;
}

void FastForward::jump(const std::shared_ptr<Group>& group) {
  const Time now = events_.now();
  const std::optional<Time> longest = longest_jump(*group);
  if (!longest) return;
  std::vector<JobPace> paces;
  paces.reserve(group->jobs.size());
  for (const std::int64_t job : group->jobs) paces.push_back(members_.at(job).stepper->pace());
  Time until = std::ranges::min(paces, {}, &JobPace::skippable_until).skippable_until;
  if (until <= now) return;
  note_slowdown(*group);
  if (has_one_pace(traits_of(*group))) {
    if (until == paces.front().expected_end) until = Time::never();  // the job ends by itself, whatever its breaks
  } else {
    group->history.calm = calm(*group);
    if (!group->history.settled && slowed(*group)) {
      // This window saw the jobs lock into step, so the pace to jump at is taken from the next.
      group->history.settled = true;
      for (const std::int64_t job : group->jobs) members_.at(job).stepper->begin_window(true);
      return;
    }
    const auto length = jump_length(group->history, paces, now, RandomStream(now.ns(), "jump").uniform());
    if (!length) return;
    until = landing_time(paces, now + std::min(*length, *longest), [&](Time time) {
      Time in_flight;
      for (const std::int64_t job : group->jobs) in_flight += members_.at(job).stepper->transfers_in_flight_at(time);
      return in_flight;
    });
    if (until <= now) return;
  }
  group->until = until;
  group->landing = events_.at(until, [this, group] { land(group, true); });
  pause(*group);
}

void FastForward::pause(Group& group) {
  for (const std::int64_t job : group.jobs) members_.at(job).stepper->pause();
  group.jumping = true;
  for (const std::int64_t service : group.services) try_rest(service);
}

void FastForward::land(const std::shared_ptr<Group>& group, bool as_planned) {
  events_.cancel(group->landing);
  group->until = {};
  if (std::exchange(group->jumping, false)) tell(group->services, &SampledSender::rivals_landed);
  for (const std::int64_t job : group->jobs) {
    // Resuming may end the job.
    if (members_.contains(job)) members_.at(job).stepper->resume();
    if (members_.contains(job)) members_.at(job).stepper->begin_window(as_planned);
  }
}

}  // namespace clustersim
