#pragma once

// What the readers of the GPUs and of the NICs in NCCL's topology XML share.

#include <pugixml.hpp>
#include <vector>

#include "analysis/import/findings.h"

namespace clustersim {

struct PciDevice {
  pugi::xml_node node;
  pugi::xml_node top;  // the outermost PCIe switch above it, or itself when there is none
  pugi::xml_node cpu;
};

// One host's.
struct PciDevices {
  std::vector<PciDevice> gpus, nics;
  std::vector<pugi::xml_node> cpus, tops;  // those with GPUs
};

PciDevices pci_devices_of(pugi::xml_node system);

// In any letter case.
bool attribute_starts(pugi::xml_node node, const char* name, std::string_view start);
// 0 for a link that does not tell.
int generation_of_link(pugi::xml_node node);
bool is_under(pugi::xml_node node, pugi::xml_node ancestor);

// Every card, with the ports that share its slot.
std::vector<FoundNic> nics_among(const PciDevices& devices, std::vector<std::string>& warnings);

}  // namespace clustersim
