#include "topology/server_routes.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace clustersim {
namespace {

bool is_peer_link(const Cable& cable) { return cable.tier == Tier::nvlink || cable.tier == Tier::xgmi; }

template <class Predicate>
Graph graph_of_cables(const ServerLayout& layout, const std::vector<int>& failed, const Predicate& wanted) {
  std::vector<Graph::Edge> edges;
  edges.reserve(layout.cables.size());
  for (const Cable& cable : layout.cables) edges.push_back({cable.a, cable.b, wanted(cable) ? 1.0 : 0.0});
  for (const int cable : failed) edges[cable].capacity = 0;
  for (const int cable : layout.tcp_cables) edges[cable].capacity = 0;
  return {layout.nvswitch() + 1, std::move(edges)};
}

}  // namespace

ServerRoutes::NextHops::NextHops(Graph cables) : graph(std::move(cables)) {
  for (int to = 0; to < graph.vertex_count(); ++to) {
    const Graph::Paths paths = graph.paths_to(to);
    for (const auto& from : paths.vertices) arcs.push_back(from.distance > 0 ? paths.steps[from.first].arc : -1);
  }
}

ServerRoutes::ServerRoutes(const Server& server, const ServerLayout& layout, Abilities abilities,
                           const Failures& failures)
    : server_(&server),
      layout_(&layout),
      abilities_(abilities),
      peers_(
          graph_of_cables(layout, failures.cables, [&](const Cable& c) { return abilities.p2p && is_peer_link(c); })),
      host_(graph_of_cables(layout, failures.cables, [](const Cable& c) { return !is_peer_link(c); })),
      nics_near_(layout.gpus),
      gpu_near_(layout.nics) {
  for (int nic = 0; nic < layout.nics; ++nic) {
    if (!std::ranges::binary_search(failures.nics, nic)) working_nics_.push_back(nic);
  }
  pair_gpus_with_nics();
}

// GPUs that are nearest to the same NICs divide them in order.
void ServerRoutes::pair_gpus_with_nics() {
  if (working_nics_.empty()) return;
  const auto path_class = [&](int gpu, int nic) { return host_path(gpu, layout_->nic(nic)); };
  std::map<std::vector<int>, std::vector<int>> gpus_by_nics;
  for (int gpu = 0; gpu < layout_->gpus; ++gpu) {
    PathClass best = PathClass::network;
    for (const int nic : working_nics_) best = std::min(best, path_class(gpu, nic));
    std::vector<int> nearest = working_nics_;
    std::erase_if(nearest, [&](int nic) { return path_class(gpu, nic) != best; });
    gpus_by_nics[nearest].push_back(gpu);
  }
  for (const auto& [nics, gpus] : gpus_by_nics) {
    for (auto i = std::ssize(gpus) - 1; i >= 0; --i) {
      const auto first = i * std::ssize(nics) / std::ssize(gpus);
      const auto last = std::max(first + 1, (i + 1) * std::ssize(nics) / std::ssize(gpus));
      nics_near_[gpus[i]].assign(nics.begin() + first, nics.begin() + last);
    }
  }
  for (const int nic : working_nics_) {
    const auto rank = [&](int gpu) {
      return std::pair{path_class(gpu, nic), !std::ranges::binary_search(nics_near_[gpu], nic)};
    };
    gpu_near_[nic] = std::ranges::min(std::views::iota(0, layout_->gpus), {}, rank);
  }
}

PathClass ServerRoutes::host_path(int from, int to) const {
  int cpus = 0;
  int switches = 0;
  for (int at = from; at != to; at = host_.graph.head(host_.arc(at, to))) {
    cpus += static_cast<int>(layout_->devices[at].kind == DeviceKind::cpu);
    switches += static_cast<int>(layout_->devices[at].kind == DeviceKind::pcie_switch);
  }
  if (cpus > 0) return cpus > 1 ? PathClass::sys : PathClass::phb;
  return switches > 1 ? PathClass::pxb : PathClass::pix;
}

// NCCL uses GPUDirect RDMA through PCIe switches, but through a CPU only when that is on the GPU's module.
bool ServerRoutes::staged(int gpu, int device) const {
  const DeviceKind kind = layout_->devices[device].kind;
  if (kind != DeviceKind::nic) return kind == DeviceKind::gpu && !abilities_.p2p;
  const bool coherent = server_->gpu.coherent_link.rate.value > 0;
  return !abilities_.gpudirect || host_path(gpu, device) > (coherent ? PathClass::phb : PathClass::pxb);
}

Path ServerRoutes::path(int gpu, int device) const {
  if (peers_.reaches(gpu, device)) {
    return {PathClass::peer, false, layout_->links_per_peer, &server_->gpu.peer_link.technology};
  }
  return {gpu == device ? PathClass::same : host_path(gpu, device), staged(gpu, device), 0, &server_->pcie.technology};
}

Seconds ServerRoutes::route(int from, int to, const Output& output) const {
  if (peers_.reaches(from, to)) return follow(peers_, from, to, output);
  const int gpu = from < layout_->gpus ? from : to;
  if (!staged(gpu, gpu == from ? to : from)) return follow(host_, from, to, output);
  const int memory = layout_->devices[gpu].memory;
  add_tcp(from, to, memory, output);
  const Seconds to_memory = follow(host_, from, memory, output);
  return to_memory + follow(host_, memory, to, output);
}

void ServerRoutes::route_over_pcie(int from, int to, const Output& output) const {
  if (layout_->devices[to].kind == DeviceKind::memory) add_tcp(from, to, to, output);
  follow(host_, from, to, output);
}

// The CPU beside `memory` copies what a NIC sends out of it, and what a NIC receives into it.
void ServerRoutes::add_tcp(int from, int to, int memory, const Output& output) const {
  const bool received = layout_->devices[from].kind == DeviceKind::nic;
  if (!abilities_.tcp || (!received && layout_->devices[to].kind != DeviceKind::nic)) return;
  const int cable = layout_->tcp_cables[layout_->devices[memory].number];
  output.trunks->push_back({output.first_trunk + 2 * cable + static_cast<int>(received), output.weight});
}

Seconds ServerRoutes::follow(const NextHops& next_hops, int from, int to, const Output& output) const {
  Seconds latency;
  while (from != to) {
    const int arc = next_hops.arc(from, to);
    output.trunks->push_back({output.first_trunk + arc, output.weight});
    latency += layout_->cables[arc / 2].technology->latency;
    from = next_hops.graph.head(arc);
  }
  return latency;
}

}  // namespace clustersim
