#include "analysis/import/nccl_tree.h"

#include <cmath>

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

bool is_gpu_device(pugi::xml_node node) {
  if (!node.child("gpu").empty()) return true;
  const bool is_console = attribute_starts(node, "vendor", "0x1a03") || attribute_starts(node, "vendor", "0x102b");
  return !is_console && (attribute_starts(node, "class", "0x03") || attribute_starts(node, "class", "0x12"));
}

// NCCL hangs a NIC that is no PCI device, such as a bond, on the CPU itself.
bool is_nic_device(pugi::xml_node node, pugi::xml_node cpu) {
  return !node.child("nic").empty() || attribute_starts(node, "class", "0x02") ||
         (node.parent() == cpu && std::string_view(node.name()) == "nic");
}

}  // namespace

// A PCIe switch's ports appear as switches nested in it, so only the outermost counts.
PciDevices pci_devices_of(pugi::xml_node system) {
  PciDevices devices;
  const std::string host = lower_case(system.child("cpu").attribute("host_hash").value());
  for (const pugi::xml_node cpu : system.children("cpu")) {
    if (!attribute_starts(cpu, "host_hash", host)) continue;
    const std::size_t tops_before = devices.tops.size();
    for (const pugi::xml_node top : cpu.children()) {
      const std::size_t gpus_before = devices.gpus.size();
      const auto classify = [&](pugi::xml_node node) {
        const bool is_gpu = is_gpu_device(node);
        if (is_gpu || is_nic_device(node, cpu)) (is_gpu ? devices.gpus : devices.nics).push_back({node, top, cpu});
        return false;
      };
      classify(top);
      top.find_node(classify);
      if (devices.gpus.size() > gpus_before) devices.tops.push_back(top);
    }
    if (devices.tops.size() > tops_before) devices.cpus.push_back(cpu);
  }
  return devices;
}

bool attribute_starts(pugi::xml_node node, const char* name, std::string_view start) {
  return lower_case(node.attribute(name).value()).starts_with(start);
}

// 2.5 GT/s is generation 1, 5 GT/s is 2, 8 GT/s is 3, and each later one doubles it.
int generation_of_link(pugi::xml_node node) {
  const double speed = node.attribute("link_speed").as_double();
  return speed >= 2 && speed <= 128 ? std::ilogb(speed) : 0;
}

bool is_under(pugi::xml_node node, pugi::xml_node ancestor) {
  while (!node.empty() && node != ancestor) node = node.parent();
  return !node.empty();
}

}  // namespace clustersim
