#include "sim/network/traffic.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "sim/network/claims.h"
#include "sim/network/pauses.h"
#include "sim/random.h"

namespace clustersim {

Traffic::Traffic(EventQueue& events, std::span<const Bandwidth> capacities, std::span<const int> tiers, Time bin,
                 std::vector<Port> ports)
    : events_(events),
      tiers_(tiers),
      network_(events, capacities),
      capacities_(network_.capacities()),
      claims_(std::make_unique<Claims>()),
      bytes_by_tier_(tiers.empty() ? 0 : std::ranges::max(tiers) + 1, Series(bin)),
      pauses_(ports.empty() ? nullptr : std::make_unique<Pauses>(capacities_, std::move(ports))) {}

Traffic::~Traffic() = default;

// Returns its serial number. Links get their state only now, so a run that sends nothing, or is refused, saves it.
std::uint64_t Traffic::admit_sender() {
  claims_->resize(capacities_.size());
  marked_.resize(capacities_.size());
  bytes_.resize(capacities_.size());
  peaks_.resize(capacities_.size());
  return ++senders_made_;
}

// The senders of a link that is closed have their claims on its detour.
std::vector<Sender*> Traffic::users_of(std::span<const LinkState> states) const {
  std::vector<Sender*> users;
  if (senders_made_ == 0) return users;
  for (const LinkState& state : states) {
    const auto detour = detours_.find(state.link);
    const LinkId link = detour == detours_.end() ? state.link : detour->second.front().link;
    for (const Claim& claim : claims_->on(link)) users.push_back(claim.sender);
  }
  std::ranges::sort(users, {}, &Sender::serial_);
  users.erase(std::ranges::unique(users).begin(), users.end());
  return users;
}

std::shared_ptr<const Demand> Traffic::diverted(const std::shared_ptr<const Demand>& demand) const {
  const auto is_closed = [this](const LinkWeight& use) { return detours_.contains(use.link); };
  if (detours_.empty() || std::ranges::none_of(*demand, is_closed)) return demand;
  std::vector<LinkWeight> weights;
  for (const LinkWeight& use : *demand) {
    if (!is_closed(use)) {
      weights.push_back(use);
      continue;
    }
    for (const auto& [link, share] : detours_.at(use.link)) weights.push_back({link, use.weight * share});
  }
  return shared_demand(std::move(weights));
}

void Traffic::change_links(std::span<const LinkState> states) {
  refresh();
  const std::vector<Sender*> users = users_of(states);
  const auto moves = [this](const LinkState& state) { return !state.detour.empty() || detours_.contains(state.link); };
  if (listener_ && std::ranges::any_of(states, moves)) {
    // Tell senders before the routes change, so that bytes of skipped steps are counted on the old links.
    for (Sender* sender : users) {
      ++sender->link_changes_;
      listener_(*sender);
    }
  }
  for (const auto& [link, capacity, detour] : states) {
    detours_.erase(link);
    if (!detour.empty()) detours_.emplace(link, detour);
  }
  std::vector<std::tuple<Sender*, std::size_t, Bytes>> halted;
  for (Sender* sender : users) {
    take_peaks(*sender);
    for (std::size_t slot = 0; slot < sender->in_flight_.size(); ++slot) {
      Sender::InFlight& transfer = sender->in_flight_[slot];
      if (transfer.route < 0) continue;
      halted.emplace_back(sender, slot, network_.remaining(transfer.transfer));
      cancel(std::exchange(transfer.transfer, -1));
    }
    ++sender->link_changes_;
    changed(*sender);
  }
  for (const LinkState& state : states) network_.set_capacity(state.link, state.capacity);
  for (Sender* sender : users) sender->resolve_routes();
  refresh();
  for (const auto& [sender, slot, left] : halted) sender->launch(slot, left);
}

void Traffic::changed(Sender& sender) {
  if (!std::exchange(sender.stale_, true)) stale_.push_back(&sender);
  if (std::exchange(announcing_, true)) return;
  const auto announce = [this] {
    refresh();
    announcing_ = false;
    for (const Sender* one : std::exchange(unannounced_, {})) {
      if (listener_) listener_(*one);
      if (one->listener_) one->listener_();
    }
  };
  events_.at(events_.now(), announce, Phase::decide);
}

void Traffic::withdraw(Sender& sender) {
  take_peaks(sender);
  claims_->begin_edit();
  for (const LinkId link : sender.links_) {
    claims_->edit(link, 0, [&](Claims::OnLink& claims) {
      claims.erase(std::ranges::find(claims, &sender, &Claim::sender));
      for (const Claim& claim : claims) changed(*claim.sender);
    });
  }
  sender.links_.clear();
}

void Traffic::refresh() {
  // Claiming makes more senders stale, so the list grows meanwhile.
  for (std::size_t next = 0; next < stale_.size();) {
    Sender& sender = *stale_[next++];
    if (!std::exchange(sender.claimed_, true)) claim_links(sender);
  }
  if (pauses_) find_exposed();
  for (Sender* sender : stale_) take_peaks(*sender);
  for (Sender* sender : stale_) {
    fold_links(*sender);
    if (pauses_) expose_routes(*sender);
    sender->stale_ = false;
    unannounced_.push_back(sender);
  }
  stale_.clear();
}

void Traffic::claim_links(Sender& sender) {
  withdraw(sender);
  for (const int route : sender.routes_by_stream()) claim_route(sender, route);
  // A large job's links are visited much faster in the order of memory.
  if (sender.links_.size() > capacities_.size() / 8) {
    sender.links_.clear();
    for (LinkId link = 0; link < std::ssize(capacities_); ++link) {
      if (marked_[link]) sender.links_.push_back(link);
    }
  }
  for (const LinkId link : sender.links_) marked_[link] = false;
}

// A sender claims its routes in the order of their streams, and marks the links that it has claimed.
void Traffic::claim_route(Sender& sender, int route) {
  const int stream = sender.routes_[route].stream;
  const Bandwidth rate = sender.routes_[route].rate_alone;
  const bool many = stream == Sender::no_stream;
  const std::uint64_t name = mix(sender.serial_, route);
  claims_->begin_edit();
  for (const LinkWeight& use : *sender.routes_[route].demand) {
    const bool is_new = !marked_[use.link];
    if (is_new) {
      marked_[use.link] = true;
      sender.links_.push_back(use.link);
    }
    claims_->edit(use.link, use.weight, [&](Claims::OnLink& claims) {
      if (is_new) std::ranges::for_each(claims, [this](const Claim& other) { changed(*other.sender); });
      Claim& own = is_new ? claims.emplace_back(Claim{&sender}) : claims.back();
      if (is_new || own.last_stream != stream) {
        own.streams += many ? 2 : 1;
        own.earlier_peak += std::exchange(own.last_peak, {});
        own.last_stream = stream;
      }
      own.last_peak = many ? unlimited : std::max(own.last_peak, rate * use.weight);
      own.signature += mix(name, std::bit_cast<std::uint64_t>(use.weight));
    });
  }
}

int Traffic::streams_on(LinkId link) {
  if (!stale_.empty()) refresh();
  return all_claims(link).streams;
}

double Traffic::claimed_share(LinkId link) {
  if (senders_made_ == 0 || capacities_[link] == Bandwidth{}) return 0;
  if (!stale_.empty()) refresh();
  double share = 0;
  for (const Claim& claim : claims_->on(link)) share += std::min(1.0, claim.peak() / capacities_[link]);
  return share;
}

Claim Traffic::all_claims(LinkId link) const {
  Claim all;
  for (const Claim& claim : claims_->on(link)) {
    all.streams += claim.streams;
    all.earlier_peak += claim.peak();
    all.signature += claim.signature;
  }
  return all;
}

bool Traffic::is_tight(LinkId link, const Claim& all) const {
  return all.streams > 1 && all.peak() > capacities_[link] * (1 + 1e-9);
}

// A signature hashes the routes that use a link, and their weights. Links that share one have the same users, so all of
// those pick the same representative: the narrowest.
void Traffic::fold_links(Sender& sender) {
  std::unordered_map<std::uint64_t, std::int32_t> places;  // in `representatives_`, by signature; only looked up
  std::vector<LinkId>& representatives = sender.representatives_;
  for (const LinkId link : sender.links_) {
    const Claim all = all_claims(link);
    if (!is_tight(link, all)) {
      peaks_[link] = std::max(peaks_[link], all.peak());
      continue;
    }
    const auto [place, added] = places.try_emplace(all.signature, representatives.size());
    LinkId& representative = added ? representatives.emplace_back(link) : representatives[place->second];
    sender.tight_.push_back({link, place->second});
    if (std::pair(capacities_[link], link) < std::pair(capacities_[representative], representative))
      representative = link;
  }

  sender.rivals_.clear();
  sender.shares_roomy_link_ = false;
  for (const LinkId representative : representatives) {
    marked_[representative] = true;
    for (const Claim& claim : claims_->on(representative)) {
      if (claim.sender == &sender) continue;
      if (can_overfill(representative)) {
        sender.rivals_.push_back(claim.sender->job_);
      } else {
        sender.shares_roomy_link_ = true;
      }
    }
  }
  sender.tidy_rivals();
  fold_routes(sender);
}

bool Traffic::can_overfill(LinkId link) const {
  const auto ceiling = ceilings_.find(link);
  return ceiling == ceilings_.end() || ceiling->second > capacities_[link] * (1 + 1e-9);
}

void Traffic::fold_routes(Sender& sender) {
  sender.folded_.clear();
  for (Sender::Route& route : sender.routes_) {
    route.first_folded = sender.folded_.size();
    if (!sender.tight_.empty()) {
      std::ranges::copy_if(*route.demand, std::back_inserter(sender.folded_),
                           [this](const LinkWeight& use) { return marked_[use.link]; });
    }
    route.folded_count = sender.folded_.size() - route.first_folded;
  }
  for (const LinkId representative : sender.representatives_) marked_[representative] = false;
  for (const Sender::InFlight& transfer : sender.in_flight_) {
    if (transfer.transfer >= 0) network_.reroute(transfer.transfer, sender.folded(sender.routes_[transfer.route]));
  }
}

void Traffic::take_peaks(Sender& sender) {
  sender.take_peaks();
  sender.tight_.clear();
  sender.representatives_.clear();
  sender.watching_peaks_ = false;
}

void Traffic::cancel(Network::Id transfer) {
  network_.cancel(transfer);
  if (pauses_) release(transfer);
}

// NOLINTNEXTLINE(bugprone-exception-escape): only scheduling an event in the past throws, and these are for now.
Sender::~Sender() {
  cancel_all();
  traffic_.withdraw(*this);
  std::erase(traffic_.stale_, this);
  std::erase(traffic_.unannounced_, this);
  if (followed_) std::erase(traffic_.followed_, this);
  if (traffic_.history_) traffic_.history_->prune(traffic_.bytes_, traffic_.capacities_);
  for (Route& route : routes_) flush_bytes(route);
}

void Sender::tidy_rivals() {
  std::erase(rivals_, job_);
  std::ranges::sort(rivals_);
  rivals_.erase(std::ranges::unique(rivals_).begin(), rivals_.end());
}

std::vector<Sender::RouteId> Sender::routes_by_stream() const {
  std::vector<RouteId> routes(routes_.size());
  std::iota(routes.begin(), routes.end(), 0);
  std::ranges::stable_sort(routes, {}, [this](RouteId route) { return routes_[route].stream; });
  return routes;
}

void Sender::flush_bytes(Route& route) {
  if (!route.timeline.empty()) traffic_.history_->keep(owner_, route.demand, std::exchange(route.timeline, {}));
  const Bytes bytes = std::exchange(route.counted, {});
  if (bytes == Bytes{}) return;
  for (const auto& [link, weight] : *route.demand) traffic_.bytes_[link] += bytes * weight;
}

// Applies the current detours and capacities to the route. Returns whether its claims on links must be renewed.
bool Sender::resolve(Route& route) {
  std::shared_ptr<const Demand> demand = traffic_.diverted(route.declared);
  const Bandwidth rate = clustersim::rate_alone(*demand, traffic_.capacities_);
  const bool same_rate = std::exchange(route.rate_alone, rate) == rate;
  if (traffic_.pauses_) route.offered = traffic_.pauses_->offered(*demand);
  if (demand == route.demand) return !same_rate;
  flush_bytes(route);
  TierWeights by_tier;
  by_tier.reserve(traffic_.bytes_by_tier_.size());
  for (const auto& [link, weight] : *demand) {
    const int tier = traffic_.tiers_[link];
    if (tier < 0) continue;
    auto entry = std::ranges::find(by_tier, tier, &TierWeights::value_type::first);
    if (entry == by_tier.end()) entry = by_tier.emplace(entry, tier, 0);
    entry->second += weight;
  }
  route.tier_weights = &*tier_weights_.insert(std::move(by_tier)).first;
  route.demand = std::move(demand);
  return true;
}

void Sender::resolve_routes() {
  for (Route& route : routes_) {
    if (resolve(route)) claimed_ = false;
  }
}

Sender::RouteId Sender::declare(std::shared_ptr<const Demand> demand, int stream) {
  resolve(routes_.emplace_back(Route{.declared = std::move(demand), .stream = stream}));
  claimed_ = false;
  traffic_.changed(*this);
  return static_cast<RouteId>(routes_.size()) - 1;
}

bool Sender::quiet(RouteId route) {
  if (!traffic_.stale_.empty()) traffic_.refresh();
  return routes_[route].folded_count == 0 && !routes_[route].pausable;
}

std::size_t Sender::send(RouteId route, Bytes bytes, Bandwidth limit, std::function<void()> done) {
  if (!traffic_.stale_.empty()) traffic_.refresh();
  if (free_slots_.empty()) {
    free_slots_.push_back(in_flight_.size());
    in_flight_.emplace_back();
  }
  const std::size_t slot = free_slots_.back();
  free_slots_.pop_back();
  in_flight_[slot] = {.route = route, .limit = limit, .done = std::move(done)};
  launch(slot, bytes);
  return slot;
}

Bytes Sender::cancel(std::size_t slot) {
  const Bytes left = traffic_.network_.remaining(in_flight_[slot].transfer);
  record_end(in_flight_[slot], left, true);
  traffic_.cancel(std::exchange(in_flight_[slot], {}).transfer);
  free_slots_.push_back(slot);
  return left;
}

void Sender::launch(std::size_t slot, Bytes bytes) {
  InFlight& transfer = in_flight_[slot];
  const Route& route = routes_[transfer.route];
  traffic_.links_solved_ += std::ssize(folded(route));
  // The links that the solver does not see can only hold a transfer to its rate alone.
  transfer.transfer = traffic_.network_.start(folded(route), bytes, std::min(transfer.limit, route.rate_alone),
                                              [this, slot] { arrived(slot); });
  if (route.pausable) traffic_.expose(*this, slot);
}

void Sender::arrived(std::size_t slot) {
  if (traffic_.pauses_) traffic_.release(in_flight_[slot].transfer);
  record_end(in_flight_[slot], {}, true);
  free_slots_.push_back(slot);
  std::exchange(in_flight_[slot], {}).done();
}

void Sender::cancel_all() {
  for (InFlight& transfer : std::exchange(in_flight_, {})) {
    if (transfer.transfer < 0) continue;  // a free slot, or its start has thrown
    record_end(transfer, traffic_.network_.remaining(transfer.transfer), false);
    traffic_.cancel(transfer.transfer);
  }
  free_slots_.clear();
}

void Sender::withdraw(int stream) {
  for (std::size_t slot = 0; slot < in_flight_.size(); ++slot) {
    if (in_flight_[slot].route >= 0 && routes_[in_flight_[slot].route].stream == stream) cancel(slot);
  }
  for (Route& route : routes_) {
    if (route.stream != stream) continue;
    route.declared = std::make_shared<const Demand>();
    resolve(route);
  }
  claimed_ = false;
  traffic_.changed(*this);
}

void Sender::suspend() {
  for (std::size_t slot = 0; slot < in_flight_.size(); ++slot) {
    if (in_flight_[slot].route < 0) continue;
    InFlight transfer = in_flight_[slot];
    suspended_.push_back({std::move(transfer), cancel(slot)});
  }
}

void Sender::resume() {
  for (auto& [transfer, left] : std::exchange(suspended_, {})) {
    send(transfer.route, left, transfer.limit, std::move(transfer.done));
  }
}

void Sender::count_again(double times, Time start, Time end) {
  for (RouteId route = 0; route < std::ssize(routes_); ++route) {
    if (times > 0) count(route, routes_[route].recent * times, start, end);
    routes_[route].recent = {};
  }
}

void Sender::count(RouteId route, Bytes bytes, Time start, Time end) {
  routes_[route].counted += bytes;
  routes_[route].recent += bytes;
  if (traffic_.history_) routes_[route].timeline.add(bytes, start, end, traffic_.history_->first_bin());
  for (const auto& [tier, weight] : *routes_[route].tier_weights) {
    traffic_.bytes_by_tier_[tier].add(bytes.value * weight, start, end);
  }
}

}  // namespace clustersim
