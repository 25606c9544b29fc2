#include "workloads/operations/failures/cables.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/error.h"
#include "workloads/job/world.h"

namespace clustersim {

Cables::Cables(World& world) : world_(world), bundles_(world.cluster), cut_off_(world.cluster.switch_class_count()) {
  for (const Link& link : world.cluster.fabric_links()) {
    if (Bundles::goes_up(world.cluster, link)) cables_.push_back({&link, bundles_.bundle_of(link)});
  }
}

std::vector<int> Cables::named(const CableChoice& choice) const {
  const Cluster& cluster = world_.cluster;
  const auto device_named = [&](const std::string& name, const char* key) {
    for (int device = cluster.device_count() - 1; device >= 0; --device) {
      if (cluster.device_name(device) == name) return device;
    }
    throw InputError(fmt::format("there is no device '{}'. Names are like leaf0, spine3 and node2/nic0.", name), {key});
  };
  const int from = device_named(choice.from, "from");
  const int to = choice.to.empty() ? -1 : device_named(choice.to, "to");
  std::vector<int> found;
  for (int cable = 0; cable < count(); ++cable) {
    const Link& ends = link(cable);
    const int other = ends.from == from ? ends.to : ends.from;
    if ((ends.from == from || ends.to == from) && (to < 0 || other == to)) found.push_back(cable);
  }
  if (found.empty() && to >= 0) {
    throw InputError(fmt::format("no cable of the fabric joins '{}' and '{}'", choice.from, choice.to), {"to"});
  }
  if (found.empty()) {
    throw InputError(
        fmt::format("'{}' has no cable of the fabric. Inside a server, fail a 'gpu' or the 'node'.", choice.from),
        {"from"});
  }
  if (choice.cables > std::ssize(found)) {
    throw InputError(fmt::format("the number of such cables is {}", found.size()), {"cables"});
  }
  return found;
}

std::vector<GpuId> Cables::change_faults(int cable, int change) {
  FabricCable& one = cables_[cable];
  const bool was_out = is_out(cable);
  one.faults += change;
  if (is_out(cable) == was_out) return {};
  return one.bundle < 0 ? change_port(cable, change) : change_working(bundles_[one.bundle], -change);
}

std::vector<GpuId> Cables::gpus_using(int nic_device) const {
  const Cluster& cluster = world_.cluster;
  const Node& node = cluster.nodes()[cluster.node_of_device(nic_device)];
  const auto is_it = [&](NicId nic) { return cluster.device_of_nic(nic) == nic_device; };
  std::vector<GpuId> gpus;
  for (GpuId gpu = node.first_gpu; gpu < node.first_gpu + node.gpus; ++gpu) {
    if (std::ranges::any_of(cluster.nics_near(gpu), is_it)) gpus.push_back(gpu);
  }
  return gpus;
}

// Returns the NIC's GPUs when it loses its last port, or gets back its first.
std::vector<GpuId> Cables::change_port(int cable, int change) {
  const int nic = link(cable).from;
  const Node& node = world_.cluster.nodes()[world_.cluster.node_of_device(nic)];
  std::vector<const FabricCable*> ports;
  for (int other = std::max(0, cable - node.nics); other < std::min(count(), cable + node.nics); ++other) {
    if (link(other).from == nic) ports.push_back(&cables_[other]);
  }
  const auto working = [&] { return std::ranges::count(ports, 0, &FabricCable::outages); };
  const bool was_up = working() > 0;
  cables_[cable].outages += change;

  std::vector<Traffic::LinkState> states;
  for (const LinkId way : {0, 1}) {
    Demand others;
    for (const FabricCable* port : ports) {
      if (port->outages == 0) others.push_back({port->link->trunk ^ way, 1 / static_cast<double>(working())});
    }
    for (const FabricCable* port : ports) {
      const LinkId trunk = port->link->trunk ^ way;
      states.push_back({trunk, world_.cluster.capacities()[trunk], port->outages > 0 ? others : Demand{}});
    }
  }
  if (ports.size() > 1) world_.traffic.change_links(states);
  return was_up == (working() > 0) ? std::vector<GpuId>() : gpus_using(nic);
}

std::vector<GpuId> Cables::change_working(Bundle& bundle, int change) {
  const int before = std::exchange(bundle.working, bundle.working + change);
  if (bundle.working > 0) world_.traffic.change_links(bundles_.thinned(bundle));
  if (std::min(before, bundle.working) > 0) {
    if (bundle.trunks.size() > 1) {
      world_.warn("a failed cable's traffic is spread evenly over the cables beside it, and is not hashed again.",
                  Severity::note);
    }
    return {};
  }
  world_.traffic.change_links(bundles_.detours());
  std::vector<GpuId> gpus = cut_or_join(bundle);
  if (bundle.working == 0 && gpus.empty()) {
    world_.warn(
        "all of a set of parallel cables have failed, and their traffic takes a detour around them. "
        "'cluster.degraded_links' routes it anew from end to end, which may give another speed.",
        Severity::note);
  }
  return gpus;
}

// After a bundle has lost its last cable or got back its first.
std::vector<GpuId> Cables::cut_or_join(const Bundle& bundle) {
  const std::vector<int> pieces = bundles_.pieces();
  const bool cut = bundle.working == 0;
  const int lower = pieces[bundle.from];
  const int upper = pieces[bundle.to];
  if (cut ? lower == upper || cut_off_[bundle.from] : cut_off_[bundle.from] == cut_off_[bundle.to]) return {};
  const auto working_nics = [&](int piece) {
    return std::ranges::count_if(cables_, [&](const FabricCable& cable) {
      return cable.bundle < 0 && cable.faults == 0 && pieces[world_.cluster.switch_class(cable.link->to)] == piece;
    });
  };
  const int piece = working_nics(lower) <= working_nics(upper) ? lower : upper;
  const auto changes = [&](int switches) { return pieces[switches] == piece && cut_off_[switches] != cut; };
  std::vector<GpuId> gpus;
  for (int cable = 0; cable < count(); ++cable) {
    if (cables_[cable].bundle >= 0 || !changes(world_.cluster.switch_class(link(cable).to))) continue;
    std::ranges::copy(change_port(cable, cut ? 1 : -1), std::back_inserter(gpus));
  }
  for (int switches = 0; switches < std::ssize(pieces); ++switches) {
    if (changes(switches)) cut_off_[switches] = cut;
  }
  return gpus;
}

}  // namespace clustersim
