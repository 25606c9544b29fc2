#include "workloads/performance/collectives/timing.h"

#include <algorithm>
#include <cmath>

#include "sim/network/link_sums.h"
#include "workloads/performance/collectives/server_rates.h"

namespace clustersim {
namespace {

// What the latency adds to the wire time.
Seconds exposed_latency(Seconds latency, Seconds wire, double exponent) {
  if (exponent == 1 || latency.value == 0 || wire.value == 0) return latency;
  const Seconds longer = std::max(latency, wire);
  return longer * std::pow(1 + std::pow(std::min(latency, wire) / longer, exponent), 1 / exponent) - wire;
}

// A link that is the bottleneck has a queue, in which every hop over the network waits. So their latency stretches as
// the wire time does, though by no more than that grows: small messages build no queue.
Seconds queueing(const Timing& timing, Bytes size, Seconds wire) {
  const Seconds unhindered = size * timing.share / timing.expected;
  if (wire <= unhindered) return {};
  return (wire - unhindered) * std::min(1.0, timing.over_network / unhindered);
}

// What an operation takes beside its wire time.
Seconds beside_wire(const Timing& timing, Bytes size, Seconds wire) {
  const Seconds on_few_channels = std::min(size / timing.ramp.rate, timing.ramp.longest);
  const Seconds exposed = exposed_latency(timing.latency + queueing(timing, size, wire), wire, timing.exponent);
  return timing.launch + size / timing.copy + exposed + std::max(on_few_channels - wire, Seconds{});
}

FixedTimes slowest_fixed_times(const CollectiveGroup& group) {
  FixedTimes slowest;
  for (const Island& island : group.islands) {
    const FixedTimes own = fixed_times(group.cluster.server(group.cluster.node_of(island.gpus.front())), group.library);
    slowest = {std::max(slowest.launch, own.launch), std::max(slowest.bulk_setup, own.bulk_setup)};
  }
  return slowest;
}

// A rank's copy of its own part hides behind the transfer, unless that runs over NVLink or xGMI alone.
Bandwidth local_copy_rate(const CollectiveGroup& group, const Pattern& pattern) {
  const double passes = pattern.copied * group.library.local_copy;
  if (passes == 0 || group.networked() || !group.islands.front().peer_links) return unlimited;
  return group.cluster.gpu(group.ranks.front()).memory_bandwidth / passes;
}

// The crossings of a large group share most of their links, so they are summed as they come.
void route_crossings(Pattern& pattern, const CollectiveGroup& group) {
  constexpr std::size_t many = 4096;
  LinkSums sums;
  std::vector<LinkWeight> links;
  for (const Crossing& crossing : pattern.crossings) {
    note_network_hop(pattern, group, route_crossing(group.cluster, crossing, group.hash, links));
    if (links.size() < many) continue;
    for (const auto& [link, weight] : links) sums.add(link, weight);
    links.clear();
  }
  for (const Demand& part : {sums.take(), links})
    pattern.weights.insert(pattern.weights.end(), part.begin(), part.end());
}

}  // namespace

FixedTimes fixed_times(const Server& server, const CollectiveLibrary& library) {
  const PeerLink& peer = server.gpu.peer_link;
  const LinkTechnology& link = server.uses_peer_links() ? peer.technology : server.pcie.technology;
  // A launch goes with the GPU's generation, which its peer link tells even where that is not cabled.
  const std::optional<Seconds> of_generation = peer.rate > Bandwidth{} ? peer.technology.launch : std::nullopt;
  return {link.launch.value_or(of_generation.value_or(library.launch)), link.bulk_setup.value_or(library.bulk_setup)};
}

Seconds Timing::estimate(Bytes size) const {
  const Seconds wire = size * share / expected;
  return beside_wire(*this, size, wire) + wire;
}

Transfer Timing::transfer(Bytes size) const {
  const Bytes bytes = size * share;
  return {demand, bytes, beside_wire(*this, size, bytes / alone), limit};
}

Timing Timing::on_links(Bandwidth rate_alone) const {
  Timing moved = *this;
  moved.alone = std::min({expected, limit, rate_alone});
  return moved;
}

void Timing::hold_to(const Timing& other, bool hashed) {
  latency = std::max(latency, other.latency);
  const Bandwidth most = (hashed ? other.expected : other.alone) * share / other.share;
  if (most >= alone) return;
  limit = alone = most;
}

std::vector<Timing> timings(const CollectiveGroup& group, Pattern pattern) {
  const CollectiveLibrary& library = group.library;
  const LinkTechnology& fabric = group.cluster.spec().fabric.technology;
  route_crossings(pattern, group);
  const auto demand = shared_demand(std::move(pattern.weights));
  const ServerRates rates = server_rates(group, pattern, *demand);
  const Bandwidth with_fabric = rate_alone(*demand, group.cluster.capacities());
  const FixedTimes fixed = slowest_fixed_times(group);

  std::vector<Timing> all;
  const auto add = [&](std::string_view name, const Protocol& protocol, bool bulk, Bandwidth cap) {
    Seconds inside = pattern.inside.slowest * protocol.inside_trips;
    if (pattern.paced_by_hosts) inside = std::max(inside, bulk ? library.bulk_ring_step : library.ll_ring_step);
    const Seconds network = pattern.network.slowest * protocol.network_trips + (bulk ? fabric.handshake : Seconds{});
    const Bandwidth expected = std::min(rates.reached * protocol.efficiency, cap);
    all.push_back({.protocol = name,
                   .demand = demand,
                   .share = pattern.share,
                   .launch = fixed.launch + (bulk ? fixed.bulk_setup : Seconds{}),
                   .copy = local_copy_rate(group, pattern),
                   .latency = pattern.fixed + pattern.inside.count * inside + pattern.network.count * network,
                   .over_network = group.networked() ? pattern.fixed + pattern.network.count * network : Seconds{},
                   .exponent = pattern.exponent,
                   .ramp = pattern.ramp,
                   .limit = expected < rates.links ? expected : unlimited,
                   .expected = expected,
                   .alone = std::min(expected, with_fabric)});
  };

  if (pattern.protocols == Pattern::Protocols::point_to_point) {
    add("simple", {}, false, unlimited);
    return all;
  }
  add("simple", library.simple, true, unlimited);
  if (pattern.protocols == Pattern::Protocols::simple) return all;
  // LL128 relies on 128-byte stores arriving whole, which PCIe between GPUs and a copy through the host do not promise.
  if (std::ranges::all_of(group.islands, &Island::peer_links) && (fabric.rdma || !group.networked())) {
    add("ll128", library.ll128, true, unlimited);
  }
  // Over the network, the host polls LL's flags.
  const Bandwidth polled = fabric.ll_rate.value_or(library.ll_rate.value_or(unlimited));
  add("ll", library.ll, false, group.networked() ? polled / group.rings : unlimited);
  return all;
}

}  // namespace clustersim
