#pragma once

#include <string_view>

namespace clustersim {

// The catalog's GPU with this PCI id, or an empty text. A vendor of 0 is any.
std::string_view gpu_with_pci_id(unsigned vendor, unsigned device);

// The likeliest of the catalog's GPUs with this CUDA compute capability, such as 90, or an empty text.
std::string_view gpu_with_capability(unsigned capability, bool on_grace);
// The same for AMD's architectures, such as gfx942.
std::string_view gpu_with_gcn(std::string_view gcn);

}  // namespace clustersim
