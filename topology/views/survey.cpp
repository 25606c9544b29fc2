#include "topology/views/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "sim/results/metrics.h"
#include "topology/graph.h"

namespace clustersim {
namespace {

constexpr int most_gpus_in_a_matrix = 72;
constexpr std::size_t most_surveyed_leaves = 512;  // hop counts to more leaves than this are sampled

// The devices of each half are merged into one vertex, and only links of the tiers from `lowest` to `highest` count.
Bandwidth flow_between_halves(const Cluster& cluster, const std::vector<int>& devices, std::size_t first_half,
                              Tier lowest, Tier highest) {
  const int source = cluster.device_count();
  std::vector<int> vertex(source);
  std::iota(vertex.begin(), vertex.end(), 0);
  for (std::size_t i = 0; i < devices.size(); ++i) vertex[devices[i]] = i < first_half ? source : source + 1;
  std::vector<Graph::Edge> edges;
  cluster.each_link([&](const Link& link) {
    const auto tier = static_cast<Tier>(link.tier);
    if (tier < lowest || tier > highest || vertex[link.from] >= vertex[link.to]) return;
    edges.push_back({vertex[link.from], vertex[link.to], link.nominal.value});
  });
  return Bandwidth{Graph(source + 2, std::move(edges)).max_flow(source, source + 1)};
}

// Of all pairs of working NICs, the share that has each number of switches between them.
std::vector<Figures> hop_shares(const Cluster& cluster) {
  struct Leaf {
    NicId nic;
    double nics;
  };
  std::map<int, Leaf> leaves;
  for (NodeId node = 0; node < std::ssize(cluster.nodes()); ++node) {
    for (const NicId nic : cluster.working_nics(node)) {
      ++leaves.try_emplace(cluster.leaf_of(nic), Leaf{nic, 0}).first->second.nics;
    }
  }
  const std::size_t stride = (leaves.size() + most_surveyed_leaves - 1) / most_surveyed_leaves;
  std::map<int, double> pairs;
  double total = 0;
  std::size_t seen = 0;
  for (const auto& [to_device, to] : leaves) {
    if (seen++ % stride != 0) continue;
    for (const auto& [from_device, from] : leaves) {
      const double count = to.nics * (from_device == to_device ? from.nics - 1 : from.nics);
      if (count > 0) pairs[cluster.switch_hops(from.nic, to.nic)] += count;
      total += count;
    }
  }
  std::vector<Figures> shares;
  shares.reserve(pairs.size());
  for (const auto& [hops, count] : pairs) {
    shares.push_back({figure("switches", when(hops > 0, hops)), {"share", count / total, {Unit::share}}});
  }
  return shares;
}

std::string path_label(const Path& path, const Server& server) {
  constexpr std::array labels{"X", "", "PIX", "PXB", "PHB", "SYS"};
  if (path.kind != PathClass::peer) return labels[static_cast<std::size_t>(path.kind)];
  return server.interconnect == Interconnect::xgmi ? "XGMI" : fmt::format("NV{}", path.peer_links);
}

// Like nvidia-smi, it shows the hardware, whether or not software uses peer-to-peer.
Figures path_matrix(Server server) {
  if (server.gpus > most_gpus_in_a_matrix) return {};
  server.p2p = true;
  const Cluster alone({.nodes = {{"", {.server = server}}}}, 0);
  Figures rows;
  for (GpuId from = 0; from < server.gpus; ++from) {
    Figures row;
    for (GpuId to = 0; to < server.gpus; ++to)
      row.push_back({fmt::format("GPU{}", to), path_label(alone.path(from, to), server)});
    for (NicId to = 0; to < server.nics.count; ++to) {
      row.push_back({fmt::format("NIC{}", to), path_label(alone.path_to_nic(from, to), server)});
    }
    rows.push_back({fmt::format("GPU{}", from), std::move(row)});
  }
  return rows;
}

// A spec has 0 for an amount that is not known.
Figure spec_figure(std::string_view key, auto amount) { return figure(key, when(amount > decltype(amount){}, amount)); }

Figures group_figures(const Named<NodeGroup>& named) {
  const NodeGroup& group = named.value;
  const Server& server = group.server;
  return {{"server", server.name},
          {"nodes", group.count},
          {"gpus_per_node", server.gpus},
          {"schedulable_gpus_per_node", group.gpus_per_node()},
          figure("nvlink_domain", when(group.domain_spans_servers(), group.nvlink_domain)),
          figure("nvlink_racks", when(server.nvlink_rack.has_value(), group.nvlink_racks())),
          {"p2p", group.has_p2p()},
          {"nics_per_node", server.nics.count},
          {"ports_per_nic", server.nics.ports},
          spec_figure("nic_bytes_per_s", server.nics.rate),
          {"pcie_generation", server.pcie_generation()},
          {"pcie_switches", server.pcie_switch_count() + server.pcie.upper_switches},
          spec_figure("cpu_cores", std::int64_t{server.cpu.cores} * server.socket_count()),
          spec_figure("memory_bytes", server.memory),
          spec_figure("storage_bytes", server.storage.capacity),
          spec_figure("storage_bytes_per_s", server.storage.bandwidth),
          {"matrix", path_matrix(server)}};
}

Figures part_figures(const std::string& part, Figure::Value group, const std::string& model, std::int64_t count,
                     Power power, Money price, bool owned) {
  return {
      {"part", part},   {"group", std::move(group)},   {"model", model},
      {"count", count}, spec_figure("power_w", power), owned ? figure("price", Money{}) : spec_figure("price", price),
      {"owned", owned}};
}

std::vector<Figures> parts_list(const ClusterSpec& spec, std::int64_t switches) {
  std::vector<Figures> parts;
  for (const auto& [name, group] : spec.nodes) {
    const Server& server = group.server;
    const std::int64_t count = group.count;
    const Nics& nics = server.nics;
    parts.push_back(part_figures("server", name, server.name, count, {}, server.price, group.owned));
    parts.push_back(part_figures("gpu", name, server.gpu.name, count * server.gpus, server.gpu.power_limit,
                                 server.gpu.price, group.owned));
    parts.push_back(part_figures("cpu", name, server.cpu.name, count * server.socket_count(), server.cpu.power_limit,
                                 server.cpu.price, group.owned));
    if (nics.count > 0)
      parts.push_back(part_figures("nic", name, nics.name, count * nics.count, nics.power, nics.price, group.owned));
    if (const std::optional<NvlinkRack>& rack = server.nvlink_rack) {
      parts.push_back(
          part_figures("rack", name, "nvlink-rack", group.nvlink_racks(), rack->power, rack->price, group.owned));
    }
  }
  const SwitchModel& model = spec.fabric.switch_model;
  const bool all_owned = std::ranges::all_of(spec.nodes, [](const auto& group) { return group.value.owned; });
  if (switches > 0)
    parts.push_back(part_figures("switch", {}, model.name, switches, model.power, model.price, all_owned));
  if (spec.storage)
    parts.push_back(part_figures("storage", {}, "file-system", 1, {}, spec.storage->price, spec.storage->owned));
  return parts;
}

// A failed cable was bought all the same.
std::map<Tier, std::int64_t> installed_cables(const Cluster& cluster) {
  const auto count = [](const Cluster& whole) {
    std::map<Tier, std::int64_t> cables;
    whole.each_link(
        [&](const Link& link) { cables[static_cast<Tier>(link.tier)] += static_cast<int>(link.from < link.to); });
    return cables;
  };
  const ClusterSpec& spec = cluster.spec();
  return spec.degraded_links.empty() ? count(cluster) : count(Cluster({spec.nodes, spec.fabric, {}}, 0));
}

Figure::Value fabric_figures(const Cluster& cluster) {
  if (!cluster.has_fabric()) return {};
  const Fabric& fabric = cluster.spec().fabric;
  const Registry<Routing> routings = routing_names();
  const auto routing = std::ranges::find(routings, fabric.routing_used(), &Named<Routing>::value);
  return Figures{{"kind", fabric.kind.name},
                 {"technology", fabric.technology.name},
                 {"routing", routing->name},
                 {"oversubscription", cluster.oversubscription()}};
}

Figure::Value file_system_figures(const std::optional<FileSystem>& storage) {
  if (!storage) return {};
  return Figures{{"network", std::string(storage->network == StorageNetwork::compute ? "compute" : "storage")},
                 spec_figure("capacity_bytes", storage->capacity),
                 figure("read_bytes_per_s", storage->bandwidth),
                 figure("write_bytes_per_s", storage->write_bandwidth.value_or(storage->bandwidth))};
}

}  // namespace

Bandwidth bisection_bandwidth(const Cluster& cluster) {
  const std::span<const Node> nodes = cluster.nodes();
  std::vector<int> devices;
  if (cluster.has_fabric()) {
    for (NicId nic = 0; nic < nodes.back().first_nic + nodes.back().nics; ++nic)
      devices.push_back(cluster.device_of_nic(nic));
    return flow_between_halves(cluster, devices, nodes[nodes.size() / 2].first_nic, Tier::nic, Tier::core);
  }
  for (GpuId gpu = 0; gpu < cluster.gpu_count(); ++gpu) {
    if (devices.empty() || devices.back() != cluster.device_of(gpu)) devices.push_back(cluster.device_of(gpu));
  }
  if (devices.size() < 2) return {};
  const bool over_peer_links = cluster.path(0, cluster.gpu_count() - 1).kind == PathClass::peer;
  return flow_between_halves(cluster, devices, devices.size() / 2, over_peer_links ? Tier::nvlink : Tier::c2c,
                             over_peer_links ? Tier::xgmi : Tier::inter_socket);
}

Figures survey(const Cluster& cluster) {
  std::map<DeviceKind, std::int64_t> devices;
  for (int device = 0; device < cluster.device_count(); ++device) ++devices[cluster.device_kind(device)];
  std::map<Tier, std::int64_t> cables = installed_cables(cluster);
  Figures groups;
  for (const auto& group : cluster.spec().nodes) groups.push_back({group.name, group_figures(group)});
  const std::int64_t switches = devices[DeviceKind::leaf] + devices[DeviceKind::spine] + devices[DeviceKind::core];
  return {{"gpus", cluster.physical_gpu_count()},
          {"schedulable_gpus", cluster.gpu_count()},
          {"nodes", std::ssize(cluster.nodes())},
          {"nics", devices[DeviceKind::nic]},
          {"fabric", fabric_figures(cluster)},
          {"switches", Figures{{"leaf", devices[DeviceKind::leaf]},
                               {"spine", devices[DeviceKind::spine]},
                               {"core", devices[DeviceKind::core]}}},
          {"cables", cables[Tier::nic] + cables[Tier::uplink] + cables[Tier::core]},
          {"cables_by_tier",
           Figures{{"nic", cables[Tier::nic]}, {"uplink", cables[Tier::uplink]}, {"core", cables[Tier::core]}}},
          figure("bisection_bytes_per_s", bisection_bandwidth(cluster)),
          {"hops", hop_shares(cluster)},
          {"storage", file_system_figures(cluster.spec().storage)},
          {"parts", parts_list(cluster.spec(), switches)},
          {"groups", std::move(groups)}};
}

}  // namespace clustersim
