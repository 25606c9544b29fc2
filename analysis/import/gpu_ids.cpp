#include "analysis/import/gpu_ids.h"

#include <map>

namespace clustersim {
namespace {

using GpusByNumber = std::map<unsigned, std::string_view>;

std::string_view gpu_numbered(const GpusByNumber& gpus, unsigned number) {
  const auto found = gpus.find(number);
  return found == gpus.end() ? "" : found->second;
}

}  // namespace

// From the README of NVIDIA/open-gpu-kernel-modules, libdrm's amdgpu.ids and the PCI ID Repository. A model with other
// memory or power than the catalog's, such as the GH200 of 144 GB, is left out so that it gets a warning.
std::string_view gpu_with_pci_id(unsigned vendor, unsigned device) {
  static const GpusByNumber nvidia{{0x1db5, "v100-sxm-32gb"},
                                   {0x1eb8, "t4"},
                                   {0x20b0, "a100-sxm-40gb"},
                                   {0x20b2, "a100-sxm-80gb"},
                                   {0x20b5, "a100-pcie-80gb"},
                                   {0x20b7, "a30"},
                                   {0x20f1, "a100-pcie-40gb"},
                                   {0x2204, "rtx-3090"},
                                   {0x2206, "rtx-3080"},
                                   {0x2216, "rtx-3080"},
                                   {0x2230, "rtx-a6000"},
                                   {0x2235, "a40"},
                                   {0x2236, "a10"},
                                   {0x2321, "h100-nvl"},
                                   {0x2324, "h800"},
                                   {0x2329, "h20"},
                                   {0x2330, "h100-sxm"},
                                   {0x2331, "h100-pcie"},
                                   {0x2335, "h200-sxm"},
                                   {0x233b, "h200-nvl"},
                                   {0x2342, "gh200"},
                                   {0x2684, "rtx-4090"},
                                   {0x26b9, "l40s"},
                                   {0x26ba, "l20"},
                                   {0x2704, "rtx-4080"},
                                   {0x27b8, "l4"},
                                   {0x2901, "b200"},
                                   {0x2941, "gb200"},
                                   {0x2b85, "rtx-5090"},
                                   {0x2bb1, "rtx-pro-6000"},
                                   {0x2bb5, "rtx-pro-6000"},
                                   {0x3182, "b300"},
                                   {0x31c2, "gb300"}};
  // Each die of an MI250X is a device.
  static const GpusByNumber amd{{0x7408, "mi250x-gcd"}, {0x740c, "mi250x-gcd"}, {0x74a1, "mi300x"},
                                {0x74a5, "mi325x"},     {0x74a9, "mi300x"},     {0x74b5, "mi300x"},
                                {0x74bd, "mi300x"},     {0x75a3, "mi355x"},     {0x75b3, "mi355x"}};
  static const GpusByNumber intel{{0x0bd5, "max-1550"}, {0x0bd6, "max-1550"}};
  for (const auto& [maker, gpus] : {std::pair{0x10deU, &nvidia}, {0x1002U, &amd}, {0x8086U, &intel}}) {
    if ((vendor == 0 || vendor == maker) && gpus->contains(device)) return gpus->at(device);
  }
  return "";
}

std::string_view gpu_with_capability(unsigned capability, bool on_grace) {
  static const GpusByNumber modules{{90, "gh200"}, {100, "gb200"}, {103, "gb300"}};
  static const GpusByNumber others{{70, "v100-sxm-32gb"}, {75, "t4"},    {80, "a100-sxm-80gb"},
                                   {86, "a40"},           {89, "l40s"},  {90, "h100-sxm"},
                                   {100, "b200"},         {103, "b300"}, {120, "rtx-pro-6000"}};
  return gpu_numbered(on_grace ? modules : others, capability);
}

// Older dumps give a number, in which gfx90a is 910.
std::string_view gpu_with_gcn(std::string_view gcn) {
  if (gcn.starts_with("gfx")) gcn.remove_prefix(3);
  if (gcn.starts_with("90a") || gcn == "910") return "mi250x-gcd";
  if (gcn.starts_with("94")) return "mi300x";
  return gcn.starts_with("950") ? "mi355x" : "";
}

}  // namespace clustersim
