#pragma once

#include <vector>

#include "workloads/job/charges.h"
#include "workloads/operations/site/facility.h"

namespace clustersim {

// What owning a cluster costs, apart from the electricity for computing. What is not known is NaN.
class Ownership {
 public:
  Ownership() = default;
  Ownership(const SiteSpec& site, const Facility& facility, Equipment equipment, std::string_view currency);

  const Equipment& equipment() const { return equipment_; }
  double racks() const { return racks_; }
  Money capital() const { return equipment_.capital().value_or(Money{not_known}); }
  Money resale() const { return (capital() - site_.facility) * site_.resale; }
  Power idle_power() const { return equipment_.idle_power().value_or(Power{not_known}); }
  EnergyPrice electricity() const { return electricity_; }  // with the cooling's share
  MoneyRate maintenance() const { return upkeep(equipment_.new_price().value_or(Money{not_known})); }
  MoneyRate rack_rent() const { return site_.rack.rent * racks_; }
  MoneyRate running_idle() const { return idle_power() * electricity_ + maintenance() + rack_rent() + site_.staff; }
  MoneyRate owning_idle() const { return (capital() - resale()) / site_.life + running_idle(); }

  // The present value of owning it, with this much more to pay for its use.
  Money present_value(MoneyRate use) const;
  // The part of that which grows with the price of what is bought.
  Money present_value_of_purchase() const;

  // Jobs' prices are set for this use, and never for the run's own, so that no job pays for another's absence.
  double charged_utilization() const { return site_.utilization.value_or(1); }
  // What one GPU of each node group is charged.
  std::vector<GpuRates> gpu_rates() const;
  // One group's part of `running_idle`.
  MoneyRate running_idle(const Equipment::Servers& servers) const;

 private:
  MoneyRate upkeep(Money price) const {
    return site_.maintenance > 0 ? price * site_.maintenance / one_year : MoneyRate{};
  }
  double share_of_gpus(const Equipment::Servers& servers) const;
  Money depreciation(const Equipment::Servers& servers) const;  // over its life

  SiteSpec site_;
  Equipment equipment_;
  double racks_ = 0;
  EnergyPrice electricity_;
};

}  // namespace clustersim
