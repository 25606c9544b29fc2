#include "workloads/operations/scheduling/dispatcher.h"

#include <algorithm>

namespace clustersim {

Dispatcher::Dispatcher(const Cluster& cluster, const SchedulerSpec& spec, int spares, Listener listener)
    : spec_(spec), listener_(std::move(listener)), allocator_(cluster, spares), plan_(allocator_), queue_(spec) {}

void Dispatcher::dispatch(Time now) {
  now_ = now;
  candidate_.ticket = nullptr;
  if (spec_.preemption) preempt();
  queue_.sort(now);
  check_reservations();
  spec_.policy.value.schedule(*this);
  queue_.close_gaps();
}

void Dispatcher::release(const Ticket& ticket, Time start, Time now) {
  const auto ended = running_.extract({ticket.job->priority, -start.ns(), -ticket.key.id});
  const Holding& holding = ended.mapped().holding;
  allocator_.release(holding);
  queue_.charge(ticket, -1, now);
  if (holding.until != now) cancel_reservations();
  freed();
}

void Dispatcher::withdraw(Ticket& ticket) {
  cancel_reservations();
  queue_.remove(ticket);
  queue_.close_gaps();
}

void Dispatcher::fail(GpuId gpu, Time until) {
  cancel_reservations();
  allocator_.fail(gpu, until);
}

void Dispatcher::repair(GpuId gpu) {
  allocator_.repair(gpu);
  freed();
}

std::vector<std::int64_t> Dispatcher::jobs_with_gpus_down() const {
  std::vector<std::int64_t> jobs;
  for (const auto& [key, running] : running_) {
    const auto is_down = [&](GpuId gpu) { return allocator_.is_down(gpu); };
    if (std::ranges::any_of(running.holding.gpus, is_down)) jobs.push_back(running.ticket->key.id);
  }
  return jobs;
}

const Job* Dispatcher::at(std::size_t place) {
  const Ticket* ticket = queue_.at(place);
  return ticket == nullptr ? nullptr : ticket->job;
}

void Dispatcher::freed() {
  ++freeings_;
  candidate_.ticket = nullptr;
}

void Dispatcher::reserve(std::size_t place) {
  Ticket& ticket = *queue_.at(place);
  if (!ticket.waiting || ticket.reservation) return;
  ticket.reservation = plan_.earliest(*ticket.footprint, now_, ticket.length, ticket.random);
  plan_.add(*ticket.reservation);
  reserved_.push_back(&ticket);
  candidate_.ticket = nullptr;
}

void Dispatcher::cancel_reservations() {
  if (reserved_.empty()) return;
  for (Ticket* ticket : reserved_) {
    plan_.remove(*ticket->reservation);
    ticket->reservation.reset();
  }
  reserved_.clear();
  freed();
}

void Dispatcher::check_reservations() {
  for (std::size_t place = 0; place < reserved_.size(); ++place) {
    if (queue_.at(place) != reserved_[place] || reserved_[place]->reservation->start < now_) cancel_reservations();
  }
}

bool Dispatcher::find_candidate(const Ticket& ticket) {
  if (candidate_.ticket == &ticket) return true;
  if (!ticket.waiting) return false;
  const Footprint& footprint = *ticket.footprint;
  const Time end = planned_end(now_, ticket.length);
  if (ticket.fraction < 1 && footprint.gpus == 1 && find_shared_candidate(ticket, end)) return true;
  if (ticket.reservation) {
    const auto is_free = [&](Piece piece) { return allocator_.shelves()[piece.shelf].free >= piece.gpus; };
    if (ticket.reservation->start != now_ || !std::ranges::all_of(ticket.reservation->pieces, is_free)) return false;
    candidate_ = {&ticket, ticket.reservation->pieces};
    return true;
  }
  if (refusals_.size() <= footprint.number) refusals_.resize(footprint.number + 1);
  Refusal& refusal = refusals_[footprint.number];
  if (refusal.freeings == freeings_ && end > refusal.ends_after) return false;
  if (!allocator_.has_enough_for(footprint)) {
    refusal = {freeings_, Time()};
    return false;
  }
  std::vector<Piece> pieces = allocator_.fit(footprint, plan_.openings(now_, end), ticket.random);
  if (pieces.empty()) {
    refusal = {freeings_, plan_.last_start_before(end)};
    return false;
  }
  candidate_ = {&ticket, std::move(pieces)};
  return true;
}

bool Dispatcher::find_shared_candidate(const Ticket& ticket, Time end) {
  const GpuId gpu = allocator_.find_shared(*ticket.footprint, ticket.fraction, [&](GpuId shared) {
    const Time held_until = allocator_.free_from(shared);
    return reserved_.empty() || end <= held_until || plan_.room(allocator_.shelf_of(shared), held_until, end) > 0;
  });
  if (gpu >= 0) candidate_ = {&ticket, {}, gpu};
  return gpu >= 0;
}

bool Dispatcher::start(Ticket& ticket) {
  if (!find_candidate(ticket)) return false;
  const Candidate candidate = std::exchange(candidate_, {});
  if (ticket.reservation) {
    plan_.remove(*ticket.reservation);
    ticket.reservation.reset();
    std::erase(reserved_, &ticket);
    if (candidate.shared >= 0) cancel_reservations();
    freed();
  }
  const Time until = std::min(planned_end(now_, ticket.length), some_day);
  Holding holding = allocator_.take(candidate.pieces, ticket.fraction, until);
  if (candidate.shared >= 0) {
    holding.gpus = {candidate.shared};
    allocator_.hold(holding);
  }
  queue_.remove(ticket);
  queue_.charge(ticket, 1, now_);
  const RunningKey key{ticket.job->priority, -now_.ns(), -ticket.key.id};
  listener_.start(ticket.key.id, running_.emplace(key, Running{&ticket, std::move(holding)}).first->second.holding);
  return true;
}

// The lowest in priority and latest to start that make room, less any that turn out not to be in the way.
std::vector<const Dispatcher::Running*> Dispatcher::victims_for(const Ticket& ticket) {
  const auto fits = [&] {
    freed();
    return find_candidate(ticket);
  };
  std::vector<const Running*> victims;
  bool found = false;
  for (auto next = running_.begin(); !found && next != running_.end(); ++next) {
    const Running& running = next->second;
    if (running.ticket->job->priority >= ticket.job->priority) break;
    if (!running.ticket->preemptible) continue;
    cancel_reservations();
    allocator_.release(running.holding);
    victims.push_back(&running);
    found = fits();
  }
  std::vector<const Running*> needed;
  for (; !victims.empty(); victims.pop_back()) {
    allocator_.hold(victims.back()->holding);
    if (!found || fits()) continue;
    allocator_.release(victims.back()->holding);
    needed.push_back(victims.back());
  }
  for (const Running* victim : needed) allocator_.hold(victim->holding);
  freed();
  return needed;
}

void Dispatcher::preempt() {
  for (;;) {
    queue_.sort(now_);
    check_reservations();
    Ticket* first = queue_.at(0);
    if (first == nullptr) return;
    if (start(*first)) continue;
    const std::vector<const Running*> victims = victims_for(*first);
    for (const Running* victim : victims) listener_.preempt(victim->ticket->key.id);
    if (victims.empty() || !start(*first)) return;
  }
}

}  // namespace clustersim
