#include "topology/server_layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/error.h"

namespace clustersim {
namespace {

constexpr int most_meshed_gpus = 64;

std::vector<int> add_devices(ServerLayout& layout, DeviceKind kind, int count, int first_number = 0) {
  std::vector<int> added;
  for (int i = 0; i < count; ++i) {
    added.push_back(static_cast<int>(layout.devices.size()));
    layout.devices.push_back({kind, first_number + i});
  }
  return added;
}

// A NIC is built with enough lanes for its port, after the fifth or so that PCIe's packets take.
int nic_lanes(Bandwidth port, int generation) {
  int lanes = 4;
  while (pcie_rate(generation, lanes) < 1.25 * port) lanes *= 2;
  return lanes;
}

void add_host(ServerLayout& layout, const Server& server) {
  const PcieTree& pcie = server.pcie;
  const int generation = server.pcie_generation();
  const auto gpus = add_devices(layout, DeviceKind::gpu, server.gpus);
  const auto nics = add_devices(layout, DeviceKind::nic, server.nics.count);
  const auto switches = add_devices(layout, DeviceKind::pcie_switch, server.pcie_switch_count());
  const auto upper = add_devices(layout, DeviceKind::pcie_switch, pcie.upper_switches, server.pcie_switch_count());
  const auto cpus = add_devices(layout, DeviceKind::cpu, server.socket_count());
  const auto memories = add_devices(layout, DeviceKind::memory, server.socket_count());
  if (upper.size() > switches.size()) {
    throw InputError(fmt::format("{} upper switches need at least as many switches below them, and there are {}.",
                                 upper.size(), switches.size()),
                     {"pcie", "upper_switches"});
  }

  std::vector<int> parent(layout.devices.size(), -1);
  std::vector<int> lanes_below(layout.devices.size());
  const auto deal = [&](const std::vector<int>& children, const std::vector<int>& parents, Cable cable, int lanes) {
    for (std::size_t i = 0; i < children.size(); ++i) {
      cable.a = children[i];
      cable.b = parent[cable.a] = parents[i * parents.size() / children.size()];
      lanes_below[cable.b] += lanes;
      layout.cables.push_back(cable);
    }
  };
  const auto plug = [&](const std::vector<int>& children, const std::vector<int>& parents, int speed, int lanes) {
    deal(children, parents, {0, 0, Tier::pcie, pcie_rate(speed, lanes), &pcie.technology}, lanes);
  };
  const std::vector<int>& slots = switches.empty() ? cpus : switches;
  if (const CoherentLink& link = server.gpu.coherent_link; link.rate.value > 0) {
    deal(gpus, cpus, {0, 0, Tier::c2c, link.rate, &link.technology}, 0);
  } else {
    const int own = server.gpu.pcie_generation;
    plug(gpus, slots, own > 0 ? std::min(own, generation) : generation, pcie.lanes);
  }
  const Bandwidth gpu_link = layout.cables.front().rate;
  plug(nics, pcie.nics_on_cpus ? cpus : slots, generation, nic_lanes(server.nics.rate, generation));
  plug(switches, upper.empty() ? cpus : upper, generation, pcie.uplink_lanes);
  plug(upper, cpus, generation, pcie.uplink_lanes);
  // Staging writes each byte once and reads it once, so each direction gets half.
  deal(memories, cpus, {0, 0, Tier::host_memory, server.cpu.memory_bandwidth / 2, &server.cpu.memory_technology}, 0);
  for (const int a : cpus) {
    for (int b = a + 1; b <= cpus.back(); ++b) {
      layout.cables.push_back({a, b, Tier::inter_socket, server.cpu.socket_link, &server.cpu.socket_technology});
    }
  }
  for (const int gpu : gpus) {
    int cpu = gpu;
    while (parent[cpu] >= 0) cpu = parent[cpu];
    layout.devices[gpu].memory = memories[layout.devices[cpu].number];
    layout.devices[gpu].slot = parent[gpu];
  }
  layout.first_cpu = cpus.front();

  const int lanes = *std::max_element(lanes_below.begin() + cpus.front(), lanes_below.end());
  if (server.cpu.pcie_lanes > 0 && lanes > server.cpu.pcie_lanes) {
    layout.warnings.push_back(
        fmt::format("its devices need {} PCIe lanes of a CPU that has {}. They are simulated at full "
                    "width; add pcie.switches or sockets, or lower pcie.lanes.",
                    lanes, server.cpu.pcie_lanes));
  }
  const Bandwidth from_nics = server.nics.rate * std::max(1.0, static_cast<double>(server.nics.count) / server.gpus);
  if (server.nics.count > 0 && gpu_link < from_nics) {
    layout.warnings.push_back(fmt::format("a GPU's link to the host carries {}, less than the {} of its NICs.",
                                          human(gpu_link), human(from_nics)));
  }
}

void add_tcp_cables(ServerLayout& layout) {
  static const LinkTechnology tcp{"tcp"};
  for (Cable cable : std::vector(layout.cables)) {
    if (cable.tier != Tier::host_memory) continue;
    cable.technology = &tcp;
    cable.speed = 0;
    layout.tcp_cables.push_back(static_cast<int>(layout.cables.size()));
    layout.cables.push_back(cable);
  }
}

void add_peer_links(ServerLayout& layout, const Server& server) {
  const PeerLink& link = server.gpu.peer_link;
  const bool is_xgmi = server.interconnect == Interconnect::xgmi;
  const Tier tier = is_xgmi ? Tier::xgmi : Tier::nvlink;
  if (link.rate.value <= 0) {
    throw InputError(
        fmt::format("The GPU '{}' has no links to other GPUs. Use interconnect: pcie, or give it a peer_link.",
                    server.gpu.name),
        {"interconnect"});
  }
  if (is_xgmi ? link.technology.name.starts_with("nvlink") : link.technology.name == "xgmi") {
    layout.warnings.push_back(
        fmt::format("the interconnect does not match the GPU's links, which are simulated as {} x {} of {}.",
                    link.links, human(link.rate / link.links), link.technology.name));
  }
  layout.links_per_peer = link.links;
  if (server.interconnect == Interconnect::nvswitch) {
    for (int gpu = 0; gpu < server.gpus; ++gpu) {
      layout.cables.push_back({gpu, layout.nvswitch(), tier, link.rate, &link.technology});
    }
    return;
  }
  const int meshed = server.linked_gpus();
  if (meshed > most_meshed_gpus) {
    throw InputError(fmt::format("A full mesh joins at most {} GPUs. Use interconnect: nvswitch.", most_meshed_gpus),
                     {"gpus"});
  }
  // An NVLink board or bridge divides all links among the peers; an xGMI board has one link for each pair.
  const int parts = is_xgmi ? std::max(link.links, meshed - 1) : meshed - 1;
  layout.links_per_peer = std::max(1, link.links / parts);
  for (int a = 0; a < server.gpus; ++a) {
    for (int b = a + 1; b < server.gpus && b / meshed == a / meshed; ++b)
      layout.cables.push_back({a, b, tier, link.rate / parts, &link.technology});
  }
}

}  // namespace

ServerLayout::ServerLayout(const Server& server, bool in_domain) : gpus(server.gpus), nics(server.nics.count) {
  if (nics > 0 && server.nics.rate.value <= 0)
    throw InputError("NICs need a rate, such as 400 Gb/s.", {"nics", "rate"});
  add_host(*this, server);
  if (nics > 0) add_tcp_cables(*this);
  if (server.interconnect != Interconnect::pcie && (gpus > 1 || in_domain)) add_peer_links(*this, server);
}

}  // namespace clustersim
