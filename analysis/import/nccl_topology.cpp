// NCCL's topology XML: a full dump, or a cloud's file that gives only the PCI classes.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <pugixml.hpp>

#include "analysis/import/findings.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

constexpr std::size_t most_pci_devices = 1024;

struct PciDevice {
  pugi::xml_node node;
  pugi::xml_node root;  // the PCIe switch that joins it to the CPU; null when there is none
};

struct PciDevices {
  std::vector<PciDevice> gpus, nics;
  int cpus = 0;  // with GPUs
};

bool attribute_starts(pugi::xml_node node, const char* name, std::string_view start) {
  return lower_case(node.attribute(name).value()).starts_with(start);
}

// A PCIe switch's ports appear as switches nested in it, so only the outermost counts, as in NCCL.
PciDevices pci_devices_of(pugi::xml_node system) {
  PciDevices devices;
  for (const pugi::xml_node cpu : system.children("cpu")) {
    if (!attribute_starts(cpu, "host_hash", lower_case(system.child("cpu").attribute("host_hash").value()))) continue;
    const std::size_t gpus_before = devices.gpus.size();
    for (const pugi::xml_node top : cpu.children()) {
      const auto classify = [&](pugi::xml_node node) {
        const PciDevice device{node, node == top ? pugi::xml_node() : top};
        if (!node.child("gpu").empty() || attribute_starts(node, "class", "0x03") ||
            attribute_starts(node, "class", "0x12"))
          devices.gpus.push_back(device);
        if (!node.child("nic").empty() || attribute_starts(node, "class", "0x02")) devices.nics.push_back(device);
        return false;
      };
      classify(top);
      top.find_node(classify);
    }
    devices.cpus += static_cast<int>(devices.gpus.size() > gpus_before);
  }
  return devices;
}

// 8 GT/s is generation 3, and each later one doubles it. 0 for a slower or an idle link.
int generation_of_link(pugi::xml_node node) {
  const double speed = node.attribute("link_speed").as_double();
  return speed >= 8 && speed <= 128 ? std::ilogb(speed) : 0;
}

void identify_gpu(pugi::xml_node pci, FoundServer& server) {
  const std::map<unsigned, const char*> by_device{{0x20b0, "a100-sxm-40gb"},
                                                  {0x20b2, "a100-sxm-80gb"},
                                                  {0x20f1, "a100-pcie-40gb"},
                                                  {0x20b5, "a100-pcie-80gb"},
                                                  {0x20b7, "a30"},
                                                  {0x2230, "rtx-a6000"},
                                                  {0x2235, "a40"},
                                                  {0x2236, "a10"},
                                                  {0x2321, "h100-nvl"},
                                                  {0x2329, "h20"},
                                                  {0x2330, "h100-sxm"},
                                                  {0x2331, "h100-pcie"},
                                                  {0x2335, "h200-sxm"},
                                                  {0x233b, "h200-nvl"},
                                                  {0x2342, "gh200"},
                                                  {0x2684, "rtx-4090"},
                                                  {0x26b9, "l40s"},
                                                  {0x27b8, "l4"},
                                                  {0x2901, "b200"},
                                                  {0x2941, "gb200"},
                                                  {0x2b85, "rtx-5090"},
                                                  {0x3182, "b300"},
                                                  {0x31c2, "gb300"},
                                                  {0x74a1, "mi300x"},
                                                  {0x74a5, "mi325x"}};
  const std::map<unsigned, const char*> by_capability{{70, "v100-sxm-32gb"}, {75, "t4"},    {80, "a100-sxm-80gb"},
                                                      {86, "a40"},           {89, "l40s"},  {90, "h100-sxm"},
                                                      {100, "b200"},         {103, "b300"}, {120, "rtx-pro-6000"}};
  const auto device = by_device.find(pci.attribute("device").as_uint());
  const auto capability = by_capability.find(pci.child("gpu").attribute("sm").as_uint());
  server.gpu_is_guess = device == by_device.end();
  if (!server.gpu_is_guess) {
    server.gpu = device->second;
  } else if (attribute_starts(pci, "vendor", "0x1002")) {
    server.gpu = "mi300x";
  } else if (capability != by_capability.end()) {
    server.gpu = capability->second;
  } else {
    server.gpu = server.pcie_generation >= 5 ? "h100-sxm" : "a100-sxm-80gb";
  }
}

void find_peer_links(const std::vector<PciDevice>& gpus, FoundServer& server) {
  std::vector links(gpus.size(), std::vector<int>(gpus.size()));
  int to_switches = 0;
  bool dumped = false;
  for (std::size_t from = 0; from < gpus.size(); ++from) {
    const pugi::xml_node gpu = gpus[from].node.child("gpu");
    dumped = dumped || !gpu.empty();
    if (!gpu.child("xgmi").empty()) server.interconnect = "xgmi";
    int switched = 0;
    for (const pugi::xml_node link : gpu.children("nvlink")) {
      const int count = std::clamp(link.attribute("count").as_int(), 0, 100);
      if (attribute_starts(link, "tclass", "0x068000")) switched += count;
      for (std::size_t to = 0; to < gpus.size(); ++to) {
        const std::string bus = lower_case(gpus[to].node.attribute("busid").value());
        if (to != from && bus == lower_case(link.attribute("target").value()))
          links[from][to] = links[to][from] = count;
      }
    }
    to_switches = std::max(to_switches, switched);
  }
  if (to_switches > 0) {
    server.interconnect = "nvswitch";
    server.nvlinks = to_switches;
  } else if (dumped && server.interconnect.empty()) {
    server.set_interconnect(links);
  }
}

void find_nics(const PciDevices& devices, FoundServer& server) {
  const auto beside_gpu = [&](const PciDevice& nic) {
    return !nic.root.empty() && std::ranges::find(devices.gpus, nic.root, &PciDevice::root) != devices.gpus.end();
  };
  const bool any_beside = std::ranges::any_of(devices.nics, beside_gpu);
  int beside = 0;
  int others = 0;
  for (const PciDevice& nic : devices.nics) {
    const auto nets = nic.node.child("nic").children("net");
    (beside_gpu(nic) ? beside : others) += std::max(1, static_cast<int>(std::distance(nets.begin(), nets.end())));
    if (any_beside && !beside_gpu(nic)) continue;
    for (const pugi::xml_node net : nets) {
      server.nic_rate = std::max(server.nic_rate, Bandwidth{net.attribute("speed").as_int() * 1e6 / 8});
    }
    const bool amazon = attribute_starts(nic.node, "vendor", "0x1d0f");
    server.technology = attribute_starts(nic.node, "class", "0x0207") ? "infiniband" : (amazon ? "efa" : "roce");
  }
  server.set_nics(beside, others);
}

}  // namespace

bool is_nccl_topology(const InputFile& file) { return file.text.find("<system") != std::string::npos; }

FoundServer read_nccl_topology(const InputFile& file) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(file.text.data(), file.text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    throw LocatedError(file, std::min(static_cast<std::size_t>(parsed.offset), file.text.size()),
                       "this XML is broken or cut short: " + lower_case(parsed.description()));
  }
  const PciDevices devices = pci_devices_of(document.child("system"));
  if (devices.gpus.empty() || devices.gpus.size() + devices.nics.size() > most_pci_devices) {
    throw LocatedError(file, file.text.find("<system"),
                       fmt::format("this topology has {} GPUs (<pci> with class 0x03... or a <gpu>), and needs 1 to {} "
                                   "devices. NCCL_TOPO_DUMP_FILE makes a complete one",
                                   devices.gpus.size(), most_pci_devices));
  }
  FoundServer server{.gpus = static_cast<int>(devices.gpus.size()), .numa_nodes = devices.cpus, .switches = 0};
  pugi::xml_node last_root;
  for (const auto& [node, root] : devices.gpus) {
    server.pcie_generation = std::max({server.pcie_generation, generation_of_link(node), generation_of_link(root)});
    server.lanes = std::max(server.lanes, node.attribute("link_width").as_int());
    server.uplink_lanes = std::max(server.uplink_lanes, root.attribute("link_width").as_int());
    if (!root.empty() && std::exchange(last_root, root) != root) ++*server.switches;
  }
  if (std::ranges::any_of(devices.gpus, [&](const PciDevice& gpu) {
        const int lanes = gpu.node.attribute("link_width").as_int();
        return lanes > 0 && lanes < server.lanes;
      })) {
    server.warnings.push_back(
        fmt::format("Some GPUs have fewer PCIe lanes than others. All are simulated with {}.", server.lanes));
  }
  identify_gpu(devices.gpus.front().node, server);
  find_peer_links(devices.gpus, server);
  find_nics(devices, server);
  return server;
}

}  // namespace clustersim
