// Traffic on a lossless fabric: which routes a pause can reach, and holding their transfers to what it leaves them.

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <unordered_set>

#include "sim/network/claims.h"
#include "sim/network/pauses.h"
#include "sim/network/traffic.h"
#include "sim/random.h"

namespace clustersim {

// Unlike a tight link, this needs no second transfer: a lone one overruns a slow port, or collides with itself.
bool Traffic::can_cause_pause(const Sender& sender) const {
  const auto overruns = [](const Sender::Route& route) { return route.offered > route.rate_alone * Pauses::overfull; };
  const auto fills = [this](LinkId link) {
    return pauses_->port(link).leaves_switch() && is_tight(link, all_claims(link));
  };
  return std::ranges::any_of(sender.routes_, overruns) || std::ranges::any_of(sender.links_, fills);
}

// A pause crosses any shared link of the fabric, tight or not. So all the senders that such links, or tight ones, join
// together are exposed if any of them can cause one.
void Traffic::find_exposed() {
  std::unordered_set<const Sender*> seen;  // only looked up
  for (Sender* first : std::vector(stale_)) {
    if (!seen.insert(first).second) continue;
    std::vector<Sender*> joined{first};
    for (std::size_t next = 0; next < joined.size();) {
      for (Sender* other : neighbours(*joined[next++])) {
        if (seen.insert(other).second) joined.push_back(other);
      }
    }
    const bool exposed = std::ranges::any_of(joined, [this](const Sender* one) { return can_cause_pause(*one); });
    for (Sender* sender : joined) {
      if (std::exchange(sender->exposed_, exposed) != exposed) changed(*sender);
    }
  }
}

// Outside the fabric, a link that is exactly full counts too: it stops its transfers just before a switch would.
bool Traffic::passes_pauses(LinkId link) const {
  const Claim all = all_claims(link);
  return all.streams > 1 && (pauses_->port(link).in_fabric() || all.peak() * Pauses::overfull >= capacities_[link]);
}

// The other senders on its links that pass pauses on, in the order in which they were made.
std::vector<Sender*> Traffic::neighbours(const Sender& sender) const {
  std::vector<Sender*> others;
  for (const LinkId link : sender.links_) {
    if (claims_->on(link).size() == 1 || !passes_pauses(link)) continue;
    for (const Claim& claim : claims_->on(link)) {
      if (claim.sender != &sender) others.push_back(claim.sender);
    }
  }
  std::ranges::sort(others, {}, &Sender::serial_);
  others.erase(std::ranges::unique(others).begin(), others.end());
  return others;
}

// As in `fold_links`, the narrowest of the links that the same routes use alike stands for them all. Here they must
// also lie between the same switches, as the NICs of one leaf do.
std::vector<LinkId> Traffic::pausable_links(const Sender& sender) const {
  std::vector<LinkId> narrowest;
  std::unordered_map<std::uint64_t, std::size_t> places;  // in `narrowest`; only looked up
  for (const LinkId link : sender.links_) {
    const Port& port = pauses_->port(link);
    if (!port.in_fabric() && !passes_pauses(link)) continue;
    const std::uint64_t kind = mix(mix(all_claims(link).signature, port.from.number), port.to.number);
    const auto [place, added] = places.try_emplace(kind, narrowest.size());
    if (added) narrowest.push_back(link);
    LinkId& best = narrowest[place->second];
    if (std::pair(capacities_[link], link) < std::pair(capacities_[best], best)) best = link;
  }
  return narrowest;
}

void Traffic::expose_routes(Sender& sender) {
  std::vector<LinkId> pausable;
  if (sender.exposed_) {
    for (const Sender* other : neighbours(sender)) sender.rivals_.push_back(other->job_);
    sender.tidy_rivals();
    pausable = pausable_links(sender);
  }
  const auto solved = [this](const LinkWeight& use) { return marked_[use.link]; };
  const auto in_fabric = [this](const LinkWeight& use) { return pauses_->port(use.link).in_fabric(); };
  const auto shared = [this](const LinkWeight& use) { return passes_pauses(use.link); };
  for (const LinkId link : pausable) marked_[link] = true;
  for (Sender::Route& route : sender.routes_) {
    std::vector<LinkWeight> links;
    if (sender.exposed_) std::ranges::copy_if(*route.demand, std::back_inserter(links), solved);
    const bool reached = std::ranges::any_of(links, in_fabric) && std::ranges::any_of(links, shared);
    route.pausable = reached ? pauses_->route(std::move(links)) : nullptr;
  }
  for (const LinkId link : pausable) marked_[link] = false;
  for (std::size_t slot = 0; slot < sender.in_flight_.size(); ++slot) {
    const Network::Id transfer = sender.in_flight_[slot].transfer;
    if (transfer < 0) continue;
    if (pauses_->contains(transfer)) sender.hold(slot, unlimited);
    release(transfer);
    expose(sender, slot);
  }
}

void Traffic::expose(Sender& sender, std::size_t slot) {
  const Sender::InFlight& transfer = sender.in_flight_[slot];
  const Sender::Route& route = sender.routes_[transfer.route];
  if (!route.pausable) return;
  if (std::cmp_greater_equal(transfer.transfer, exposed_.size()))
    exposed_.resize(static_cast<std::size_t>(transfer.transfer) + 1);
  exposed_[transfer.transfer] = {&sender, slot};
  pauses_->set(transfer.transfer, route.pausable, std::min(transfer.limit, route.offered));
  request_pauses();
}

void Traffic::release(Network::Id transfer) {
  if (!pauses_->contains(transfer)) return;
  pauses_->set(transfer, nullptr, {});
  request_pauses();
}

// The pauses become limits before the network settles, which then shares all links within them as usual.
void Traffic::request_pauses() {
  if (std::exchange(pauses_requested_, true)) return;
  const auto apply = [this] {
    pauses_requested_ = false;
    for (const auto& [transfer, rate] : pauses_->solve()) {
      const auto [sender, slot] = exposed_[transfer];
      sender->hold(slot, rate);
    }
  };
  events_.at(events_.now(), apply, Phase::decide);
}

void Sender::hold(std::size_t slot, Bandwidth rate) {
  const InFlight& transfer = in_flight_[slot];
  const Route& route = routes_[transfer.route];
  traffic_.network_.reroute(transfer.transfer, folded(route), std::min({rate, transfer.limit, route.rate_alone}));
}

}  // namespace clustersim
