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
    memberships_.emplace_back();
  }
  const Id transfer = free_ids_.back();
  free_ids_.pop_back();
  ActiveTransfer& active = transfers_[transfer];
  active.alone = {.left = bytes, .since = events_.now(), .rate = {}};
  active.limit = limit;
  active.done = std::move(done);
  attach(transfer, links);
  return transfer;
}

void Network::reroute(Id transfer, std::span<const LinkWeight> links) {
  transfers_[transfer].alone = {.left = remaining(transfer), .since = events_.now(), .rate = rate(transfer)};
  detach(transfer);
  attach(transfer, links);
}

void Network::reroute(Id transfer, std::span<const LinkWeight> links, Bandwidth limit) {
  transfers_[transfer].limit = limit;
  reroute(transfer, links);
}

void Network::cancel(Id transfer) {
  detach(transfer);
  transfers_[transfer].done = nullptr;
  free_ids_.push_back(transfer);
}

Bytes Network::remaining(Id transfer) const { return std::max(Bytes{}, progress(transfer).left_at(events_.now())); }

Bandwidth Network::rate(Id transfer) const { return progress(transfer).rate; }

inline Network::Progress Network::progress(Id transfer) const {
  const Membership& membership = memberships_[transfer];
  if (membership.group == no_group) return transfers_[transfer].alone;
  const Progress& first = groups_[membership.group].first;
  return {.left = first.left + membership.extra, .since = first.since, .rate = first.rate};
}

void Network::attach(Id transfer, std::span<const LinkWeight> links) {
  ActiveTransfer& active = transfers_[transfer];
  active.in_solver = active.alone.left > Bytes{} && solver_.add(transfer, links, active.limit);
  if (active.in_solver) {
    request_solve();
  } else {
    run_alone(transfer, active.limit);
  }
}

void Network::detach(Id transfer) {
  events_.cancel(std::exchange(transfers_[transfer].timer, {}));
  memberships_[transfer].group = no_group;
  if (!transfers_[transfer].in_solver) return;
  solver_.remove(transfer);
  request_solve();
}

void Network::run_alone(Id transfer, Bandwidth rate) {
  ActiveTransfer& active = transfers_[transfer];
  active.alone = {.left = remaining(transfer), .since = events_.now(), .rate = rate};
  memberships_[transfer].group = no_group;
  events_.cancel(active.timer);
  active.timer = events_.at(active.alone.end(), [this, transfer] { finish(transfer); });
}

void Network::finish(Id transfer) {
  if (listener_) listener_();
  const std::function<void()> done = std::move(transfers_[transfer].done);
  cancel(transfer);
  if (done) done();
}

void Network::finish_due() {
  while (ends_.first_time() == events_.now()) {
    const std::int32_t group = ends_.first();
    ends_.erase(group);
    const Bytes within_reach = groups_[group].first.rate * Time::from_ns(2).seconds();
    // A `done` may cancel or reroute a member that is due, which then has left the group.
    for (const Id member : groups_[group].members) {
      const Membership membership = memberships_[member];
      if (membership.group == group && membership.extra <= within_reach && progress(member).end() <= events_.now())
        finish(member);
    }
  }
}

void Network::request_solve() {
  if (std::exchange(solve_requested_, true)) return;
  events_.at(events_.now(), [this] { solve(); }, Phase::settle);
}

void Network::solve() {
  if (listener_) listener_();
  solve_requested_ = false;
  const auto [groups, limited] = solver_.solve();
  for (const auto& [transfer, rate] : limited) run_alone(transfer, rate);
  // A transfer's bytes left are relative to its old group, so read them all before any group is updated.
  for (const MaxMin::FlowGroup& changed : groups) {
    if (changed.regrouped) gather(changed.flows);
  }
  for (const MaxMin::FlowGroup& changed : groups) retime(changed);
  events_.cancel(first_end_);
  first_end_ = events_.at(ends_.first_time(), [this] { finish_due(); });
}

// Stores each member's whole bytes left in `extra`, for `retime` to make relative again.
void Network::gather(std::span<const Id> members) {
  for (const Id member : members) {
    if (memberships_[member].group == no_group) events_.cancel(std::exchange(transfers_[member].timer, {}));
    memberships_[member].extra = remaining(member);
  }
}

void Network::retime(const MaxMin::FlowGroup& changed) {
  if (std::cmp_greater_equal(changed.id, groups_.size())) groups_.resize(static_cast<std::size_t>(changed.id) + 1);
  if (changed.flows.empty()) {
    ends_.erase(changed.id);
    return;
  }
  FlowGroup& group = groups_[changed.id];
  Bytes least{std::numeric_limits<double>::infinity()};
  if (changed.regrouped) {
    group.members.assign(changed.flows.begin(), changed.flows.end());
    for (const Id member : group.members) least = std::min(least, memberships_[member].extra);
    for (const Id member : group.members) memberships_[member] = {changed.id, memberships_[member].extra - least};
  } else {
    least = group.first.left_at(events_.now());
  }
  group.first = {.left = least, .since = events_.now(), .rate = changed.rate};
  ends_.set(changed.id, group.first.end());
}

}  // namespace clustersim
