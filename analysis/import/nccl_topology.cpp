// NCCL's topology XML: a full dump, or a cloud's file that gives only the PCI classes.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/import/compute_nics.h"
#include "analysis/import/gpu_ids.h"
#include "analysis/import/nccl_tree.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

constexpr std::size_t most_pci_devices = 1024;
constexpr int most_xml_depth = 32;

// Counts the elements that the readers go through more than once.
struct XmlSize : pugi::xml_tree_walker {
  std::size_t nets = 0;
  int deepest = 0;

  bool for_each(pugi::xml_node& node) override {
    nets += static_cast<std::size_t>(std::string_view(node.name()) == "net");
    deepest = std::max(deepest, depth());
    return true;
  }
};

void identify_gpu(const std::vector<PciDevice>& gpus, FoundServer& server) {
  const auto id_of = [](const PciDevice& gpu) {
    return std::pair(gpu.node.attribute("vendor").as_uint(), gpu.node.attribute("device").as_uint());
  };
  const auto like = [&](const PciDevice& gpu) { return std::ranges::count(gpus, id_of(gpu), id_of); };
  const PciDevice& usual = *std::ranges::max_element(gpus, {}, like);
  if (like(usual) < server.gpus) {
    server.warnings.push_back(
        fmt::format("The GPUs have different PCI ids. All are simulated like the {} with {:#06x}.", like(usual),
                    id_of(usual).second));
  }
  if (!usual.node.child("gpu").next_sibling("gpu").empty()) {
    server.warnings.emplace_back("The GPUs are partitioned. They are simulated whole.");
  }
  const auto [vendor, device] = id_of(usual);
  server.gpu = gpu_with_pci_id(vendor, device);
  server.gpu_is_guess = server.gpu.empty();
  if (!server.gpu_is_guess) return;
  if (device != 0)
    server.unknown_gpu_id =
        vendor == 0 ? fmt::format("{:#06x}", device) : fmt::format("{:#06x}:{:#06x}", vendor, device);
  const pugi::xml_node gpu = usual.node.child("gpu");
  server.gpu =
      vendor == 0x1002 ? "mi300x" : gpu_with_capability(gpu.attribute("sm").as_uint(), !gpu.child("c2c").empty());
  if (server.gpu.empty()) server.gpu = server.pcie_generation >= 5 ? "h100-sxm" : "a100-sxm-80gb";
}

// Broadcom's switches show their ports as a second level, which NCCL too takes for none.
bool is_under_inner_switch(const PciDevice& gpu, const std::vector<PciDevice>& gpus) {
  if (gpu.node == gpu.top || attribute_starts(gpu.top, "vendor", "0x1000")) return false;
  const auto gpus_under = [&](pugi::xml_node above) {
    return std::ranges::count_if(gpus, [&](const PciDevice& other) { return is_under(other.node, above); });
  };
  const auto neighbours = gpus_under(gpu.node.parent());
  return neighbours > 1 && neighbours < gpus_under(gpu.top);
}

void find_pcie_links(const std::vector<PciDevice>& gpus, FoundServer& server) {
  const auto lanes_of = [](pugi::xml_node node) { return std::clamp(node.attribute("link_width").as_int(), 0, 256); };
  int of_switches = 0;
  for (const PciDevice& gpu : gpus) {
    server.pcie_generation = std::max(server.pcie_generation, generation_of_link(gpu.node));
    of_switches = std::max(of_switches, generation_of_link(gpu.top));
    server.lanes = std::max(server.lanes, lanes_of(gpu.node));
  }
  // An idle GPU slows its link down.
  if (server.pcie_generation < 3) server.pcie_generation = of_switches < 3 ? 0 : of_switches;
  bool some_slower = false;
  for (const auto& [node, top, cpu] : gpus) {
    some_slower |= (lanes_of(node) > 0 && lanes_of(node) < server.lanes) ||
                   (generation_of_link(node) >= 3 && generation_of_link(node) < server.pcie_generation);
    if (node == top) continue;
    // A server has one generation, so an uplink of another gets the lanes that carry as much.
    const int newer = generation_of_link(top) < 3 ? 0 : generation_of_link(top) - server.pcie_generation;
    server.uplink_lanes = std::max(server.uplink_lanes, static_cast<int>(std::ceil(std::ldexp(lanes_of(top), newer))));
  }
  if (some_slower) {
    server.warnings.push_back(fmt::format(
        "Some GPUs have fewer PCIe lanes than others, or slower ones. All are simulated with {} of the fastest.",
        server.lanes));
  }
  if (std::ranges::any_of(gpus, [&](const PciDevice& gpu) { return is_under_inner_switch(gpu, gpus); })) {
    server.warnings.emplace_back(
        "The GPUs are under nested PCIe switches, and only the outermost are simulated. For two levels, set "
        "pcie.upper_switches.");
  }
}

// Where only some GPUs are under switches, each other one counts as alone under its own.
std::vector<int> gpus_under_switches(const PciDevices& devices) {
  std::vector<int> counts;
  if (std::ranges::all_of(devices.gpus, [](const PciDevice& gpu) { return gpu.node == gpu.top; })) return counts;
  for (const pugi::xml_node top : devices.tops)
    counts.push_back(static_cast<int>(std::ranges::count(devices.gpus, top, &PciDevice::top)));
  return counts;
}

void find_peer_links(const std::vector<PciDevice>& gpus, FoundServer& server) {
  std::vector links(gpus.size(), std::vector<int>(gpus.size()));
  std::set<int> to_switches;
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
    if (!gpu.empty()) to_switches.insert(switched);
  }
  if (dumped && *to_switches.rbegin() > 0) {
    server.interconnect = "nvswitch";
    server.nvlinks = *to_switches.rbegin();
    if (to_switches.size() > 1) {
      server.warnings.push_back(
          fmt::format("Some GPUs have fewer NVLinks than others. All are simulated with {}.", server.nvlinks));
    }
  } else if (dumped && server.interconnect.empty()) {
    server.set_interconnect(links);
  }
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
  XmlSize size;
  document.traverse(size);
  if (size.nets > most_pci_devices || size.deepest > most_xml_depth) {
    throw LocatedError(
        file, 0,
        fmt::format("a topology may have up to {} <net> elements and {} levels", most_pci_devices, most_xml_depth));
  }
  const PciDevices devices = pci_devices_of(document.child("system"));
  if (devices.gpus.empty() || devices.gpus.size() + devices.nics.size() > most_pci_devices) {
    throw LocatedError(file, file.text.find("<system"),
                       fmt::format("this topology has {} GPUs (<pci> with class 0x03... or a <gpu>), and needs 1 to {} "
                                   "devices. NCCL_TOPO_DUMP_FILE makes a complete one",
                                   devices.gpus.size(), most_pci_devices));
  }
  const std::vector<int> switch_gpus = gpus_under_switches(devices);
  FoundServer server{.gpus = static_cast<int>(devices.gpus.size()),
                     .numa_nodes = static_cast<int>(devices.cpus.size()),
                     .switches = static_cast<int>(switch_gpus.size())};
  find_pcie_links(devices.gpus, server);
  identify_gpu(devices.gpus, server);
  find_peer_links(devices.gpus, server);
  set_compute_nics(server, nics_among(devices, server.warnings), switch_gpus);
  return server;
}

}  // namespace clustersim
