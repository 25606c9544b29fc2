#include "workloads/operations/scheduling/wait_meter.h"

namespace clustersim {

WaitMeter::WaitMeter(Trace& trace)
    : table_(trace.table(
          {"waits",
           "One stay of a job in the queue, divided among its reasons",
           {job_column(), id_column("attempt", "The attempt that it waited for, from 0"),
            seconds_column("start_s", "It joined the queue"), seconds_column("end_s", "It left; NaN if it never did"),
            seconds_column("no_free_gpus_s", "Too few GPUs that suit it were free"),
            seconds_column("fragmentation_s", "Enough were free, but not in a shape that it can use"),
            seconds_column("quota_s", "It would have taken its user over the quota"),
            seconds_column("reservation_s", "It fitted, but GPUs were reserved for a job ahead"),
            seconds_column("priority_s", "It fitted, but the policy put other jobs first")}})) {}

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
  const auto ended = waits_.extract(record.key.id);
  if (!ended) return;
  const Wait& wait = ended.mapped();
  Clocks& clocks = wait.clocks->second;
  clocks.advance(now);
  const auto part = [&](std::size_t reason) { return time_cell(clocks.totals[reason] - wait.before[reason]); };
  if (now > wait.start) {
    table_.add({record.key.id, record.outcome->failures + record.outcome->preemptions, time_cell(wait.start),
                time_cell(cut_short ? Time::never() : now), part(0), part(1), part(2), part(3), part(4)});
  }
  if (--clocks.jobs == 0) clocks_.erase(wait.clocks);
}

void WaitMeter::judge(Time now, const std::function<WaitReason(const Footprint&, double)>& why) {
  // Those that differ only in their user are neighbours, and need one answer.
  const Key* asked = nullptr;
  WaitReason answer{};
  for (auto& [key, clocks] : clocks_) {
    clocks.advance(now);
    if (key.user != nullptr && key.user->is_over_quota(key.user->held + clocks.footprint->gpus * key.fraction)) {
      clocks.reason = WaitReason::quota;
      continue;
    }
    if (asked == nullptr || asked->footprint != key.footprint || asked->fraction != key.fraction) {
      asked = &key;
      answer = why(*clocks.footprint, key.fraction);
    }
    clocks.reason = answer;
  }
}

}  // namespace clustersim
