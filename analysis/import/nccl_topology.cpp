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

// For a GPU whose PCI id is missing or unknown. RCCL's `sm` counts compute units, and its `gcn` is the architecture.
void guess_gpu(pugi::xml_node pci, FoundServer& server) {
  const pugi::xml_node gpu = pci.child("gpu");
  const std::string gcn = gpu.attribute("gcn").value();
  const bool amd = !gcn.empty() || !gpu.child("xgmi").empty() || attribute_starts(pci, "vendor", "0x1002");
  const unsigned capability = gpu.attribute("sm").as_uint();
  server.gpu = amd ? gpu_with_gcn(gcn) : gpu_with_capability(capability, !gpu.child("c2c").empty());
  if (!server.gpu.empty()) return;
  if (server.unknown_gpu.empty() && (!gcn.empty() || capability > 0))
    server.unknown_gpu = "architecture " + some_names({gcn.empty() ? fmt::format("sm_{}", capability) : gcn});
  const char* of_nvidia = server.pcie_generation >= 5 ? "h100-sxm" : "a100-sxm-80gb";
  server.gpu = amd ? "mi300x" : of_nvidia;
}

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
    server.unknown_gpu = fmt::format("PCI id {}{:#06x}", vendor == 0 ? "" : fmt::format("{:#06x}:", vendor), device);
  guess_gpu(usual.node, server);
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

int lanes_of(pugi::xml_node node) { return std::clamp(node.attribute("link_width").as_int(), 0, 256); }

// A server has one generation, so a switch's link of another gets the lanes that carry as much.
int lanes_at(int generation, pugi::xml_node node) {
  const int newer = generation_of_link(node) < 3 ? 0 : generation_of_link(node) - generation;
  return static_cast<int>(std::ceil(std::ldexp(lanes_of(node), newer)));
}

// Whether a switch above it has a link that carries less than will be simulated.
bool is_behind_narrow_link(const PciDevice& gpu, const FoundServer& server) {
  for (pugi::xml_node link = gpu.node.parent(); link != gpu.cpu; link = link.parent()) {
    const int lanes = lanes_at(server.pcie_generation, link);
    if (lanes > 0 && lanes < (link == gpu.top ? server.uplink_lanes : std::min(server.lanes, server.uplink_lanes)))
      return true;
  }
  return false;
}

void find_pcie_links(const std::vector<PciDevice>& gpus, FoundServer& server) {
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
    if (node != top) server.uplink_lanes = std::max(server.uplink_lanes, lanes_at(server.pcie_generation, top));
  }
  if (std::ranges::any_of(gpus, [&](const PciDevice& gpu) { return is_behind_narrow_link(gpu, server); })) {
    server.warnings.push_back(fmt::format(
        "Some PCIe switches above the GPUs have narrower or slower links than others. All are simulated with {} lanes, "
        "which pcie.uplink_lanes sets.",
        server.uplink_lanes));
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

std::vector<int> gpus_at(const std::vector<PciDevice>& gpus, const std::vector<pugi::xml_node>& places,
                         pugi::xml_node PciDevice::* place) {
  std::vector<int> counts(places.size());
  std::ranges::transform(places, counts.begin(),
                         [&](pugi::xml_node at) { return std::ranges::count(gpus, at, place); });
  return counts;
}

// Where only some GPUs are under switches, each other one counts as alone under its own.
std::vector<int> gpus_under_switches(const PciDevices& devices) {
  if (std::ranges::all_of(devices.gpus, [](const PciDevice& gpu) { return gpu.node == gpu.top; })) return {};
  return gpus_at(devices.gpus, devices.tops, &PciDevice::top);
}

void warn_of_lost_peer_links(const std::vector<PciDevice>& gpus, FoundServer& server) {
  const auto fewer_than = [](const char* link, int count) {
    return [=](const PciDevice& gpu) { return std::ranges::distance(gpu.node.child("gpu").children(link)) < count; };
  };
  if (server.interconnect == "xgmi" && std::ranges::any_of(gpus, fewer_than("xgmi", server.gpus - 1))) {
    server.warnings.emplace_back("xGMI does not join every two GPUs. It is simulated as if it did.");
  }
  if (server.interconnect == "pcie" && server.gpus > 1 && !std::ranges::all_of(gpus, fewer_than("nvlink", 1))) {
    server.warnings.emplace_back(
        "The GPUs have NVLinks that lead to no other GPU of the file. These are left out: set the interconnect if they "
        "join the GPUs.");
  }
}

// GPUDirect RDMA needs both ends, and a scenario has its key on the NICs.
void find_gpudirect(const std::vector<PciDevice>& gpus, FoundServer& server) {
  const auto lacking = std::ranges::count_if(
      gpus, [](const PciDevice& gpu) { return gpu.node.child("gpu").attribute("gdr").as_int(1) == 0; });
  if (lacking == 0 || !server.nic.gpudirect) return;
  server.nic.gpudirect = false;
  if (lacking < server.gpus)
    server.warnings.emplace_back("Only some GPUs have GPUDirect. All are simulated without it.");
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
  warn_of_lost_peer_links(devices.gpus, server);
  server.warn_if_uneven(gpus_at(devices.gpus, devices.cpus, &PciDevice::cpu), "NUMA nodes");
  set_compute_nics(server, nics_among(devices, server.warnings), switch_gpus);
  find_gpudirect(devices.gpus, server);
  return server;
}

}  // namespace clustersim
