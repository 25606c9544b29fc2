#pragma once

#include "workloads/job/outcome.h"
#include "workloads/job/usage.h"
#include "workloads/operations/scenario.h"
#include "workloads/operations/site/ownership.h"

namespace clustersim {

// The energy and the money of a run. What is not known is NaN.
class Accounts {
 public:
  Accounts() = default;
  // `charges` are those of all the jobs.
  Accounts(const Scenario& scenario, const Facility& facility, Ownership ownership, const Usage& usage,
           std::span<const Charges> charges, Seconds makespan);

  Energy energy() const { return energy_; }
  Power mean_power() const { return energy_ / makespan_; }
  Power peak_power() const { return equipment().peak_power().value_or(Power{not_known}); }
  Power peak_power_with_cooling() const { return peak_power() * pue_; }
  double racks() const { return ownership_.racks(); }
  Money capital() const { return ownership_.capital(); }
  std::optional<CapitalParts> capital_parts() const { return when(equipment().unpriced.empty(), equipment().prices); }
  // The same if nothing were owned, with 0 for what is not known.
  const CapitalParts& new_prices() const { return equipment().new_prices; }
  Money total() const { return (owning(utilization_) + bursts()) * site_.life; }
  Money run_cost() const { return owning(utilization_) * makespan_ + all_.cloud_bill; }
  Money idle_cost() const;
  bool used_cloud() const { return all_.cloud_jobs > 0; }
  JobBill bill(const Charges& charges, std::optional<double> tokens) const;

  void report_power(Metrics& metrics) const;
  void report_cost(Metrics& metrics) const;
  void report_cloud(Metrics& metrics) const;

 private:
  // What the purchase is set against: renting its GPUs all the time, and the running costs that come with it.
  struct Alternative {
    MoneyRate renting, running_idle, computing;
  };

  void report_finance(Metrics& metrics) const;
  void count_gpus(const Usage& usage, const CloudSpec& cloud);
  Alternative alternative_to_purchase(const CloudSpec& cloud) const;
  const Equipment& equipment() const { return ownership_.equipment(); }
  MoneyRate computing(double utilization) const { return active_power_ * utilization * ownership_.electricity(); }
  MoneyRate running(double utilization) const { return ownership_.running_idle() + computing(utilization); }
  MoneyRate owning(double utilization) const { return ownership_.owning_idle() + computing(utilization); }
  MoneyRate bursts() const { return used_cloud() ? all_.cloud_bill / in_service_ : MoneyRate{}; }

  SiteSpec site_;
  Ownership ownership_;
  std::string currency_;
  Seconds makespan_;
  Seconds in_service_;  // from the first submission
  double gpus_ = 0, pue_ = 1, utilization_ = 0;
  Power active_power_;  // above idle, if jobs like these held every GPU
  Charges all_;
  Energy energy_, idle_energy_;
  MoneyRate rent_;  // of one GPU
  double owned_gpus_ = 0;
  Alternative alternative_;
};

}  // namespace clustersim
