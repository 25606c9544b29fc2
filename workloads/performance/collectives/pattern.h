#pragma once

#include <cstdint>
#include <vector>

#include "sim/network/transfer.h"
#include "workloads/performance/collectives/group.h"

namespace clustersim {

// Hops of one kind on an operation's critical path. They advance in step, so each takes as long as the slowest.
struct Hops {
  double count = 0;
  Seconds slowest;
};

// A message that starts on few channels, and gets more as it grows. It takes at least the lesser of size / `rate` and
// `longest`.
struct ChannelRamp {
  Bandwidth rate = unlimited;
  Seconds longest;
};

// Some of a group's channels, by their numbers.
struct Channels {
  int first = 0, count = 1;
};

// Connections over the fabric, split evenly over some channels. Between GPUs, the cluster picks the NICs.
struct Crossing {
  enum class Ends : std::uint8_t { nics, gpus };

  Ends ends;
  std::int32_t from, to;
  double weight;
  Channels channels;
  Seconds to_nic, from_nic;  // the latencies of its way inside the servers
};

// Appends its trunks, and returns its whole latency. `hash` is its group's.
Seconds route_crossing(const Cluster& cluster, const Crossing& crossing, std::uint64_t hash,
                       std::vector<LinkWeight>& trunks);

// What an algorithm does for one operation, at any size.
struct Pattern {
  enum class Protocols : std::uint8_t { all, simple, point_to_point };

  std::vector<LinkWeight> weights;  // in any order
  std::vector<Crossing> crossings;  // which `weights` and `network` leave out, until it is timed
  double share = 1;                 // of the size, that each connection carries
  double copied = 0;                // the share of the size that a rank copies within its own memory
  Hops inside, network;
  Seconds fixed;  // latency beside the hops'
  ChannelRamp ramp;
  Protocols protocols = Protocols::all;
  bool paced_by_hosts = false;           // whether hops inside servers wait for those over the network
  double exponent = 1;                   // see CollectiveLibrary
  PathClass farthest = PathClass::same;  // of the hops inside islands
  bool through_host = false;             // whether any of them is staged
  // Shares of the links' rates that the algorithm reaches.
  double peer_efficiency = 1;
  double nic_efficiency = 1;
};

// The stages that algorithms are made of. Each adds the trunks of `weight` connections, and notes its hops' latency.

// From one GPU to another of its island.
void add_inside_hop(Pattern& pattern, const CollectiveGroup& group, GpuId from, GpuId to, double weight);
// Notes a hop over the network whose route takes `latency`.
void note_network_hop(Pattern& pattern, const CollectiveGroup& group, Seconds latency);

// Chains that each visit every GPU of an island in order, or against it. `starts` is the share of them that begins at
// each member; the rest are closed rings. A mesh runs them in all orders, and so uses all links between the members.
enum class Direction : std::uint8_t { along, against };
void add_chains(Pattern& pattern, const CollectiveGroup& group, const Island& island, const std::vector<double>& starts,
                double weight, Direction direction = Direction::along);
// Each member's share of the island's heads. Without heads the shares are equal, except on PCIe, where the first member
// has all.
std::vector<double> head_shares(const Island& island);

// Between each GPU of an island and its NVSwitches.
void add_switch_stage(Pattern& pattern, const CollectiveGroup& group, const Island& island, double up, double down);

}  // namespace clustersim
