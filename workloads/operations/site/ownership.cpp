#include "workloads/operations/site/ownership.h"

#include <utility>

namespace clustersim {
namespace {

EnergyPrice usual_electricity_price(std::string_view currency) {
  return EnergyPrice{currency == estimate_currency ? 0.10 / 3.6e6 : not_known};
}

Bandwidth nic_bandwidth(const NodeGroup& group) {
  return group.server.nics.rate * group.server.nics.count * group.count;
}

}  // namespace

Ownership::Ownership(const SiteSpec& site, const Facility& facility, Equipment equipment, std::string_view currency)
    : site_(site),
      equipment_(std::move(equipment)),
      racks_(static_cast<double>(facility.racks(equipment_))),
      electricity_(site.electricity.value_or(usual_electricity_price(currency)) * facility.pue()) {}

MoneyRate Ownership::of_hardware(Money price, Power idle) const {
  return price / site_.life + price * site_.maintenance / one_year + idle * electricity_;
}

MoneyRate Ownership::of_group(const Equipment::Servers& servers, const NodeGroup& group) const {
  const MoneyRate own = of_hardware(servers.price, servers.draw.idle) * servers.count;
  if (!servers.nvlink_rack) return own;
  return own + of_hardware(servers.nvlink_rack->price, servers.nvlink_rack->power) * group.nvlink_racks();
}

// A group pays for its own servers, for the fabric by the bandwidth of its NICs, and for the rest by its GPUs.
std::vector<GpuRates> Ownership::gpu_rates(const ClusterSpec& cluster) const {
  const MoneyRate fabric = of_hardware(equipment_.prices.switches + equipment_.prices.cables, equipment_.fabric_power);
  MoneyRate rest = owning_idle() - fabric;
  Bandwidth all_nics;
  double all_gpus = 0;
  for (std::size_t i = 0; i < cluster.nodes.size(); ++i) {
    const Equipment::Servers& servers = equipment_.groups[i];
    rest -= of_group(servers, cluster.nodes[i].value);
    all_nics += nic_bandwidth(cluster.nodes[i].value);
    all_gpus += static_cast<double>(servers.count) * servers.gpus;
  }
  std::vector<GpuRates> rates;
  rates.reserve(cluster.nodes.size());
  for (std::size_t i = 0; i < cluster.nodes.size(); ++i) {
    const Equipment::Servers& servers = equipment_.groups[i];
    const NodeGroup& group = cluster.nodes[i].value;
    const double gpus = static_cast<double>(servers.count) * servers.gpus;
    const double fabric_share = all_nics > Bandwidth{} ? nic_bandwidth(group) / all_nics : gpus / all_gpus;
    const MoneyRate each = (of_group(servers, group) + fabric * fabric_share) / gpus + rest / all_gpus;
    rates.push_back({.idle = servers.draw.idle / servers.gpus,
                     .active = (servers.draw.peak - servers.draw.idle) / servers.gpus,
                     .holding = each / charged_utilization(),
                     .electricity = electricity_});
  }
  return rates;
}

}  // namespace clustersim
