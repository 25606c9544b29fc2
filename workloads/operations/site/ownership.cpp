#include "workloads/operations/site/ownership.h"

#include <utility>

#include "workloads/operations/site/finance.h"

namespace clustersim {
namespace {

EnergyPrice usual_electricity_price(std::string_view currency) {
  return EnergyPrice{currency == estimate_currency ? 0.10 / 3.6e6 : not_known};
}

}  // namespace

Ownership::Ownership(const SiteSpec& site, const Facility& facility, Equipment equipment, std::string_view currency)
    : site_(site),
      equipment_(std::move(equipment)),
      racks_(static_cast<double>(facility.racks(equipment_))),
      electricity_(site.electricity.value_or(usual_electricity_price(currency)) * facility.pue()) {}

Money Ownership::present_value(MoneyRate use) const {
  return clustersim::present_value(site_, capital(), running_idle() + use, resale());
}

Money Ownership::present_value_of_purchase() const {
  return clustersim::present_value(site_, capital(), upkeep(capital() - site_.facility), resale());
}

double Ownership::share_of_gpus(const Equipment::Servers& servers) const {
  double all = 0;
  for (const Equipment::Servers& group : equipment_.groups) all += group.all_gpus();
  return servers.all_gpus() / all;
}

// A group pays for its own servers, for its share of the fabric, and for the rest by its GPUs.
Money Ownership::depreciation(const Equipment::Servers& servers) const {
  if (!equipment_.unpriced.empty()) return Money{not_known};
  const Money fabric = equipment_.new_prices.switches + equipment_.new_prices.cables;
  const Money own = servers.owned ? Money{} : servers.new_price + fabric * servers.network_share;
  const double share = share_of_gpus(servers);
  return (own + equipment_.prices.storage * share) * (1 - site_.resale) + site_.facility * share;
}

MoneyRate Ownership::running_idle(const Equipment::Servers& servers) const {
  const Money fabric = equipment_.new_prices.switches + equipment_.new_prices.cables;
  const auto own = [&](const Equipment::Servers& group) {
    return upkeep(group.new_price + fabric * group.network_share) +
           (group.idle_power + equipment_.fabric_power * group.network_share) * electricity_;
  };
  MoneyRate rest = running_idle();
  for (const Equipment::Servers& group : equipment_.groups) rest -= own(group);
  return own(servers) + rest * share_of_gpus(servers);
}

std::vector<GpuRates> Ownership::gpu_rates() const {
  std::vector<GpuRates> rates;
  rates.reserve(equipment_.groups.size());
  for (const Equipment::Servers& servers : equipment_.groups) {
    const MoneyRate each = (depreciation(servers) / site_.life + running_idle(servers)) / servers.all_gpus();
    rates.push_back({.idle = servers.draw.idle / servers.gpus,
                     .active = (servers.draw.peak - servers.draw.idle) / servers.gpus,
                     .holding = each / charged_utilization(),
                     .electricity = electricity_});
  }
  return rates;
}

}  // namespace clustersim
