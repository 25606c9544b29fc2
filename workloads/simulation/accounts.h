#pragma once

#include "workloads/job/outcome.h"
#include "workloads/job/usage.h"
#include "workloads/operations/scenario.h"
#include "workloads/operations/site/facility.h"

namespace clustersim {

// What one GPU of each node group is charged.
std::vector<GpuRates> gpu_rates(const Equipment& equipment);

// The energy and the money of a run. What is not known is NaN.
class Accounts {
 public:
  Accounts() = default;
  // `charges` are those of all the jobs.
  Accounts(const Scenario& scenario, const Facility& facility, const Equipment& equipment, const Usage& usage,
           std::span<const Charges> charges, Seconds makespan);

  Energy energy() const { return energy_; }
  Power mean_power() const { return energy_ / makespan_; }
  Power peak_power() const { return equipment_.peak_power().value_or(Power{not_known}); }
  Power peak_power_with_cooling() const { return peak_power() * pue_; }
  double racks() const { return racks_; }
  Money capital() const { return equipment_.capital().value_or(Money{not_known}); }
  std::optional<CapitalParts> capital_parts() const { return when(equipment_.unpriced.empty(), equipment_.prices); }
  Money total() const { return (owning(utilization_) + bursts()) * site_.life; }
  bool used_cloud() const { return all_.cloud_jobs > 0; }
  JobBill bill(const Charges& charges, std::optional<double> tokens) const;

  void report_power(Metrics& metrics) const;
  void report_cost(Metrics& metrics) const;
  void report_cloud(Metrics& metrics) const;

 private:
  void count_gpus(const Usage& usage, const CloudSpec& cloud);
  MoneyRate power_bill(double utilization) const { return (idle_power_ + active_power_ * utilization) * electricity_; }
  MoneyRate maintenance() const { return (capital() - site_.facility) * site_.maintenance / one_year; }
  MoneyRate running(double utilization) const {
    return power_bill(utilization) + maintenance() + site_.rack.rent * racks_ + site_.staff;
  }
  MoneyRate owning(double utilization) const { return capital() / site_.life + running(utilization); }
  MoneyRate bursts() const { return used_cloud() ? all_.cloud_bill / makespan_ : MoneyRate{}; }

  SiteSpec site_;
  Equipment equipment_;
  std::string currency_;
  Seconds makespan_;
  double gpus_ = 0, racks_ = 0, pue_ = 1, utilization_ = 0;
  Power idle_power_;
  Power active_power_;  // above idle, if jobs like these held every GPU
  Charges all_;
  Energy energy_, idle_energy_;
  EnergyPrice electricity_;  // with the cooling's share
  MoneyRate rent_;           // of one GPU
};

}  // namespace clustersim
