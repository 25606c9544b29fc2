#include "workloads/operations/scheduling/dispatcher.h"

#include <algorithm>

namespace clustersim {

Dispatcher::Dispatcher(const Cluster& cluster, Traffic& traffic, const SchedulerSpec& spec, int spares,
                       Listener listener)
    : spec_(spec),
      listener_(std::move(listener)),
      links_(cluster, traffic),
      allocator_(cluster, spares, &links_),
      plan_(allocator_),
      queue_(spec) {}

void Dispatcher::dispatch(Time now) {
  now_ = now;
  candidate_.record = nullptr;
  ++passes_;
  if (spec_.preemption) preempt_by_priority();
  queue_.sort(now);
  check_reservations();
  run_policy();
  queue_.close_gaps();
}

bool Dispatcher::has_room(const Footprint& footprint, double fraction) const {
  const auto any_gpu = [](GpuId /*gpu*/) { return true; };
  if (fraction < 1 && footprint.gpus == 1 && allocator_.find_shared(footprint, fraction, any_gpu) >= 0) return true;
  if (!allocator_.has_enough_for(footprint)) return false;
  std::vector<Piece> openings;
  allocator_.add_openings(footprint, {}, openings);
  return !allocator_.fit(footprint, openings, {}).empty();
}

WaitReason Dispatcher::why_waiting(const Footprint& footprint, double fraction) {
  if (!has_room(footprint, fraction)) {
    const bool has_gpus = allocator_.has_enough_for(footprint) && allocator_.has_suitable_gpus_for(footprint);
    return has_gpus ? WaitReason::fragmentation : WaitReason::no_free_gpus;
  }
  if (!reserved_.empty() || reserved_in_ == passes_) return WaitReason::reservation;
  const bool declined = footprint.number < refusals_.size() && refusals_[footprint.number].declined_in == passes_;
  return declined ? WaitReason::fragmentation : WaitReason::priority;
}

void Dispatcher::release(JobRecord& record, Time now) {
  running_.erase(record.among_running);
  allocator_.release(record.assignment);
  queue_.charge(record, -1, now);
  if (record.usual_footprint != nullptr) record.footprint = std::exchange(record.usual_footprint, nullptr);
  if (record.assignment.until != now) cancel_reservations();
  freed();
}

std::vector<GpuId> Dispatcher::replace(JobRecord& record, const RankBlock& block, const Footprint& footprint) {
  Assignment& all = record.assignment;
  const auto first = all.gpus.begin() + block.first;
  const Assignment old{{first, first + block.count}, all.fraction, all.until};
  allocator_.release(old);
  std::vector<Piece> openings = allocator_.openings();
  if (const std::optional<int> per_node = footprint.placement.gpus_per_node) {
    for (Piece& opening : openings) {
      const auto stays = [&](GpuId gpu) {
        return allocator_.gpu_set_of(gpu) == opening.gpu_set && allocator_.is_held(gpu);
      };
      opening.gpus = std::min(opening.gpus, *per_node - static_cast<int>(std::ranges::count_if(all.gpus, stays)));
    }
  }
  const std::vector<Piece> pieces = allocator_.fit(footprint, openings, record.applicant());
  if (pieces.empty()) {
    allocator_.hold(old);
    return {};
  }
  cancel_reservations();
  freed();
  std::vector<GpuId> gpus = allocator_.take(pieces, all.fraction, all.until).gpus;
  std::ranges::copy(gpus, first);
  return gpus;
}

void Dispatcher::withdraw(JobRecord& record) {
  cancel_reservations();
  queue_.remove(record);
  queue_.close_gaps();
}

void Dispatcher::fail(GpuId gpu, Time now, Time until) {
  cancel_reservations();
  allocator_.fail(gpu, now, until);
}

void Dispatcher::repair(GpuId gpu) {
  allocator_.repair(gpu);
  freed();
}

std::vector<std::int64_t> Dispatcher::jobs_with_gpus_down() const {
  std::vector<std::int64_t> jobs;
  for (const auto& [key, running] : running_) {
    const auto is_down = [&](GpuId gpu) { return allocator_.is_down(gpu); };
    if (std::ranges::any_of(running->assignment.gpus, is_down)) jobs.push_back(running->key.id);
  }
  return jobs;
}

const Job* Dispatcher::at(std::size_t place) {
  const JobRecord* record = queue_.at(place);
  return record == nullptr ? nullptr : record->job;
}

void Dispatcher::freed() {
  ++releases_;
  candidate_.record = nullptr;
}

void Dispatcher::reserve(std::size_t place) {
  JobRecord& record = record_at(place);
  if (!record.waiting || record.reservation) return;
  reserved_in_ = passes_;
  record.reservation = for_policy(
      [&] { return plan_.earliest(*record.footprint, now_, record.length, record.applicant(), record.last_promise); });
  record.last_promise = record.reservation->start;
  plan_.add(*record.reservation);
  reserved_.push_back(&record);
  if (candidate_.record != nullptr && could_change_candidate(record)) candidate_.record = nullptr;
}

// Most reservations are for later, or for other nodes than those that have free GPUs now.
bool Dispatcher::could_change_candidate(const JobRecord& reserved) const {
  if (candidate_.record == &reserved || candidate_.shared >= 0) return true;
  const auto is_open = [&](Piece piece) { return allocator_.open().contains(piece.gpu_set); };
  return reserved.reservation->start <= planned_end(now_, candidate_.record->length) &&
         std::ranges::any_of(reserved.reservation->pieces, is_open);
}

void Dispatcher::cancel_reservations() {
  if (reserved_.empty()) return;
  plan_.remove_all();
  for (JobRecord* record : reserved_) record->reservation.reset();
  reserved_.clear();
  freed();
}

void Dispatcher::check_reservations() {
  for (std::size_t place = 0; place < reserved_.size(); ++place) {
    if (queue_.at(place) != reserved_[place] || reserved_[place]->reservation->start < now_) cancel_reservations();
  }
}

// Every pass asks this of each job in a long queue, and the answer is nearly always a refusal that is known already.
inline bool Dispatcher::has_candidate(const JobRecord& record) {
  if (candidate_.record == &record) return true;
  if (!record.waiting) return false;
  if (record.fraction == 1 && !record.reservation && is_refused(record)) return false;
  return find_candidate(record);
}

inline bool Dispatcher::is_refused(const JobRecord& record) const {
  if (record.footprint->number >= refusals_.size()) return false;
  const Refusal& refusal = refusals_[record.footprint->number];
  return refusal.releases == releases_ && planned_end(now_, record.length) > refusal.ends_after;
}

bool Dispatcher::could_start(std::size_t place) {
  return for_policy([&] { return has_candidate(record_at(place)); });
}

bool Dispatcher::try_start(std::size_t place) {
  return for_policy([&] { return start(record_at(place)); });
}

bool Dispatcher::find_candidate(const JobRecord& record) {
  const Footprint& footprint = *record.footprint;
  const Time end = planned_end(now_, record.length);
  // Once a policy has stopped a job, the queue may list more than the quota has room for.
  if (record.user->is_over_quota(record.user->held + record.gpus())) return false;
  if (record.fraction < 1 && footprint.gpus == 1 && find_shared_candidate(record, end)) return true;
  if (record.reservation) {
    const auto is_free = [&](Piece piece) { return allocator_.gpu_sets()[piece.gpu_set].free >= piece.gpus; };
    if (record.reservation->start != now_ || !std::ranges::all_of(record.reservation->pieces, is_free)) return false;
    candidate_ = {&record, record.reservation->pieces};
    return true;
  }
  if (is_refused(record)) return false;
  if (refusals_.size() <= footprint.number) refusals_.resize(footprint.number + 1);
  Refusal& refusal = refusals_[footprint.number];
  if (!allocator_.has_enough_for(footprint)) {
    refusal = {releases_, Time()};
    return false;
  }
  std::vector<Piece> pieces = allocator_.fit(footprint, plan_.openings(footprint, now_, end), record.applicant());
  if (pieces.empty()) {
    // A policy that was added may answer otherwise for the next job, or the next time.
    refusal = footprint.placement.policy.value.built_in ? Refusal{releases_, plan_.last_start_before(end)}
                                                        : Refusal{.declined_in = passes_};
    return false;
  }
  candidate_ = {&record, std::move(pieces)};
  return true;
}

bool Dispatcher::find_shared_candidate(const JobRecord& record, Time end) {
  const GpuId gpu = allocator_.find_shared(*record.footprint, record.fraction, [&](GpuId shared) {
    const Time held_until = allocator_.free_from(shared);
    return reserved_.empty() || end <= held_until || plan_.room(allocator_.gpu_set_of(shared), held_until, end) > 0;
  });
  if (gpu >= 0) candidate_ = {&record, {}, gpu};
  return gpu >= 0;
}

bool Dispatcher::start(JobRecord& record) {
  if (!has_candidate(record)) return false;
  const Candidate candidate = std::exchange(candidate_, {});
  if (record.reservation) {
    plan_.remove(*record.reservation);
    record.reservation.reset();
    std::erase(reserved_, &record);
    if (candidate.shared >= 0) cancel_reservations();
    freed();
  }
  queue_.remove(record);
  record.components.empty() ? hand_over(record, candidate.pieces, candidate.shared)
                            : start_components(record, candidate.pieces);
  return true;
}

// The pieces are in the order of the components.
void Dispatcher::start_components(JobRecord& first, std::span<const Piece> pieces) {
  for (const auto& [record, footprint, length, fraction] : std::exchange(first.components, {})) {
    record->footprint = footprint;
    record->length = length;
    record->fraction = fraction;
    record->follows = false;
    std::size_t own = 0;
    for (int gpus = 0; gpus < footprint->gpus; ++own) gpus += pieces[own].gpus;
    hand_over(*record, pieces.first(own));
    pieces = pieces.subspan(own);
  }
}

void Dispatcher::hand_over(JobRecord& record, std::span<const Piece> pieces, GpuId shared) {
  const Time until = std::min(planned_end(now_, record.length), far_future);
  const Assignment last = std::exchange(record.assignment, allocator_.take(pieces, record.fraction, until));
  if (shared >= 0) {
    record.assignment.gpus = {shared};
    allocator_.hold(record.assignment);
  } else if (!last.gpus.empty() && record.footprint->pools.size() == 1) {
    record.ranks.arrange(allocator_, last.gpus, record.assignment.gpus);
  }
  started_any_ = true;
  queue_.charge(record, 1, now_);
  record.among_running =
      running_.emplace_hint(running_.begin(), std::tuple(record.job->priority, -now_.ns(), -record.key.id), &record);
  listener_.start(record.key.id, record.assignment);
}

// Releases running jobs on trial, lowest priority and latest start first, until the job fits. Then it puts back each
// that is not in the way. The allocator is left as it was.
std::vector<const JobRecord*> Dispatcher::victims_for(const JobRecord& record) {
  const auto fits = [&] {
    freed();
    return has_candidate(record);
  };
  std::vector<const JobRecord*> victims;
  bool found = false;
  for (auto next = running_.begin(); !found && next != running_.end(); ++next) {
    const JobRecord& running = *next->second;
    if (running.job->priority >= record.job->priority) break;
    if (!running.preemptible) continue;
    cancel_reservations();
    allocator_.release(running.assignment);
    victims.push_back(&running);
    found = fits();
  }
  std::vector<const JobRecord*> needed;
  for (; !victims.empty(); victims.pop_back()) {
    allocator_.hold(victims.back()->assignment);
    if (!found || fits()) continue;
    allocator_.release(victims.back()->assignment);
    needed.push_back(victims.back());
  }
  for (const JobRecord* victim : needed) allocator_.hold(victim->assignment);
  freed();
  return needed;
}

void Dispatcher::preempt_by_priority() {
  for (;;) {
    queue_.sort(now_);
    check_reservations();
    JobRecord* first = queue_.at(0);
    if (first == nullptr) return;
    if (start(*first)) continue;
    const std::vector<const JobRecord*> victims = victims_for(*first);
    for (const JobRecord* victim : victims) listener_.preempt(victim->key.id, std::nullopt);
    if (victims.empty() || !start(*first)) return;
  }
}

}  // namespace clustersim
