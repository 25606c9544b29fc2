#include "topology/hardware.h"

#include <algorithm>
#include <cmath>

namespace clustersim {

FlopRate PeakFlops::at(Precision precision) const {
  return std::array{fp64, fp32, tf32, bf16, bf16, fp8, int8, fp4, bf16}[static_cast<std::size_t>(precision)];
}

bool Server::uses_peer_links() const {
  return interconnect != Interconnect::pcie && has_p2p() && gpu.peer_link.rate > Bandwidth{};
}

bool Server::has_bridges() const {
  return interconnect == Interconnect::nvlink_pairs || interconnect == Interconnect::nvlink_quads;
}

int Server::linked_gpus() const {
  if (has_bridges()) return std::min(gpus, interconnect == Interconnect::nvlink_pairs ? 2 : 4);
  return interconnect == Interconnect::pcie ? 1 : gpus;
}

int Server::socket_count() const {
  if (sockets > 0) return sockets;
  const CoherentLink& link = gpu.coherent_link;
  if (link.rate.value > 0) return (gpus + link.gpus_per_cpu - 1) / link.gpus_per_cpu;
  return gpus > 4 ? 2 : 1;
}

int Server::pcie_generation() const {
  if (pcie.generation > 0) return pcie.generation;
  if (cpu.pcie_generation > 0) return cpu.pcie_generation;
  if (gpu.pcie_generation > 0) return gpu.pcie_generation;
  const Bandwidth of_one_gpu = nics.rate * std::ceil(static_cast<double>(nics.count) / gpus);
  int generation = 5;
  while (pcie_rate(generation, pcie.lanes) < of_one_gpu) ++generation;
  return generation;
}

int Server::pcie_switch_count() const {
  if (pcie.switches) return *pcie.switches;
  return gpu.coherent_link.rate.value > 0 ? 0 : std::min(nics.count, (gpus + 1) / 2);
}

// A domain that fits in a rack is not split between two.
int NodeGroup::nodes_per_nvlink_rack() const {
  if (!server.nvlink_rack) return 0;
  const int slots = server.nvlink_rack->servers;
  return nodes_per_domain() > slots ? slots : slots - slots % nodes_per_domain();
}

// Generation 3 signals at 8 GT/s a lane with 128b/130b coding, and each later one doubles that.
Bandwidth pcie_rate(int generation, int lanes) {
  return Bandwidth{std::ldexp(1e9 * 128 / 130, generation - 3) * lanes};
}

}  // namespace clustersim
