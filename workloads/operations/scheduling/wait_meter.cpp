#include "workloads/operations/scheduling/wait_meter.h"

#include <set>

namespace clustersim {

WaitMeter::WaitMeter(Trace& trace, int backfill_depth)
    : table_(trace.table(
          {"waits",
           "One stay of a job in the queue, divided among its reasons",
           {job_column(), id_column("attempt", "The attempt that it waited for, from 0"),
            seconds_column("start_s", "It joined the queue"), seconds_column("end_s", "It left; NaN if it never did"),
            seconds_column("no_free_gpus_s", "Too few GPUs that suit it were free"),
            seconds_column("fragmentation_s", "Enough were free, but not in a shape that it can use"),
            seconds_column("quota_s", "It would have taken its user over the quota"),
            seconds_column("reservation_s", "It fitted, but GPUs were held in reserve"),
            seconds_column("priority_s", "It fitted, but the policy put other jobs first")}})),
      backfill_depth_(backfill_depth) {}

void WaitMeter::begin(const JobRecord& record, Time now) {
  if (!table_) return;
  const Key key{record.footprint->number, record.fraction, record.user->quota ? record.user : nullptr};
  const auto clocks = clocks_.try_emplace(key, Clocks{record.footprint, now}).first;
  clocks->second.advance(now);
  ++clocks->second.jobs;
  waits_.emplace(record.key.id, Wait{clocks, now, clocks->second.totals});
}

void WaitMeter::end(const JobRecord& record, Time now, bool cut_short) {
  if (waits_.empty()) return;
  auto ended = waits_.extract(record.key.id);
  if (!ended) return;
  Wait& wait = ended.mapped();
  wait.unlist(now);
  Clocks& clocks = wait.clocks->second;
  clocks.advance(now);
  const auto part = [&](std::size_t reason) { return time_cell(clocks.totals[reason] - wait.before[reason]); };
  if (now > wait.start) {
    table_.add({record.key.id, record.outcome->failures + record.outcome->preemptions, time_cell(wait.start),
                time_cell(cut_short ? Time::never() : now), part(0), part(1), part(2), part(3), part(4)});
  }
  if (--clocks.jobs == 0) clocks_.erase(wait.clocks);
}

void WaitMeter::Wait::unlist(Time now) {
  const Time listed = now - std::exchange(listed_since, {}).value_or(now);
  before[static_cast<std::size_t>(WaitReason::quota)] += listed;
  before[static_cast<std::size_t>(listed_for)] += Time() - listed;
}

void WaitMeter::list_within_quota(const QueueUser& user, Time now) {
  for (const JobRecord* record : user.within_quota(backfill_depth_)) {
    Wait& wait = waits_.at(record->key.id);
    const std::optional<WaitReason> reason = wait.clocks->second.if_listed;
    if (!reason) continue;
    wait.listed_for = *reason;
    wait.listed_since = now;
    listed_.push_back(record->key.id);
  }
}

void WaitMeter::judge(Time now, const std::function<WaitReason(const Footprint&, double)>& why) {
  for (const std::int64_t job : std::exchange(listed_, {})) {
    if (const auto wait = waits_.find(job); wait != waits_.end()) wait->second.unlist(now);
  }
  std::set<const QueueUser*> with_jobs_that_fit;
  // Those that differ only in their user are neighbours, and need one answer.
  const Key* asked = nullptr;
  WaitReason answer{};
  for (auto& [key, clocks] : clocks_) {
    clocks.advance(now);
    clocks.if_listed.reset();
    if (key.user != nullptr && key.user->is_over_quota(key.user->held + clocks.footprint->gpus * key.fraction)) {
      clocks.reason = WaitReason::quota;
      continue;
    }
    if (asked == nullptr || asked->footprint != key.footprint || asked->fraction != key.fraction) {
      asked = &key;
      answer = why(*clocks.footprint, key.fraction);
    }
    clocks.reason = answer;
    if (key.user == nullptr || (answer != WaitReason::reservation && answer != WaitReason::priority)) continue;
    clocks.if_listed = std::exchange(clocks.reason, WaitReason::quota);
    with_jobs_that_fit.insert(key.user);
  }
  for (const QueueUser* user : with_jobs_that_fit) list_within_quota(*user, now);
}

}  // namespace clustersim
