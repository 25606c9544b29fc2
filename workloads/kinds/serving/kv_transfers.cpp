#include "workloads/kinds/serving/kv_transfers.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace clustersim {

KvTransfers::KvTransfers(const Allocation& allocation, const ServingWorkload& service, Sender& sender,
                         ServiceClock& clock, std::deque<Replica>& prefill, std::deque<Replica>& decode,
                         std::vector<SequenceCache> caches, std::function<void(Replica&)> evacuate)
    : allocation_(allocation),
      sender_(sender),
      clock_(clock),
      prefill_(prefill),
      decode_(decode),
      caches_(std::move(caches)),
      typical_tokens_(mean_tokens(service.requests)),
      overhead_(Time::nearest(service.software.handover_overhead)),
      evacuate_(std::move(evacuate)) {
  // Enough to balance the load, and few enough that the routes do not grow with the square of the replicas.
  constexpr std::int64_t least_partners = 32;
  const std::int64_t prefills = std::ssize(prefill);
  const std::int64_t decodes = std::ssize(decode);
  const std::int64_t partners = std::min(decodes, std::max(least_partners, 4 * (decodes / prefills + 1)));
  for (std::int64_t from = 0; from < prefills; ++from) {
    const std::size_t first = from * decodes / prefills;
    partners_.push_back({first, RequestRouter(service.routing, decode, first, partners), {}});
    Partners& own = partners_.back();
    own.connections.resize(partners);
    for (std::int64_t partner = 0; partner < partners; ++partner) {
      connect(own.connections[partner], from, (first + partner) % decodes);
    }
  }
}

void KvTransfers::connect(Connection& connection, std::size_t from, std::size_t to) {
  const Bytes typical = caches_[to].of(typical_tokens_);
  connection.byte = send_between(allocation_.world, prefill_[from].gpus(), decode_[to].gpus(), typical);
  connection.byte.bytes *= Bytes{1} / typical;
  connection.route = sender_.declare(connection.byte.demand, Sender::no_stream);
}

void KvTransfers::reconnect(const Replica& moved) {
  for (std::size_t from = 0; from < partners_.size(); ++from) {
    Partners& own = partners_[from];
    for (std::size_t partner = 0; partner < own.connections.size(); ++partner) {
      const std::size_t to = (own.first + partner) % decode_.size();
      if (&prefill_[from] == &moved || &decode_[to] == &moved) connect(own.connections[partner], from, to);
    }
  }
}

KvTransfers::~KvTransfers() {
  for (const Fetch& fetch : fetches_) clock_.cancel(fetch.latency);
}

bool KvTransfers::could_decode(const Request& request) const {
  return partners_[request.prefill_replica].router.first_to_hold(request).has_value();
}

void KvTransfers::hand_over(Request& request) {
  Partners& partners = partners_[request.prefill_replica];
  request.replica = static_cast<int>(partners.router.route(request).value_or(partners.first));
  request.first_token = Time::never();
  request.ready = clock_.now() + overhead_;
  request.enter(RequestPhase::waiting, clock_.now());
  decode_[request.replica].enqueue(request);
}

void KvTransfers::Connection::count_sending(int change, Time now) {
  busy = busy_until(now);
  since = now;
  sending += change;
}

void KvTransfers::fetch(Request& request) {
  Partners& partners = partners_[request.prefill_replica];
  Connection& connection = partners.connections[(request.replica + decode_.size() - partners.first) % decode_.size()];
  if (unused_.empty()) unused_.push_back(&fetches_.emplace_back());
  Fetch& fetch = *unused_.back();
  unused_.pop_back();
  fetch = {.request = &request, .connection = &connection, .start = clock_.now()};
  fetch.latency = clock_.after(Time::ceil(connection.byte.latency), [this, &fetch] { send(fetch); });
}

void KvTransfers::send(Fetch& fetch) {
  const Request& request = *fetch.request;
  Connection& connection = *fetch.connection;
  fetch.bytes = connection.byte.bytes * caches_[request.replica].of(static_cast<double>(request.input_tokens)).value;
  fetch.route = connection.route;
  connection.count_sending(1, clock_.now());
  const std::size_t slot = sender_.send(fetch.route, fetch.bytes, connection.byte.limit, [this, &fetch] {
    unused_.push_back(&fetch);
    count(fetch);
    arrive(*fetch.request, fetch.start);
  });
  sender_.follow(slot, clock_.outside(fetch.start));
}

void KvTransfers::count(const Fetch& fetch) {
  const auto& [request, connection, start, latency, route, bytes] = fetch;
  const Time now = clock_.now();
  connection->count_sending(-1, now);
  delayed_ += (now - start).seconds() - connection->byte.latency -
              bytes / std::min(connection->byte.limit, sender_.rate_alone(route));
  connection->sent += bytes;
  sender_.count(route, bytes, clock_.outside(start), clock_.outside(now));
  allocation_.world.trace.transfer(allocation_.id, "kv cache", bytes, clock_.outside(start), clock_.outside(now));
}

// The greater of two lower bounds. A link's bytes over its capacity ignore other jobs' traffic, and a connection's busy
// time ignores that connections share links.
Seconds KvTransfers::time_needed() const {
  const World& world = allocation_.world;
  Seconds longest;
  std::unordered_map<LinkId, Seconds> by_link;  // only looked up
  for (const Partners& partners : partners_) {
    for (const Connection& connection : partners.connections) {
      const double share_taken = std::min(1.0, connection.byte.limit / sender_.rate_alone(connection.route));
      longest = std::max(longest, connection.busy_until(clock_.now()) * share_taken);
      if (connection.sent == Bytes{}) continue;
      for (const auto& [link, weight] : *connection.byte.demand) {
        longest = std::max(longest, by_link[link] += connection.sent * weight / world.cluster.capacities()[link]);
      }
    }
  }
  return longest;
}

void KvTransfers::refresh_routers() {
  for (Partners& partners : partners_) partners.router.refresh();
}

void KvTransfers::arrive(Request& request, Time start) {
  request.first_token = clock_.now();
  request.enter(RequestPhase::decode, clock_.now());
  waited_ += (request.first_token - request.arrival).seconds();
  times_.window().add((request.first_token - start).seconds().value);
  prefill_[request.prefill_replica].release(request);
  Replica& replica = decode_[request.replica];
  replica.receive(request);
  if (replica.scheduler().down()) evacuate_(replica);
}

}  // namespace clustersim
