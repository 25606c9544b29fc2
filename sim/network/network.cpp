#include "sim/network/network.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace clustersim {

inline Bytes Network::Progress::left_at(Time time) const {
  return time == since ? left : left - rate * (time - since).seconds();  // the rate may be unlimited
}

Time Network::Progress::end() const {
  if (left <= Bytes{}) return since;
  return rate == Bandwidth{} ? Time::never() : since + Time::ceil(left / rate);
}

Network::Network(EventQueue& events, std::span<const Bandwidth> capacities) : events_(events), solver_(capacities) {}

Network::Id Network::start(std::span<const LinkWeight> links, Bytes bytes, Bandwidth limit,
                           std::function<void()> done) {
  if (free_ids_.empty()) {
    free_ids_.push_back(static_cast<Id>(transfers_.size()));
    transfers_.emplace_back();
    places_.emplace_back();
  }
  const Id transfer = free_ids_.back();
  free_ids_.pop_back();
  Moving& moving = transfers_[transfer];
  moving.alone = {.left = bytes, .since = events_.now(), .rate = {}};
  moving.limit = limit;
  moving.done = std::move(done);
  attach(transfer, links);
  return transfer;
}

void Network::reroute(Id transfer, std::span<const LinkWeight> links) {
  transfers_[transfer].alone = {.left = remaining(transfer), .since = events_.now(), .rate = rate(transfer)};
  detach(transfer);
  attach(transfer, links);
}

void Network::cancel(Id transfer) {
  detach(transfer);
  transfers_[transfer].done = nullptr;
  free_ids_.push_back(transfer);
}

Bytes Network::remaining(Id transfer) const { return std::max(Bytes{}, progress(transfer).left_at(events_.now())); }

Bandwidth Network::rate(Id transfer) const { return progress(transfer).rate; }

inline Network::Progress Network::progress(Id transfer) const {
  const Place& place = places_[transfer];
  if (place.cohort == no_cohort) return transfers_[transfer].alone;
  const Progress& first = cohorts_[place.cohort].first;
  return {.left = first.left + place.behind, .since = first.since, .rate = first.rate};
}

void Network::attach(Id transfer, std::span<const LinkWeight> links) {
  Moving& moving = transfers_[transfer];
  moving.in_solver = moving.alone.left > Bytes{} && solver_.add(transfer, links, moving.limit);
  if (moving.in_solver) {
    request_solve();
  } else {
    run_alone(transfer, moving.limit);
  }
}

void Network::detach(Id transfer) {
  events_.cancel(std::exchange(transfers_[transfer].timer, {}));
  places_[transfer].cohort = no_cohort;
  if (!transfers_[transfer].in_solver) return;
  solver_.remove(transfer);
  request_solve();
}

void Network::run_alone(Id transfer, Bandwidth rate) {
  Moving& moving = transfers_[transfer];
  moving.alone = {.left = remaining(transfer), .since = events_.now(), .rate = rate};
  places_[transfer].cohort = no_cohort;
  events_.cancel(moving.timer);
  moving.timer = events_.at(moving.alone.end(), [this, transfer] { finish(transfer); });
}

void Network::finish(Id transfer) {
  const std::function<void()> done = std::move(transfers_[transfer].done);
  cancel(transfer);
  if (done) done();
}

void Network::finish_due() {
  while (ends_.first_time() == events_.now()) {
    const std::int32_t cohort = ends_.first();
    ends_.erase(cohort);
    const Bytes within_reach = cohorts_[cohort].first.rate * Time::from_ns(2).seconds();
    // A `done` may cancel or reroute a member that is due, which then has left the cohort.
    for (const Id member : cohorts_[cohort].members) {
      const Place place = places_[member];
      if (place.cohort == cohort && place.behind <= within_reach && progress(member).end() <= events_.now())
        finish(member);
    }
  }
}

void Network::request_solve() {
  if (std::exchange(solve_requested_, true)) return;
  events_.at(events_.now(), [this] { solve(); }, Phase::settle);
}

void Network::solve() {
  solve_requested_ = false;
  const auto [cohorts, limited] = solver_.solve();
  for (const auto& [transfer, rate] : limited) run_alone(transfer, rate);
  // Whoever moves is read from the old cohort before any cohort changes.
  for (const MaxMin::Cohort& changed : cohorts) {
    if (changed.regrouped) gather(changed.flows);
  }
  for (const MaxMin::Cohort& changed : cohorts) retime(changed);
  events_.cancel(first_end_);
  first_end_ = events_.at(ends_.first_time(), [this] { finish_due(); });
}

// Leaves what each member has left in `behind`.
void Network::gather(std::span<const Id> members) {
  for (const Id member : members) {
    if (places_[member].cohort == no_cohort) events_.cancel(std::exchange(transfers_[member].timer, {}));
    places_[member].behind = remaining(member);
  }
}

void Network::retime(const MaxMin::Cohort& changed) {
  if (std::cmp_greater_equal(changed.id, cohorts_.size())) cohorts_.resize(static_cast<std::size_t>(changed.id) + 1);
  if (changed.flows.empty()) {
    ends_.erase(changed.id);
    return;
  }
  Cohort& cohort = cohorts_[changed.id];
  Bytes least{std::numeric_limits<double>::infinity()};
  if (changed.regrouped) {
    cohort.members.assign(changed.flows.begin(), changed.flows.end());
    for (const Id member : cohort.members) least = std::min(least, places_[member].behind);
    for (const Id member : cohort.members) places_[member] = {changed.id, places_[member].behind - least};
  } else {
    least = cohort.first.left_at(events_.now());
  }
  cohort.first = {.left = least, .since = events_.now(), .rate = changed.rate};
  ends_.set(changed.id, cohort.first.end());
}

}  // namespace clustersim
