#include "analysis/import/server_yaml.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/import/fabric_yaml.h"
#include "analysis/studies/designs.h"

namespace clustersim {
namespace {

constexpr int most_nic_ports = 8;

std::string gpu_line(const FoundServer& found, const Gpu& gpu, const ImportOptions& options, ImportedCluster& result) {
  const PeerLink& link = gpu.peer_link;
  if (found.nvlinks > 0 && (link.rate == Bandwidth{} || !link.technology.name.starts_with("nvlink"))) {
    throw InputError(
        fmt::format("the file shows NVLinks, and the GPU '{}' has none. Name another with --gpu.", gpu.name));
  }
  if (options.gpu.empty() && !found.unknown_gpu.empty()) {
    result.warn(fmt::format("The GPU's {} is not known, so '{}' is only a guess. Name it with --gpu.",
                            found.unknown_gpu, gpu.name));
  } else if (!found.gpu_is_guess && found.gpu != gpu.name) {
    result.warn(
        fmt::format("The GPU's PCI id is that of '{}'. It is simulated as '{}', as --gpu says.", found.gpu, gpu.name));
  }
  const std::string entry = found.nvlinks == 0 || found.nvlinks == link.links
                                ? gpu.name
                                : fmt::format("{{base: {}, peer_link: {{links: {}, rate: {:g} GB/s}}}}", gpu.name,
                                              found.nvlinks, link.rate.value / 1e9 * found.nvlinks / link.links);
  return result.line(4, "gpu", entry, options.gpu.empty() && found.gpu_is_guess, "set with --gpu");
}

const char* usual_interconnect(const Gpu& gpu) {
  if (gpu.peer_link.technology.name == "xgmi") return "xgmi";
  return !is_card(gpu) && gpu.peer_link.technology.name.starts_with("nvlink") ? "nvswitch" : "pcie";
}

// For NICs whose rate nothing tells: they fill a GPU's slot, which those that outnumber the GPUs share.
Bandwidth likely_nic_rate(int count, const FoundServer& found, const Server& server) {
  if (server.nics.rate > Bandwidth{}) return server.nics.rate;
  const int generation = found.pcie_generation > 0 ? found.pcie_generation : server.pcie_generation();
  return nic_slot_rate(generation, 16) * std::min(1.0, static_cast<double>(server.gpus) / count);
}

// What PCIe leaves for each of `count` NICs, or 0 if that is not known.
Bandwidth slot_share(int count, const FoundServer& found) {
  const bool are_ports = count > found.nics && count <= found.nics * found.nic.ports;
  return found.nic.slot_rate * (are_ports ? static_cast<double>(found.nics) / count : 1);
}

}  // namespace

std::string server_yaml(const FoundServer& found, const Gpu& gpu, const ImportOptions& options,
                        ImportedCluster& result) {
  std::string text = gpu_line(found, gpu, options, result);
  text += result.line(4, "gpus", std::to_string(found.gpus));
  text += result.line(4, "interconnect", found.interconnect.empty() ? usual_interconnect(gpu) : found.interconnect,
                      found.interconnect.empty(), "the usual for this GPU");
  if (found.nvlinks > 0 && !gpu.p2p) text += result.line(4, "p2p", "true");  // or a GeForce's bridge would stay idle
  if (found.numa_nodes > 0) {
    const bool sub_numa = found.numa_nodes > 2 && gpu.coherent_link.rate == Bandwidth{};
    text += result.line(4, "sockets", std::to_string(sub_numa ? 2 : found.numa_nodes), sub_numa,
                        fmt::format("the GPUs are on {} NUMA nodes", found.numa_nodes));
  }
  text += result.line(4, "cpu", "generic", true, "see 'clustersim catalog cpus'");
  std::string pcie = found.switches ? result.line(5, "switches", std::to_string(*found.switches)) : "";
  for (const auto& [key, value] : {std::pair{"upper_switches", found.upper_switches},
                                   {"generation", found.pcie_generation},
                                   {"lanes", found.lanes},
                                   {"uplink_lanes", found.uplink_lanes}}) {
    if (value > 0) pcie += result.line(5, key, std::to_string(value));
  }
  if (found.switches > 0 && found.nics > 0 && found.nic.pcie_switch < 0) pcie += result.line(5, "nics_on_cpus", "true");
  if (found.pcie_generation == 0) pcie += result.line(5, "generation", "auto", true, "the GPU's, at 16 lanes");
  return text + "        pcie:\n" + pcie;
}

int ports_of_each(int nics, const FoundServer& found) {
  return nics <= found.nics ? std::min(found.nic.ports, most_nic_ports) : 1;
}

std::string nics_yaml(int count, Bandwidth cable_rate, const FoundServer& found, const Server& server,
                      const ImportOptions& options, ImportedCluster& result) {
  const bool cabled = cable_rate > Bandwidth{};
  const bool counted = options.nics || cabled;
  if (!counted && !found.nics_left_out.empty()) {
    result.warn(
        fmt::format("Of {} NICs, only {} {} taken for the compute fabric. These are slower, further from the GPUs, "
                    "without RDMA or extra, and so seem to be for storage or management: {}. --nics sets the number.",
                    found.nics + found.nics_left_out.size(), found.nics, found.nics == 1 ? "is" : "are",
                    some_names(found.nics_left_out)));
  }
  const int ports = cabled ? 1 : ports_of_each(count, found);
  const Bandwidth stated = options.nic_rate > Bandwidth{} ? options.nic_rate : found.nic.port_rate;
  const Bandwidth known = (cabled ? cable_rate : stated) * ports;
  Bandwidth rate = known > Bandwidth{} ? known : likely_nic_rate(count, found, server);
  if (const Bandwidth slot = slot_share(count, found); slot > Bandwidth{} && slot < rate) {
    // A cloud's file makes its links up, so --nic-rate holds in any slot.
    rate = std::max(slot, options.nic_rate);
    if (known > Bandwidth{}) {
      result.warn(fmt::format("A NIC's {} {}, and its PCIe slot leaves it about {}. It is simulated at {}.",
                              ports > 1 ? fmt::format("{} ports have", ports) : "port has", in_gigabits(known),
                              in_gigabits(slot), in_gigabits(rate)));
    }
  }
  std::string text = "        nics:\n";
  text += result.line(5, "count", std::to_string(count), !counted && (found.nics == 0 || !found.nics_left_out.empty()),
                      "set with --nics");
  text += result.line(5, "rate", in_gigabits(rate), known == Bandwidth{}, "set with --nic-rate");
  if (ports > 1) text += result.line(5, "ports", std::to_string(ports));
  if (!found.nic.gpudirect && found.nic.technology != "ethernet") text += result.line(5, "gpudirect", "false");
  return text;
}

}  // namespace clustersim
