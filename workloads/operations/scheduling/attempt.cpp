#include "workloads/operations/scheduling/attempt.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "workloads/job/world.h"

namespace clustersim {

Attempt::Attempt(World& world, Host& host, const Job& job, Outcome& outcome, SavedWork& saved, std::int64_t id,
                 std::vector<GpuId> gpus, double fraction, const RandomStream& random)
    : allocation_{world, host, job, id, std::move(gpus), random, {}, ledger_, outcome.kept},
      outcome_(outcome),
      saved_(saved),
      fraction_(fraction),
      start_(world.events.now()) {
  events_.reserve(4);
}

Attempt::~Attempt() {
  for (const EventId event : events_) allocation_.world.events.cancel(event);
}

void Attempt::at(Time time, EventQueue::Action action, Phase phase) {
  events_.push_back(allocation_.world.events.at(time, std::move(action), phase));
}

void Attempt::begin_work(EventQueue::Action completed) {
  completed_ = std::move(completed);
  allocation_.resume_from = ledger_.saved = outcome_.progress;
  allocation_.saved_by.assign(saved_.holders().begin(), saved_.holders().end());
  allocation_.restarts = outcome_.failures + outcome_.preemptions;
  allocation_.mtbf = outcome_.mtbf;
  allocation_.finish = [this] {
    finished_ = true;
    at(allocation_.world.events.now(), completed_);
  };
  work_start_ = allocation_.world.events.now();
  run_ = allocation_.job.workload->start(allocation_);
}

void Attempt::count_down_time() {
  const World& world = allocation_.world;
  const Time now = world.events.now();
  const double seconds = (now - std::exchange(down_counted_until_, now)).seconds().value;
  for (const GpuId gpu : down_) down_time_ += seconds * world.cluster.gpu_share(gpu);
}

bool Attempt::goes_on_with(const Allocator& allocator) {
  count_down_time();
  std::vector<GpuId> down;
  std::ranges::copy_if(allocation_.gpus, std::back_inserter(down), [&](GpuId gpu) { return allocator.is_down(gpu); });
  std::ranges::sort(down);
  std::vector<GpuId> failed;
  std::vector<GpuId> repaired;
  std::ranges::set_difference(down, down_, std::back_inserter(failed));
  std::ranges::set_difference(down_, down, std::back_inserter(repaired));
  if (!run_ || (!failed.empty() && !run_->survives(failed))) return false;
  if (!repaired.empty()) run_->regain(repaired);
  down_ = std::move(down);
  return true;
}

void Attempt::move(const RankBlock& block, std::span<const GpuId> gpus, Seconds restart) {
  count_down_time();
  run_->vacate(block);
  give_back(block.first, block.count);
  held_since_.resize(allocation_.gpus.size(), start_);
  for (int index = 0; index < block.count; ++index) {
    std::erase(down_, std::exchange(allocation_.gpus[block.first + index], gpus[index]));
    held_since_[block.first + index] = allocation_.world.events.now();
  }
  run_->restart(block, restart);
}

// Charges the job for the GPUs that these ranks have held until now. Returns how many whole GPUs they are.
double Attempt::give_back(int first_rank, int count) {
  World& world = allocation_.world;
  const int together = held_since_.empty() ? count : 1;
  double whole_gpus = 0;
  for (int rank = first_rank; rank < first_rank + count; rank += together) {
    const std::span<const GpuId> own = gpus().subspan(rank, together);
    const Time since = held_since_.empty() ? start_ : held_since_[rank];
    const Usage::Held held = world.usage.hold(own, fraction_, since, world.events.now());
    world.trace.placement(allocation_.id, own, rank, since, world.events.now());
    outcome_.charges += held.charges;
    computing_ += held.computing;
    whole_gpus += held.whole_gpus;
  }
  return whole_gpus;
}

void Attempt::end(std::optional<GpuTime> loss) {
  World& world = allocation_.world;
  const Time now = world.events.now();
  const std::vector<GpuId>& gpus = allocation_.gpus;
  if (run_) {
    outcome_.figures = run_->stop();
    outcome_.progress = loss ? ledger_.saved : run_->progress();
    run_.reset();
    saved_.note(ledger_, gpus);
  }
  if (gpus.empty()) return;
  count_down_time();
  work_start_ = std::min(work_start_, now);
  const Time kept_until = loss ? std::max(work_start_, ledger_.saved_as_of) : now;
  const double whole_gpus = give_back(0, static_cast<int>(gpus.size()));
  outcome_.charges.last_run = (now - work_start_).seconds();
  const auto lose = [&](GpuTime why, Time from, Time to) {
    world.usage.of(why).add((to - from).seconds().value * whole_gpus, from, to);
    outcome_.lost += (to - from).seconds();
  };
  lose(delay_cause_, start_, work_start_);
  if (loss) lose(*loss, kept_until, now);
  const Seconds useful = book_work(kept_until, whole_gpus);
  outcome_.useful += loss ? useful : ledger_.finished_steps.value_or(useful);
  outcome_.held += now - start_;
  if (ledger_.neighbour_delay)
    outcome_.neighbour_delay = outcome_.neighbour_delay.value_or(Seconds{}) + *ledger_.neighbour_delay;
}

// The work that is kept has the same make-up as all of the Run's. Returns its time, less restarts and other breaks.
Seconds Attempt::book_work(Time kept_until, double whole_gpus) {
  Usage& usage = allocation_.world.usage;
  const Time now = allocation_.world.events.now();
  const Seconds restarting = std::min(ledger_.restarting, (kept_until - work_start_).seconds());
  usage.of(GpuTime::lost_to_failure).add(restarting.value * whole_gpus, work_start_, kept_until);
  outcome_.lost += restarting;
  const Seconds kept = (kept_until - work_start_).seconds() - restarting;
  const Seconds all_breaks = ledger_.saving + ledger_.loading + ledger_.saving_cut_short;
  const Seconds breaks = std::min(kept, kept_until == now ? all_breaks : ledger_.saving + ledger_.loading);
  const Seconds useful = kept - breaks;
  const Seconds worked = (now - work_start_).seconds() - restarting - all_breaks;
  const double kept_share = worked > useful ? useful / worked : 1;
  saved_.book(usage, GpuTime::checkpoint, breaks.value * whole_gpus, work_start_, kept_until);
  // A time slice may compute for more than its share, so no part gets more than is left.
  double left = useful.value * whole_gpus;
  const auto book = [&](GpuTime part, double amount) {
    amount = std::min(left, amount * kept_share);
    saved_.book(usage, part, amount, work_start_, kept_until);
    left -= amount;
  };
  book(GpuTime::down, down_time_);
  book(GpuTime::computing, computing_);
  book(GpuTime::communicating, ledger_.communicating.value * whole_gpus);
  book(GpuTime::bubble, ledger_.bubble.value * whole_gpus);
  book(GpuTime::input_stall, ledger_.input_stall.value * whole_gpus);
  if (left > useful.value * whole_gpus * 1e-12) saved_.book(usage, GpuTime::held_idle, left, work_start_, kept_until);
  return useful;
}

}  // namespace clustersim
