#include "analysis/import/compute_nics.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace clustersim {
namespace {

using NicChoice = std::vector<const FoundNic*>;

bool is_beside_gpus(const FoundNic& nic) { return nic.pcie_switch >= 0; }

auto build_of(const FoundNic& nic) {
  return std::tuple(nic.technology, nic.port_rate, nic.ports, is_beside_gpus(nic), nic.is_virtual);
}

Bandwidth usable_rate(const FoundNic& nic) {
  const Bandwidth rate = nic.port_rate * nic.ports;
  return nic.slot_rate > Bandwidth{} ? std::min(rate, nic.slot_rate) : rate;
}

// The like NICs that carry the most. NCCL takes TCP only when there is no RDMA. A storage NIC may be the fastest, but
// is seldom on a GPU's switch, so being there counts threefold.
NicChoice likeliest_nics(const std::vector<FoundNic>& nics) {
  std::map<decltype(build_of(nics.front())), Bandwidth> worth;
  for (const FoundNic& nic : nics) worth[build_of(nic)] += usable_rate(nic) * (is_beside_gpus(nic) ? 3 : 1);
  const auto best = std::ranges::max_element(nics, {}, [&](const FoundNic& nic) {
    return std::tuple(nic.technology != "ethernet", !nic.is_virtual, worth.at(build_of(nic)), is_beside_gpus(nic),
                      std::ranges::count(nics, build_of(nic), build_of), nic.technology != "roce");
  });
  NicChoice like;
  for (const FoundNic& nic : nics) {
    if (build_of(nic) == build_of(*best)) like.push_back(&nic);
  }
  return like;
}

// Every GPU has equally many compute NICs, or as many GPUs share each. Returns that number of NICs for one GPU.
double nics_for_each_gpu(const NicChoice& like, const std::vector<int>& switch_gpus) {
  std::vector<double> ratios;
  for (int i = 0; i < std::ssize(switch_gpus); ++i) {
    const auto nics = static_cast<double>(std::ranges::count(like, i, &FoundNic::pcie_switch));
    if (nics > 0) ratios.push_back(nics / switch_gpus[i]);
  }
  std::ranges::sort(ratios);
  const double median = ratios[(ratios.size() - 1) / 2];
  return median < 1 ? median : std::max(1.0, std::floor(ratios.front()));
}

// Leaves out a switch's extra NICs. Where up to half of the switches lack one and each has a somewhat slower one
// instead, those are compute NICs whose links came up slow.
NicChoice evenly_by_switch(const NicChoice& like, const std::vector<FoundNic>& nics,
                           const std::vector<int>& switch_gpus) {
  const double for_each_gpu = nics_for_each_gpu(like, switch_gpus);
  std::vector<int> room(switch_gpus.size());
  std::ranges::transform(switch_gpus, room.begin(), [&](int gpus) { return std::ceil(for_each_gpu * gpus - 1e-9); });
  const auto takes = [&](const FoundNic& nic) { return is_beside_gpus(nic) && room[nic.pcie_switch]-- > 0; };
  NicChoice chosen;
  for (const FoundNic* nic : like) {
    if (takes(*nic)) chosen.push_back(nic);
  }
  const FoundNic& usual = *like.front();
  NicChoice slower;
  for (const FoundNic& nic : nics) {
    const bool may_be =
        (usual.technology.empty() || nic.technology == usual.technology) && 2 * usable_rate(nic) >= usable_rate(usual);
    if (may_be && build_of(nic) != build_of(usual) && takes(nic)) slower.push_back(&nic);
  }
  if (std::ranges::max(room) <= 0 && slower.size() <= chosen.size())
    chosen.insert(chosen.end(), slower.begin(), slower.end());
  return chosen;
}

bool is_spread_evenly(const NicChoice& nics, int FoundNic::* place, std::size_t places) {
  std::vector<int> counts(places);
  for (std::size_t i = 0; i < places; ++i)
    counts[i] = static_cast<int>(std::ranges::count(nics, static_cast<int>(i), place));
  return counts.empty() || std::ranges::max(counts) - std::ranges::min(counts) <= 1;
}

void warn_of_places(FoundServer& server, const NicChoice& chosen, const std::vector<int>& switch_gpus) {
  if (std::ranges::count(chosen, -1, &FoundNic::socket) > 0) {
    server.warnings.emplace_back("Some NICs are on a NUMA node without GPUs. They are simulated on the GPUs' own.");
  } else if (!is_spread_evenly(chosen, &FoundNic::socket, server.numa_nodes) ||
             !is_spread_evenly(chosen, &FoundNic::pcie_switch, switch_gpus.size())) {
    server.warnings.emplace_back(
        "The NICs are spread unevenly over the PCIe switches or the sockets. They are simulated as evenly spread.");
  }
}

}  // namespace

void set_compute_nics(FoundServer& server, const std::vector<FoundNic>& nics, const std::vector<int>& switch_gpus) {
  server.warn_if_uneven(switch_gpus, "PCIe switches");
  if (nics.empty()) return;
  NicChoice chosen = likeliest_nics(nics);
  if (is_beside_gpus(*chosen.front())) {
    chosen = evenly_by_switch(chosen, nics, switch_gpus);
  } else if (std::ssize(chosen) > server.gpus) {
    // Of each socket's NICs, the last are left out first.
    while (chosen.size() % server.gpus != 0) {
      const auto crowd = [&](const FoundNic* nic) {
        return std::tuple(nic->socket < 0, std::ranges::count(chosen, nic->socket, &FoundNic::socket), nic);
      };
      chosen.erase(std::ranges::max_element(chosen, {}, crowd));
    }
  }
  for (const FoundNic& nic : nics) {
    if (std::ranges::count(chosen, &nic) == 0) server.nics_left_out.push_back(nic.name);
  }
  // A collective gives each NIC an equal share, and so waits for the slowest.
  const auto [slowest, fastest] =
      std::ranges::minmax(chosen, {}, [](const FoundNic* nic) { return usable_rate(*nic); });
  server.nics = static_cast<int>(chosen.size());
  server.nic = *slowest;
  if (usable_rate(*slowest) < usable_rate(*fastest)) {
    server.warnings.push_back("The NICs' rates or slots differ. All are simulated like the slowest, " +
                              some_names({slowest->name}) + ".");
  }
  const auto direct = std::ranges::count(chosen, true, &FoundNic::gpudirect);
  server.nic.gpudirect = direct == server.nics;
  if (direct > 0 && !server.nic.gpudirect) {
    server.warnings.emplace_back("Only some NICs have GPUDirect. All are simulated without it.");
  }
  warn_of_places(server, chosen, switch_gpus);
}

}  // namespace clustersim
