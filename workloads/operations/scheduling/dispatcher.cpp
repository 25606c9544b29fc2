#include "workloads/operations/scheduling/dispatcher.h"

#include <algorithm>

namespace clustersim {

Dispatcher::Dispatcher(const Cluster& cluster, const SchedulerSpec& spec, int spares, Listener listener)
    : spec_(spec), listener_(std::move(listener)), allocator_(cluster, spares), plan_(allocator_), queue_(spec) {}

void Dispatcher::dispatch(Time now) {
  now_ = now;
  candidate_.record = nullptr;
  if (spec_.preemption) preempt();
  queue_.sort(now);
  check_reservations();
  spec_.policy.value.schedule(*this);
  queue_.close_gaps();
}

void Dispatcher::release(const JobRecord& record, Time start, Time now) {
  const auto ended = running_.extract(key_of(record, start));
  const Assignment& assignment = ended.mapped().assignment;
  allocator_.release(assignment);
  queue_.charge(record, -1, now);
  if (assignment.until != now) cancel_reservations();
  freed();
}

std::vector<GpuId> Dispatcher::replace(const JobRecord& record, Time start, const RankBlock& block,
                                       const Footprint& footprint) {
  Assignment& all = running_.at(key_of(record, start)).assignment;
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
  const std::vector<Piece> pieces = allocator_.fit(footprint, openings, record.random);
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
    if (std::ranges::any_of(running.assignment.gpus, is_down)) jobs.push_back(running.record->key.id);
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
  JobRecord& record = *queue_.at(place);
  if (!record.waiting || record.reservation) return;
  record.reservation = plan_.earliest(*record.footprint, now_, record.length, record.random);
  plan_.add(*record.reservation);
  reserved_.push_back(&record);
  candidate_.record = nullptr;
}

void Dispatcher::cancel_reservations() {
  if (reserved_.empty()) return;
  for (JobRecord* record : reserved_) {
    plan_.remove(*record->reservation);
    record->reservation.reset();
  }
  reserved_.clear();
  freed();
}

void Dispatcher::check_reservations() {
  for (std::size_t place = 0; place < reserved_.size(); ++place) {
    if (queue_.at(place) != reserved_[place] || reserved_[place]->reservation->start < now_) cancel_reservations();
  }
}

bool Dispatcher::find_candidate(const JobRecord& record) {
  if (candidate_.record == &record) return true;
  if (!record.waiting) return false;
  const Footprint& footprint = *record.footprint;
  const Time end = planned_end(now_, record.length);
  if (record.fraction < 1 && footprint.gpus == 1 && find_shared_candidate(record, end)) return true;
  if (record.reservation) {
    const auto is_free = [&](Piece piece) { return allocator_.gpu_sets()[piece.gpu_set].free >= piece.gpus; };
    if (record.reservation->start != now_ || !std::ranges::all_of(record.reservation->pieces, is_free)) return false;
    candidate_ = {&record, record.reservation->pieces};
    return true;
  }
  if (refusals_.size() <= footprint.number) refusals_.resize(footprint.number + 1);
  Refusal& refusal = refusals_[footprint.number];
  if (refusal.releases == releases_ && end > refusal.ends_after) return false;
  if (!allocator_.has_enough_for(footprint)) {
    refusal = {releases_, Time()};
    return false;
  }
  std::vector<Piece> pieces = allocator_.fit(footprint, plan_.openings(now_, end), record.random);
  if (pieces.empty()) {
    refusal = {releases_, plan_.last_start_before(end)};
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
  if (!find_candidate(record)) return false;
  const Candidate candidate = std::exchange(candidate_, {});
  if (record.reservation) {
    plan_.remove(*record.reservation);
    record.reservation.reset();
    std::erase(reserved_, &record);
    if (candidate.shared >= 0) cancel_reservations();
    freed();
  }
  const Time until = std::min(planned_end(now_, record.length), far_future);
  Assignment assignment = allocator_.take(candidate.pieces, record.fraction, until);
  if (candidate.shared >= 0) {
    assignment.gpus = {candidate.shared};
    allocator_.hold(assignment);
  }
  queue_.remove(record);
  queue_.charge(record, 1, now_);
  const RunningKey key = key_of(record, now_);
  listener_.start(record.key.id,
                  running_.emplace(key, Running{&record, std::move(assignment)}).first->second.assignment);
  return true;
}

// Releases running jobs on trial, lowest priority and latest start first, until the job fits. Then it puts back each
// that is not in the way. The allocator is left as it was.
std::vector<const Dispatcher::Running*> Dispatcher::victims_for(const JobRecord& record) {
  const auto fits = [&] {
    freed();
    return find_candidate(record);
  };
  std::vector<const Running*> victims;
  bool found = false;
  for (auto next = running_.begin(); !found && next != running_.end(); ++next) {
    const Running& running = next->second;
    if (running.record->job->priority >= record.job->priority) break;
    if (!running.record->preemptible) continue;
    cancel_reservations();
    allocator_.release(running.assignment);
    victims.push_back(&running);
    found = fits();
  }
  std::vector<const Running*> needed;
  for (; !victims.empty(); victims.pop_back()) {
    allocator_.hold(victims.back()->assignment);
    if (!found || fits()) continue;
    allocator_.release(victims.back()->assignment);
    needed.push_back(victims.back());
  }
  for (const Running* victim : needed) allocator_.hold(victim->assignment);
  freed();
  return needed;
}

void Dispatcher::preempt() {
  for (;;) {
    queue_.sort(now_);
    check_reservations();
    JobRecord* first = queue_.at(0);
    if (first == nullptr) return;
    if (start(*first)) continue;
    const std::vector<const Running*> victims = victims_for(*first);
    for (const Running* victim : victims) listener_.preempt(victim->record->key.id);
    if (victims.empty() || !start(*first)) return;
  }
}

}  // namespace clustersim
