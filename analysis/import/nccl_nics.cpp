// The NICs of NCCL's topology XML. A <nic> is a card, and each <net> in it a port or several that NCCL has fused.

#include <algorithm>
#include <set>

#include "analysis/import/nccl_tree.h"
#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

bool name_starts(pugi::xml_node net, std::initializer_list<std::string_view> starts) {
  return starts_with_any(net.attribute("name").value(), starts);
}

// NCCL's socket transport gives the kernel's name of an interface, port 0 and no GPUDirect. RDMA's ports count from 1.
bool is_socket_device(pugi::xml_node net) {
  if (net.attribute("gdr").as_int() == 1 || name_starts(net, {"mlx", "rdma", "cxi"})) return false;
  return net.attribute("port").as_int(1) == 0 || name_starts(net, {"en", "eth", "em", "bond", "ib0", "ib1"});
}

void set_technology(FoundNic& nic, pugi::xml_node pci, pugi::xml_node net) {
  const bool amazon = attribute_starts(pci, "vendor", "0x1d0f");
  const bool ena = amazon && attribute_starts(pci, "device", "0xec");
  nic.technology_is_guess = false;
  if (ena || is_socket_device(net)) {
    nic.technology = "ethernet";
    nic.technology_is_guess = !ena && net.attribute("port").as_int() > 0;  // an RDMA device may have any name
  } else if (amazon) {
    nic.technology = "efa";
  } else if (name_starts(net, {"cxi"})) {
    nic.technology = "slingshot";
  } else if (name_starts(net, {"hfi"}) || attribute_starts(pci, "class", "0x0208")) {
    nic.technology = "omni-path";
  } else if (attribute_starts(pci, "class", "0x0207")) {
    nic.technology = "infiniband";
  } else if (attribute_starts(pci, "class", "0x0200")) {
    nic.technology = "roce";
    nic.technology_is_guess = net.attribute("port").as_int() <= 0 && !name_starts(net, {"mlx"});
  } else {
    const std::string named = technology_of_device(nic.name);
    nic.technology = named.empty() ? "infiniband" : named;
    nic.technology_is_guess = true;
  }
}

// Leaves out those that are not for collectives, and the parts of a fused one. A cloud's file has none, which gives one
// null.
std::vector<pugi::xml_node> nets_of(pugi::xml_node device, const std::vector<std::string_view>& fused) {
  std::vector<pugi::xml_node> nets;
  const auto add = [&](pugi::xml_node nic) {
    for (const pugi::xml_node net : nic.children("net")) nets.push_back(net);
  };
  add(device);
  for (const pugi::xml_node nic : device.children("nic")) add(nic);
  if (nets.empty()) return {pugi::xml_node()};
  std::erase_if(nets, [&](pugi::xml_node net) {
    return net.attribute("net").as_int(1) == 0 ||
           std::ranges::binary_search(fused, std::string_view(net.attribute("name").value()));
  });
  return nets;
}

// "mlx5_0+mlx5_1" stands for both.
std::vector<std::string_view> fused_names(const PciDevices& devices) {
  std::vector<std::string_view> names;
  for (const PciDevice& device : devices.nics) {
    for (const pugi::xml_node net : nets_of(device.node, {})) {
      const std::vector<std::string_view> parts = split(net.attribute("name").value(), "+");
      if (parts.size() > 1) names.insert(names.end(), parts.begin(), parts.end());
    }
  }
  std::ranges::sort(names);
  return names;
}

int position_in(const std::vector<pugi::xml_node>& nodes, pugi::xml_node node) {
  const auto found = std::ranges::find(nodes, node);
  return found == nodes.end() ? -1 : static_cast<int>(found - nodes.begin());
}

FoundNic nic_of(const PciDevices& devices, const PciDevice& device, pugi::xml_node net) {
  FoundNic nic{.name = net.attribute("name").as_string(device.node.attribute("busid").as_string("unnamed"))};
  set_technology(nic, device.node, net);
  nic.gpudirect = net.attribute("gdr").as_int(1) != 0;
  nic.is_virtual = name_starts(net, {"docker", "virbr", "veth", "br-", "cni", "cali", "flannel", "tun", "tailscale"});
  nic.ports = 1 + static_cast<int>(std::ranges::count(nic.name, '+'));
  nic.port_rate = Bandwidth{std::max(0, net.attribute("speed").as_int()) * 1e6 / 8} / nic.ports;
  const bool in_gpu = std::ranges::count(devices.gpus, device.top, &PciDevice::node) > 0;  // only in a broken file
  nic.pcie_switch = in_gpu ? -1 : position_in(devices.tops, device.top);
  nic.socket = position_in(devices.cpus, device.cpu);
  return nic;
}

// The functions of one card, such as 0000:51:00.0 and 0000:51:00.1, are in one slot.
bool share_a_slot(pugi::xml_node a, pugi::xml_node b) {
  const std::string_view first = a.attribute("busid").value();
  const std::string_view second = b.attribute("busid").value();
  if (first.empty()) return a == b && std::string_view(a.name()) == "pci";
  return a == b || (a.parent() == b.parent() && first != second &&
                    first.substr(0, first.find('.')) == second.substr(0, second.find('.')));
}

struct NicCard {
  FoundNic nic;
  pugi::xml_node pci;

  bool is_like(const FoundNic& other) const {
    return nic.technology == other.technology && nic.port_rate == other.port_rate;
  }
};

// The narrowest link on the way to a GPU or to the CPU. Like cards under one switch share its link.
Bandwidth slot_rate_of(const NicCard& card, const std::vector<NicCard>& cards, const PciDevices& devices) {
  Bandwidth least;
  for (pugi::xml_node link = card.pci; std::string_view(link.name()) == "pci"; link = link.parent()) {
    if (std::ranges::any_of(devices.gpus, [&](const PciDevice& gpu) { return is_under(gpu.node, link); })) break;
    const int generation = generation_of_link(link);
    const int lanes = link.attribute("link_width").as_int();
    if (generation == 0 || lanes <= 0) continue;
    const auto sharing = std::ranges::count_if(
        cards, [&](const NicCard& other) { return other.is_like(card.nic) && is_under(other.pci, link); });
    const Bandwidth rate = nic_slot_rate(generation, lanes) / static_cast<double>(sharing);
    if (least == Bandwidth{} || rate < least) least = rate;
  }
  return least;
}

}  // namespace

std::vector<FoundNic> nics_among(const PciDevices& devices, std::vector<std::string>& warnings) {
  const std::vector<std::string_view> fused = fused_names(devices);
  std::vector<NicCard> cards;
  std::set<std::pair<std::string, int>> ports;  // by GUID and number
  bool in_two_slots = false;
  for (const PciDevice& device : devices.nics) {
    for (const pugi::xml_node net : nets_of(device.node, fused)) {
      FoundNic nic = nic_of(devices, device, net);
      const auto card = std::ranges::find_if(
          cards, [&](const NicCard& other) { return other.is_like(nic) && share_a_slot(other.pci, device.node); });
      if (card != cards.end()) {
        card->nic.ports += nic.ports;
        card->nic.name += "+" + nic.name;
        continue;
      }
      if (const pugi::xml_attribute guid = net.attribute("guid");
          guid.as_ullong() > 0xffff && nic.technology != "efa") {
        in_two_slots |= !ports.emplace(guid.value(), net.attribute("port").as_int()).second;
      }
      cards.push_back({std::move(nic), device.node});
    }
  }
  if (in_two_slots) {
    warnings.emplace_back(
        "Some NICs have the same GUID and port, as with Socket Direct, and so share a cable. Each is simulated with "
        "its own: give its share with --nic-rate.");
  }
  std::vector<FoundNic> nics;
  for (const NicCard& card : cards) {
    nics.push_back(card.nic);
    nics.back().slot_rate = slot_rate_of(card, cards, devices);
  }
  return nics;
}

}  // namespace clustersim
