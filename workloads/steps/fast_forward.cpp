#include "workloads/steps/fast_forward.h"

#include <algorithm>
#include <utility>

#include "sim/random.h"
#include "workloads/steps/stepper.h"

namespace clustersim {
namespace {

constexpr std::int64_t steps_per_window = 3;
constexpr std::int64_t steps_to_average_jitter = 48;
// A few jobs that slow each other can lock into step, which takes many steps. In a crowd that averages out.
constexpr std::int64_t group_steps_to_lock = 192;
constexpr std::int64_t group_steps_to_lock_again = 24;
constexpr double noticeable_slowdown = 1.02;
constexpr double locked_drift = 0.05;  // in steps, by the time that the first job ends
constexpr double fewest_windows = 12;  // twice as many once the jobs have slowed each other
constexpr double most_windows = 160;
constexpr double windows_per_spread = 800;  // 8 for each 1% between a job's slowest and fastest window
constexpr double growth = 3;
constexpr std::size_t landings_tried = 8;

}  // namespace

FastForward::FastForward(EventQueue& events, Traffic& traffic, bool enabled) : events_(events), enabled_(enabled) {
  traffic.on_change([this](const Sender& sender) { rivals_changed(sender); });
}

void FastForward::add(Stepper& stepper) {
  if (enabled_) members_[stepper.sender().job()] = {&stepper};
}

void FastForward::remove(Stepper& stepper) {
  const auto member = members_.find(stepper.sender().job());
  if (member == members_.end()) return;
  const std::shared_ptr<Group> group = member->second.group;
  members_.erase(member);
  if (!group) return;
  for (const std::int64_t job : group->jobs) disband(job);
  events_.cancel(group->landing);
}

void FastForward::forget(const Stepper& stepper) {
  forget(stepper.sender());
  const auto member = members_.find(stepper.sender().job());
  if (member != members_.end() && member->second.stepper == &stepper) members_.erase(member);
}

// A job that takes a break alone keeps its window, and so skips on after it without simulating a step.
void FastForward::set_idle(const Sender& sender, bool idle) {
  const std::int64_t id = sender.job();
  if (idle ? !idle_.insert(id).second : idle_.erase(id) == 0) return;
  if (!idle && members_.contains(id)) ++members_.at(id).stretches;
  disband(id);
  if (all_idle(sender.rivals())) return;
  measure_anew(id);
  for (const std::int64_t rival : std::vector(sender.rivals())) {
    if (!is_idle(rival)) measure_anew(rival);
  }
}

bool FastForward::all_idle(const std::vector<std::int64_t>& senders) const {
  return std::ranges::all_of(senders, [this](std::int64_t id) { return is_idle(id); });
}

void FastForward::rivals_changed(const Sender& sender) {
  const auto member = members_.find(sender.job());
  if (member == members_.end()) return;
  const bool was_alone = all_idle(std::exchange(member->second.rivals, sender.rivals()));
  const bool same_links = std::exchange(member->second.link_changes, sender.link_changes()) == sender.link_changes();
  if (!was_alone || !all_idle(sender.rivals()) || !same_links) measure_anew(sender.job());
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
}

// All the jobs that this one contends with, directly or through others.
std::shared_ptr<FastForward::Group> FastForward::group_of(std::int64_t job) {
  if (members_.at(job).group) return members_.at(job).group;
  auto group = std::make_shared<Group>(Group{.jobs = {job}, .formed = events_.now()});
  members_.at(job).group = group;
  for (std::size_t next = 0; next < group->jobs.size(); ++next) {
    for (const std::int64_t rival : members_.at(group->jobs[next]).rivals) {
      if (is_idle(rival)) continue;
      const auto member = members_.find(rival);
      if (member == members_.end()) {
        group->skippable = false;
      } else if (std::exchange(member->second.group, group) != group) {
        group->jobs.push_back(rival);
      }
    }
  }
  return group;
}

// Sampling jitter anew after each of a thousand breaks would cost much and add little, so one long window serves.
bool FastForward::keeps_one_pace(const Group& group) const {
  const Member& first = members_.at(group.jobs.front());
  return group.jobs.size() == 1 && (!first.stepper->has_jitter() || first.stretches > 1);
}

bool FastForward::hindered(const Group& group) const {
  return group.jobs.size() > 1 && std::ranges::any_of(group.jobs, [&](auto job) {
           const Stepper& stepper = *members_.at(job).stepper;
           return stepper.step_time().seconds() > stepper.step_time_alone() * noticeable_slowdown;
         });
}

bool FastForward::measured(const Group& group) const {
  const auto all_made = [&](std::int64_t steps) {
    return std::ranges::all_of(group.jobs, [&](auto job) { return members_.at(job).stepper->window_steps() >= steps; });
  };
  if (keeps_one_pace(group)) {
    return all_made(members_.at(group.jobs.front()).stepper->has_jitter() ? steps_to_average_jitter : 1);
  }
  const std::int64_t to_lock = group.settled ? group_steps_to_lock_again : group_steps_to_lock;
  // Once settled, a window's length must not depend on what it sees, or calm phases would be oversampled.
  return all_made(steps_per_window) &&
         (all_made(to_lock / std::ssize(group.jobs)) || !(group.settled || hindered(group)));
}

// Groups are formed only once an instant's changes of rivals have been announced.
void FastForward::stepped(Stepper& stepper) {
  const std::int64_t job = stepper.sender().job();
  if (!enabled_) return;
  const std::shared_ptr<Group>& known = members_.at(job).group;
  if (known && (!known->skippable || !measured(*known))) return;
  const auto consider = [this, job] {
    if (!members_.contains(job) || is_idle(job)) return;
    const std::shared_ptr<Group> group = group_of(job);
    if (group->skippable && !group->jumping && measured(*group)) jump(group);
  };
  events_.at(events_.now(), consider, Phase::settle);
}

Time FastForward::longest_jump(Group& group, Time first_end) const {
  group.paces.resize(group.jobs.size(), {Time::never(), Time{}});
  double spread = 0;
  Time least = Time::never();
  Time greatest;
  for (std::size_t i = 0; i < group.jobs.size(); ++i) {
    auto& [fastest, slowest] = group.paces[i];
    const Time pace = members_.at(group.jobs[i]).stepper->step_time();
    fastest = std::min(fastest, pace);
    slowest = std::max(slowest, pace);
    spread = std::max(spread, slowest.seconds() / fastest.seconds() - 1);
    least = std::min(least, pace);
    greatest = std::max(greatest, pace);
  }
  // Jobs that are locked stay so, and a landing could only knock them into another lock.
  const Time left = first_end - events_.now();
  const double drift = (greatest.seconds() / least.seconds() - 1) * (left.seconds() / least.seconds());
  if (group.settled && drift < locked_drift) return left;
  const double windows =
      std::clamp(spread * windows_per_spread, fewest_windows * (group.settled ? 2 : 1), most_windows);
  // Young groups take short jumps, since the next change may be near.
  const Seconds most =
      std::min((events_.now() - group.formed).seconds() * growth, (first_end - group.formed).seconds() / windows);
  // Equal jumps could keep time with the jobs' beat, and see the same phase every time.
  return Time::nearest(most * (0.5 + RandomStream(events_.now().ns(), "jump").uniform() / 2));
}

// A transfer that is entered half-way has only an estimate of its bytes left, which would pull the jobs into step.
Time FastForward::calm_moment_before(const Group& group, Time time) const {
  std::pair best{Time::never(), time};
  for (std::size_t i = 0; i < std::min(group.jobs.size(), landings_tried); ++i) {
    const Time moment = members_.at(group.jobs[i]).stepper->step_start_before(time);
    Time in_flight;
    for (const std::int64_t job : group.jobs) in_flight += members_.at(job).stepper->transfers_in_flight_at(moment);
    best = std::min(best, {in_flight, moment});
  }
  return best.second;
}

void FastForward::jump(const std::shared_ptr<Group>& group) {
  const Time now = events_.now();
  Time until = Time::never();
  Time first_end = Time::never();
  Time longest_step;
  for (const std::int64_t job : group->jobs) {
    const Stepper& stepper = *members_.at(job).stepper;
    until = std::min(until, stepper.skippable_until());
    first_end = std::min(first_end, stepper.expected_end());
    longest_step = std::max(longest_step, stepper.step_time());
  }
  if (until <= now) return;
  if (!keeps_one_pace(*group)) {
    if (!group->settled && hindered(*group)) {
      // The pace to jump at is measured once they have settled.
      group->settled = true;
      for (const std::int64_t job : group->jobs) members_.at(job).stepper->begin_window(true);
      return;
    }
    // The first job to end does so in a simulated step, so that the others feel it go.
    const Time length = std::min(longest_jump(*group, first_end), until - now - longest_step);
    if (length < longest_step * steps_per_window) return;
    until = calm_moment_before(*group, now + length);
  }
  for (const std::int64_t job : group->jobs) members_.at(job).stepper->pause();
  group->jumping = true;
  group->landing = events_.at(until, [this, group] { land(group, true); });
}

void FastForward::land(const std::shared_ptr<Group>& group, bool as_planned) {
  events_.cancel(group->landing);
  group->jumping = false;
  for (const std::int64_t job : group->jobs) {
    // Resuming may end the job.
    if (members_.contains(job)) members_.at(job).stepper->resume();
    if (members_.contains(job) && !is_idle(job)) members_.at(job).stepper->begin_window(as_planned);
  }
}

}  // namespace clustersim
