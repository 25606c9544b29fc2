#include "workloads/operations/scheduling/scheduler.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include "workloads/job/policy_error.h"
#include "workloads/job/world.h"
#include "workloads/operations/scheduling/slower_gpus.h"
#include "workloads/operations/scheduling/split_groups.h"

namespace clustersim {
namespace {

GpuType type_of(const GpuKind& kind) { return {kind.group, kind.gpu->name, kind.share}; }

// Of the GPUs that a job may get. Planned at this pace, it never outlasts its plan.
double slowest_pace(const Allocator& allocator, const Footprint& footprint) {
  const auto& groups = allocator.cluster().spec().nodes;
  double pace = std::numeric_limits<double>::infinity();
  for (const std::vector<PlacementOption>& options : footprint.pools) {
    for (const PlacementOption& option : options) {
      for (const int kind : option.kinds) pace = std::min(pace, groups[allocator.kinds()[kind].group].value.pace());
    }
  }
  return pace;
}

// For how long it would run undisturbed.
std::optional<Seconds> demand_of(const Job& job, const Outcome& outcome, std::optional<Seconds> whole) {
  if (outcome.status == JobStatus::completed || outcome.status == JobStatus::timed_out) return outcome.worked();
  if (outcome.progress > 0) whole = outcome.worked() / outcome.progress;
  return whole && job.time_limit ? std::min(whole, job.time_limit) : whole;
}

}  // namespace

Scheduler::Scheduler(World& world, const SchedulerSpec& spec, Recovery recovery, Overflow& overflow)
    : world_(world),
      spec_(spec),
      recovery_(std::move(recovery)),
      overflow_(overflow),
      dispatcher_(world.cluster, world.traffic, spec, recovery_.spares, listener()),
      admission_(world.cluster, world.settings, dispatcher_.allocator()),
      report_(Time::nearest(world.settings.warm_up)),
      waits_(world.trace, spec.backfill_depth) {}

Dispatcher::Listener Scheduler::listener() {
  return {[this](std::int64_t id, const Assignment& assignment) { start(jobs_.at(id), assignment.gpus); },
          [this](std::int64_t id, std::optional<Seconds> overhead) { preempt(jobs_.at(id), overhead); },
          [this](std::int64_t id) { return jobs_.at(id).attempt->finished(); },
          [this](const JobRecord& record, int group) {
            return admission_.within_group(*record.job, *record.footprint, group);
          },
          [this](Time time) { wake_at(time); }};
}

void Scheduler::submit(Submission submission) { enter(std::move(submission)); }

void Scheduler::submit_together(std::vector<Submission> components) {
  std::vector<const Footprint*> footprints;
  footprints.reserve(components.size());
  for (const Submission& one : components) footprints.push_back(admission_.admit(one.job, false).footprint);
  const Footprint& whole = admission_.admit_together(footprints);
  // If they are over the quota together, none is to be entered.
  JobRecord trial{.footprint = &whole, .job = &components.front().job, .random = components.front().random};
  dispatcher_.queue().register_job(trial, {}, 0, 0);

  std::vector<JobRecord::Component> own;
  for (Submission& one : components) {
    JobRecord& record = enter(std::move(one)).record;
    own.push_back({&record, std::exchange(record.footprint, &whole), record.length, std::exchange(record.fraction, 1)});
    record.follows = own.size() > 1;
  }
  JobRecord& first = *own.front().record;
  first.length = std::ranges::max(own, {}, &JobRecord::Component::length).length;
  first.components = std::move(own);
  dispatcher_.queue().register_job(first, first.key.submit, first.key.origin, first.key.id);
}

Scheduler::Entry& Scheduler::enter(Submission&& submission) {
  const Eligibility eligibility = admission_.admit(submission.job, false);
  if (eligibility.shortfall) world_.warn(submission.job, *eligibility.shortfall, Severity::serious);
  const std::int64_t id = submitted_;
  JobRecord record{.footprint = eligibility.footprint,
                   .fraction = eligibility.fraction,
                   .job = &submission.job,
                   .preemptible = eligibility.preemptible,
                   .random = submission.random.branch("placement"),
                   .key = {.id = id}};
  std::optional<Seconds> run_time;
  if (record.footprint != nullptr) {
    const Job& job = submission.job;
    run_time = job.workload->run_time(slowest_pace(dispatcher_.allocator(), *record.footprint));
    const std::optional<Seconds> length = job.time_limit ? job.time_limit : run_time;
    record.length = length ? Time().plus_or_never(*length) : Time::never();
    dispatcher_.queue().register_job(record, submission.at, submission.parent < 0 ? id : submission.parent, id);
    if (!length && spec_.policy.value.uses_lengths) {
      world_.warn(
          job, fmt::format("it has no 'time_limit', so '{}' takes it to be longer than any other", spec_.policy.name));
    }
  }
  ++submitted_;
  Entry& entry = jobs_.try_emplace(id, std::move(submission), std::move(record)).first->second;
  entry.record.job = &entry.job;
  entry.record.outcome = &entry.outcome;
  entry.run_time = run_time;
  entry.outcome.fits = !eligibility.shortfall;
  if (eligibility.footprint != nullptr) {
    entry.outcome.gpus = eligibility.footprint->gpus;
    entry.outcome.whole_gpus = entry.record.whole_gpus();
  }
  world_.events.at(entry.at, [this, &entry] { arrive(entry); });
  return entry;
}

std::optional<Time> Scheduler::repair_of(GpuId gpu) const {
  const Allocator& allocator = dispatcher_.allocator();
  return when(allocator.is_down(gpu), allocator.down_until(gpu));
}

void Scheduler::give_up(std::int64_t job) {
  jobs_.at(job).attempt->at(world_.events.now(), [this, job] { end(job, JobStatus::failed); });
}

void Scheduler::arrive(Entry& entry) {
  entry.outcome.submit = entry.at;
  entry.record.footprint == nullptr ? start(entry, {}) : enqueue(entry);
  const bool waits_alone = entry.record.waiting && entry.record.components.empty();
  if (waits_alone && overflow_.would_take(entry.job, entry.record.whole_gpus())) offer_elsewhere(entry);
}

void Scheduler::offer_elsewhere(Entry& entry) {
  const std::int64_t id = entry.record.key.id;
  const GpuKind& kind = dispatcher_.allocator().kinds()[entry.record.footprint->pools.front().front().kinds.front()];
  const auto leave_queue = [this, &entry, &kind] {
    entry.outcome.gpu_types.add(type_of(kind));
    count_time();
    dispatcher_.withdraw(entry.record);
    waits_.end(entry.record, world_.events.now());
    plan_pass();
  };
  const NodeGroup& group = world_.cluster.spec().nodes[kind.group].value;
  overflow_.offer(
      id, {&entry.job, &entry.outcome, &group, entry.path, entry.parent < 0 ? 0U : entry.random.branch("cloud")(),
           leave_queue, [this, id](JobStatus status) { end(id, status); }});
}

void Scheduler::enqueue(Entry& entry) {
  count_time();
  entry.outcome.status = JobStatus::waiting;
  if (!entry.record.follows) dispatcher_.queue().add(entry.record);
  waits_.begin(entry.record, world_.events.now());
  plan_pass();
}

void Scheduler::plan_pass() {
  const bool needed = dispatcher_.queue().jobs() > 0 || !degraded_.empty() || wake_ups_.contains(world_.events.now());
  if (needed && !planned_pass_)
    planned_pass_ = world_.events.at(world_.events.now(), [this] { pass(); }, Phase::decide);
}

void Scheduler::pass() {
  count_time();
  planned_pass_.reset();
  move_broken_blocks();
  dispatcher_.dispatch(world_.events.now());
  // A policy sees at once what it has stopped, and has the last word. Calling it again could go on for ever.
  if (std::exchange(policy_stopped_a_job_, false))
    world_.events.cancel(std::exchange(planned_pass_, {}).value_or(EventId{}));
  waits_.judge(world_.events.now(),
               [this](const Footprint& footprint, double share) { return dispatcher_.why_waiting(footprint, share); });
}

void Scheduler::wake_at(Time time) {
  if (!wake_ups_.insert(time).second) return;
  world_.events.at(time, [this, time] {
    if (time - hasty_since_ > Time::from_ns(1000)) std::tie(hasty_since_, hasty_wake_ups_) = std::pair(time, 0);
    if (++hasty_wake_ups_ > 500) {
      throw PolicyError("scheduling", spec_.policy.name,
                        fmt::format("keeps asking to be called at once, at {}", human(time.seconds())));
    }
    plan_pass();
    wake_ups_.erase(time);
  });
}

void Scheduler::check_for_stall() {
  const bool more_may_come = world_.settings.until && world_.events.next_time() != Time::never();
  if (is_stalled() && (!more_may_come || !dispatcher_.has_started_any())) {
    dispatcher_.blame_policy_for_stall(world_.events.now());
  }
}

void Scheduler::preempt(Entry& entry, std::optional<Seconds> suspended_with) {
  constexpr int most_in_a_row = 100'000;
  policy_stopped_a_job_ = dispatcher_.is_in_policy();
  const double progress = entry.outcome.progress;
  const bool keeps_work = suspended_with && entry.job.workload->request().resumable;
  entry.overhead = suspended_with.value_or(entry.overhead);
  if (!interrupt(entry, GpuTime::lost_to_preemption, keeps_work)) return;
  entry.preemptions_in_a_row = entry.outcome.progress > progress ? 0 : entry.preemptions_in_a_row + 1;
  if (dispatcher_.is_in_policy() && entry.preemptions_in_a_row > most_in_a_row) {
    throw PolicyError("scheduling", spec_.policy.name,
                      fmt::format("has stopped job '{}' {} times in a row before it kept any work, so it would never "
                                  "end. Let it run for longer, or give it a 'checkpoint'",
                                  entry.job.name, whole(most_in_a_row)));
  }
}

// One move frees GPUs, which may make room for another.
void Scheduler::move_broken_blocks() {
  for (bool moved = true; std::exchange(moved, false);) {
    for (auto job = degraded_.begin(); job != degraded_.end();) {
      Entry& entry = jobs_.at(job->first);
      const std::vector<RankBlock> blocks = entry.attempt->broken_blocks();
      for (const RankBlock& block : blocks) moved = move(entry, block) || moved;
      job = blocks.empty() ? degraded_.erase(job) : std::next(job);
    }
  }
}

bool Scheduler::move(Entry& entry, const RankBlock& block) {
  const Allocator& allocator = dispatcher_.allocator();
  const std::span<const GpuId> own = entry.attempt->gpus().subspan(block.first, block.count);
  const Time restarted = world_.events.now().plus_or_never(recovery_.restart);
  const auto is_back_by_then = [&](GpuId gpu) { return allocator.down_until(gpu) <= restarted; };
  if (allocator.is_full() || std::ranges::all_of(own, is_back_by_then)) return false;
  const auto [known, is_new] = degraded_[entry.record.key.id].try_emplace(block.first);
  if (is_new) known->second = admission_.replacement(entry.job, block, own.front());
  const std::vector<GpuId> gpus = dispatcher_.replace(entry.record, block, known->second);
  if (gpus.empty()) return false;
  run_under(entry.path, [&] { entry.attempt->move(block, gpus, recovery_.restart); });
  return true;
}

void Scheduler::start(Entry& entry, std::vector<GpuId> gpus) {
  EventQueue& events = world_.events;
  Outcome& outcome = entry.outcome;
  const std::int64_t id = entry.record.key.id;
  overflow_.release(id);
  waits_.end(entry.record, events.now());
  if (!entry.interruptions.empty()) entry.interruptions.back().until = events.now();
  outcome.status = JobStatus::running;
  outcome.start = std::min(outcome.start, events.now());
  outcome.mtbf = recovery_.mtbf(gpus);
  const bool could_move = std::ssize(gpus) + world_.cluster.nodes().front().gpus <= world_.cluster.gpu_count();
  outcome.after_a_failure = {recovery_.restart, could_move ? Seconds{} : recovery_.repair};
  entry.attempt = std::make_unique<Attempt>(world_, *this, entry.job, entry.outcome, entry.saved, id, std::move(gpus),
                                            entry.record.fraction, entry.random);
  entry.record.footprint == nullptr ? void(without_gpus_.insert(id)) : note_placement(entry);
  if (entry.after_failure || entry.overhead > Seconds{}) {
    if (!entry.after_failure) entry.attempt->set_delay_cause(GpuTime::lost_to_preemption);
    const Seconds delay = entry.after_failure ? recovery_.restart : entry.overhead;
    entry.attempt->at(events.now().plus_or_never(delay), [this, &entry] { begin_work(entry); });
  } else {
    begin_work(entry);
  }
  // In the `decide` phase, so that a job that needs exactly its limit completes.
  if (entry.job.time_limit) {
    entry.attempt->at(
        events.now().plus_or_never(*entry.job.time_limit),
        [this, &entry] {
          end(entry.record.key.id, entry.attempt->finished() ? JobStatus::completed : JobStatus::timed_out);
        },
        Phase::decide);
  }
}

void Scheduler::note_placement(Entry& entry) {
  const Allocator& allocator = dispatcher_.allocator();
  const std::span<const GpuId> gpus = entry.attempt->gpus();
  const GpuKind* last = nullptr;
  double whole_gpus = 0;
  for (const GpuId gpu : gpus) {
    const GpuKind& kind = allocator.kind_of(gpu);
    if (std::exchange(last, &kind) != &kind) entry.outcome.gpu_types.add(type_of(kind));
    whole_gpus += kind.share;
  }
  entry.outcome.whole_gpus = whole_gpus * entry.record.fraction;
  for (std::string& warning : split_group_warnings(world_.cluster, *entry.record.footprint, gpus)) {
    world_.warn(entry.job, std::move(warning));
  }
  if (allocator.kinds().size() == 1 || entry.job.workload->kind().ignores_hardware) return;
  // Once the other jobs of this instant have taken their GPUs.
  const auto look_around = [this, &entry, &allocator] {
    for (std::string& warning :
         slower_gpu_warnings(world_.cluster, allocator, entry.job, *entry.record.footprint, entry.attempt->gpus())) {
      world_.warn(entry.job, std::move(warning));
    }
  };
  entry.attempt->at(world_.events.now(), look_around, Phase::settle);
}

void Scheduler::begin_work(Entry& entry) {
  entry.after_failure = false;
  entry.overhead = {};
  const std::int64_t id = entry.record.key.id;
  // With its checkpoint gone, none of a job's failures has been followed by one that counts.
  if (lost_checkpoint(entry) && entry.outcome.failures >= recovery_.give_up_after) {
    world_.warn(entry.job,
                fmt::format("it was given up after {} failures that left it no checkpoint.", entry.outcome.failures),
                Severity::serious);
    give_up(id);
    return;
  }
  run_under(entry.path, [&] { entry.attempt->begin_work([this, id] { end(id, JobStatus::completed); }); });
}

bool Scheduler::lost_checkpoint(Entry& entry) {
  if (!entry.saved.has_part_missing(world_.cluster, dispatcher_.allocator())) return false;
  entry.saved.lose(world_.usage, entry.outcome);
  for (Interruption& earlier : entry.interruptions) earlier.lost = earlier.held;
  world_.warn(entry.job,
              "it started again from the beginning, because a node that kept part of its checkpoint had "
              "failed. Checkpoints survive that on a shared file system: 'cluster.storage', and 'to: shared'.");
  return true;
}

void Scheduler::end_attempt(Entry& entry, std::optional<GpuTime> loss) {
  count_time();
  const std::unique_ptr<Attempt> attempt = std::move(entry.attempt);
  attempt->end(loss);
  degraded_.erase(entry.record.key.id);
  if (attempt->took_checkpoint()) entry.failures_in_a_row = 0;
  without_gpus_.erase(entry.record.key.id);
  if (entry.record.footprint == nullptr) return;
  dispatcher_.release(entry.record, world_.events.now());
  plan_pass();
}

// Returns false for a job that had just done its work.
bool Scheduler::interrupt(Entry& entry, GpuTime cause, bool keeps_work) {
  JobRecord& record = entry.record;
  if (entry.attempt->finished()) {
    end(record.key.id, JobStatus::completed);
    return false;
  }
  const Time held_before = entry.outcome.held;
  const Seconds lost_before = entry.outcome.lost;
  end_attempt(entry, when(!keeps_work, cause));
  const bool failed = cause == GpuTime::lost_to_failure;
  ++(failed ? entry.outcome.failures : entry.outcome.preemptions);
  report_.count_interruption(world_.events.now(), failed);
  entry.interruptions.push_back({.at = world_.events.now(),
                                 .by_failure = failed,
                                 .held = (entry.outcome.held - held_before).seconds(),
                                 .lost = entry.outcome.lost - lost_before});
  if (failed && ++entry.failures_in_a_row >= recovery_.give_up_after) {
    world_.warn(entry.job,
                fmt::format("it was given up after {} failures with no checkpoint between them. Give it a "
                            "'checkpoint', or raise 'failures.give_up_after'.",
                            entry.failures_in_a_row),
                Severity::serious);
    end(record.key.id, JobStatus::failed);
    return true;
  }
  entry.after_failure = entry.after_failure || failed;
  if (failed && recovery_.spares > 0) record.footprint = admission_.admit(entry.job, true).footprint;
  if (const std::optional<Seconds> whole = entry.run_time; whole && !entry.job.time_limit) {
    record.length = Time().plus_or_never(*whole * (1 - entry.outcome.progress) +
                                         (entry.after_failure ? recovery_.restart : entry.overhead));
  }
  enqueue(entry);
  return true;
}

void Scheduler::end(std::int64_t id, JobStatus status) {
  auto ended = jobs_.extract(id);
  Entry& entry = ended.mapped();
  Outcome& outcome = entry.outcome;
  const Time now = world_.events.now();
  if (entry.attempt) end_attempt(entry, std::nullopt);
  entry.saved.keep(world_.usage);
  if (entry.record.waiting) dispatcher_.withdraw(entry.record);
  waits_.end(entry.record, now, status < JobStatus::completed);
  overflow_.release(id);
  const auto origin = static_cast<std::size_t>(entry.parent < 0 ? id : entry.parent);
  if (charges_.size() <= origin) charges_.resize(origin + 1);
  charges_[origin] += outcome.charges;
  outcome.status = status;
  outcome.response = now.seconds() - (outcome.submit == Time::never() ? Seconds{} : outcome.submit.seconds());
  if (status >= JobStatus::completed) outcome.end = now;
  if (status == JobStatus::completed) outcome.progress = 1;
  if (outcome.start != Time::never()) outcome.elapsed = now - outcome.start;
  outcome.demand = demand_of(entry.job, outcome, entry.run_time);
  for (const auto& [at, until, by_failure, held, lost] : entry.interruptions) {
    world_.trace.interruption(id, by_failure ? "failure" : "preemption", at, std::min(until, outcome.end), lost);
  }
  world_.trace.job(id, entry.parent, entry.job, outcome);
  if (outcome.gpus > 0) report_.add(entry.job, outcome);
  entry.ended(outcome);
}

int Scheduler::fail(std::span<const GpuId> gpus, Time until) {
  count_time();
  bool any_held = false;
  for (const GpuId gpu : gpus) {
    dispatcher_.fail(gpu, world_.events.now(), until);
    any_held = any_held || dispatcher_.allocator().is_held(gpu);
  }
  if (gpus.empty()) return 0;
  plan_pass();
  for (const std::int64_t id : without_gpus_) jobs_.at(id).attempt->notice_failure();
  if (!any_held) return 0;
  int interrupted = 0;
  for (const std::int64_t id : dispatcher_.jobs_with_gpus_down()) {
    Entry& entry = jobs_.at(id);
    if (entry.attempt->goes_on_with(dispatcher_.allocator())) {
      degraded_.try_emplace(id);
      plan_pass();
    } else if (interrupt(entry, GpuTime::lost_to_failure)) {
      ++interrupted;
    }
  }
  return interrupted;
}

void Scheduler::repair(std::span<const GpuId> gpus) {
  if (gpus.empty()) return;
  count_time();
  const bool any_held = std::ranges::any_of(gpus, [&](GpuId gpu) { return dispatcher_.allocator().is_held(gpu); });
  const std::vector<std::int64_t> survivors =
      any_held ? dispatcher_.jobs_with_gpus_down() : std::vector<std::int64_t>{};
  for (const GpuId gpu : gpus) dispatcher_.repair(gpu);
  for (const std::int64_t id : survivors) jobs_.at(id).attempt->goes_on_with(dispatcher_.allocator());
  plan_pass();
}

// Enters the time since the queue or the free GPUs last changed. Call it before they change again.
void Scheduler::count_time() {
  const Time now = world_.events.now();
  const Time since = std::exchange(counted_until_, now);
  if (since == now) return;
  const double seconds = (now - since).seconds().value;
  const Queue& queue = dispatcher_.queue();
  const Allocator::Unallocated unallocated = dispatcher_.allocator().unallocated();
  Usage& usage = world_.usage;
  usage.of(queue.jobs() > 0 ? GpuTime::idle_with_jobs_waiting : GpuTime::idle)
      .add(unallocated.idle * seconds, since, now);
  usage.of(GpuTime::spare).add(unallocated.spare * seconds, since, now);
  usage.of(GpuTime::down).add(unallocated.down * seconds, since, now);
  usage.stranded.add(unallocated.stranded * seconds, since, now);
  usage.queued_jobs.add(static_cast<double>(queue.jobs()) * seconds, since, now);
  usage.queued_gpus.add(static_cast<double>(queue.gpus()) * seconds, since, now);
  report_.count_length(now, queue.jobs());
}

std::vector<std::int64_t> Scheduler::ids() const {
  std::vector<std::int64_t> ids;
  ids.reserve(jobs_.size());
  for (const auto& [id, entry] : jobs_) ids.push_back(id);
  std::ranges::sort(ids);
  return ids;
}

const KeyPath& Scheduler::path_of_first() const { return jobs_.at(ids().front()).path; }

double Scheduler::progress(std::int64_t job) const {
  const auto entry = jobs_.find(job);
  if (entry == jobs_.end()) return 1;
  return entry->second.attempt ? entry->second.attempt->progress() : entry->second.outcome.progress;
}

// From the last, so that a stream hears of its jobs before it ends itself.
void Scheduler::stop() {
  count_time();
  for (const std::string& user : dispatcher_.queue().absent_users()) {
    world_.warn(fmt::format("'scheduler' gives a quota or a share to '{}', but no job has that 'user'", user));
  }
  if (const std::int64_t waiting = dispatcher_.queue().jobs(); waiting > 0 && world_.settings.until) {
    world_.warn(fmt::format("the run ends with {} still waiting, counted with the wait so far. The real waits are "
                            "longer: raise or remove "
                            "'simulation.until'",
                            counted(waiting, "job")),
                Severity::serious);
  }
  for (std::vector<std::int64_t> left = ids(); !left.empty(); left.pop_back()) {
    end(left.back(), jobs_.at(left.back()).outcome.status);
  }
}

}  // namespace clustersim
