#include "workloads/simulation/accounts.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "workloads/operations/site/finance.h"

namespace clustersim {
namespace {

void report_capital(Metrics& metrics, const CapitalParts& parts) {
  metrics.add("servers", parts.servers, "With their GPUs.");
  metrics.add("nvlink_racks", parts.nvlink_racks, "Their switch trays, spines and power shelves.");
  metrics.add("nics", parts.nics, "Those of the compute fabric.");
  metrics.add("switches", parts.switches, "The fabric's.");
  metrics.add("cables", parts.cables, "With their optics.");
  metrics.add("storage", parts.storage, "The shared file system.");
  metrics.add("facility", parts.facility, "`site.facility`.");
}

void report_bill_item(Metrics& metrics, const BillItem& item) {
  const bool priced = item.unit_price > Money{};
  metrics.add("item", item.what, "In words.");
  metrics.add("quantity", item.quantity, "How many.");
  metrics.add("unit_price", when(priced, item.unit_price), "Of one, new.");
  metrics.add("owned", item.owned, "The share of them that is there already.", Unit::share);
  metrics.add("price", when(priced || item.owned == 1, item.price()), "Of those that are bought.");
  metrics.add("estimated", item.estimated, "Whether the price is a built-in estimate.");
}

// The time before it says nothing of how busy the cluster is kept.
Seconds first_submission(const Scenario& scenario, Seconds makespan) {
  Seconds first = makespan;
  for (const Job& job : scenario.jobs) first = std::min(first, job.submit);
  return first < makespan ? first : Seconds{};
}

}  // namespace

Accounts::Accounts(const Scenario& scenario, const Facility& facility, Ownership ownership, const Usage& usage,
                   std::span<const Charges> charges, Seconds makespan)
    : site_(scenario.site),
      ownership_(std::move(ownership)),
      currency_(scenario.currency),
      makespan_(makespan),
      in_service_(makespan - first_submission(scenario, makespan)),
      gpus_(usage.cluster.physical_gpu_count()),
      pue_(facility.pue()) {
  for (const Charges& job : charges) all_ += job;
  const std::vector<double>& bins = usage.active_energy.series().bins();
  energy_ = ownership_.idle_power() * makespan_ + Energy{std::accumulate(bins.begin(), bins.end(), 0.0)};

  const Seconds used{usage.held_over_time.counted()};
  const Seconds measured = std::min(in_service_, makespan_ - scenario.simulation.warm_up);
  utilization_ = site_.utilization.value_or(std::min(1.0, used / (measured * gpus_)));
  if (used > Seconds{}) active_power_ = Energy{usage.active_energy.counted()} / used * gpus_;
  count_gpus(usage, scenario.cloud);
  alternative_ = alternative_to_purchase(scenario.cloud);
}

// The rent that owned GPUs save must not seem to pay for new ones.
Accounts::Alternative Accounts::alternative_to_purchase(const CloudSpec& cloud) const {
  if (owned_gpus_ == 0 || owned_gpus_ == gpus_) return {rent_ * gpus_, ownership_.running_idle(), computing(1)};
  Alternative bought;
  Power active;
  Power all_active;
  for (const Equipment::Servers& servers : equipment().groups) {
    all_active += (servers.draw.peak - servers.draw.idle) * servers.count;
    if (servers.owned) continue;
    const MoneyRate price = cloud.price_of(servers.gpu);
    bought.renting += (price > MoneyRate{} ? price : MoneyRate{not_known}) * servers.all_gpus();
    bought.running_idle += ownership_.running_idle(servers);
    active += (servers.draw.peak - servers.draw.idle) * servers.count;
  }
  if (active > Power{}) bought.computing = computing(1) * (active / all_active);
  return bought;
}

// Idle energy is counted from the time that GPUs were not held, and so is a check on the jobs'.
void Accounts::count_gpus(const Usage& usage, const CloudSpec& cloud) {
  const Cluster& cluster = usage.cluster;
  std::vector<Seconds> held(equipment().groups.size());
  for (GpuId gpu = 0; gpu < cluster.gpu_count(); ++gpu) {
    held[cluster.nodes()[cluster.node_of(gpu)].group] += usage.held[gpu] * cluster.gpu_share(gpu);
  }
  idle_energy_ = equipment().network_power() * makespan_;
  for (std::size_t group = 0; group < held.size(); ++group) {
    const Equipment::Servers& servers = equipment().groups[group];
    if (servers.owned) owned_gpus_ += servers.all_gpus();
    const Seconds all = makespan_ * servers.count;
    const Seconds idle = all - held[group] / servers.gpus;
    if (idle > all * 1e-9) idle_energy_ += servers.draw.idle * idle;  // less is only rounding
    // The mean rent is over the GPUs that were used, or over all when none was.
    const double share = all_.gpu_time > Seconds{} ? held[group] / all_.gpu_time : servers.count / gpus_ * servers.gpus;
    const MoneyRate price = cloud.price_of(servers.gpu);
    if (share > 0) rent_ += (price > MoneyRate{} ? price : MoneyRate{not_known}) * share;
  }
}

// On a full cluster, the difference is only rounding.
Money Accounts::idle_cost() const {
  const Money idle = run_cost() - all_.cost();
  return std::abs(idle / run_cost()) < 1e-9 ? Money{} : idle;
}

JobBill Accounts::bill(const Charges& charges, std::optional<double> tokens) const {
  const Money cost = charges.cost();
  const Energy energy = std::isnan(energy_.value) ? energy_ : charges.energy;
  const double count = tokens.value_or(not_known);
  return {energy, energy > Energy{} ? energy / count : Energy{not_known}, cost, cost / count * 1e6};
}

void Accounts::report_power(Metrics& metrics) const {
  metrics.add("energy_j", energy_, "Of servers and network over the makespan, without cooling.", Better::less,
              Headline{9, "Energy of the equipment"});
  metrics.add("idle_energy_j", when(!std::isnan(energy_.value), idle_energy_),
              "The part that no job is charged for: GPUs that are not held, and the network.", Better::less);
  metrics.add("mean_power_w", mean_power(), "The energy over the makespan.", Better::less);
  metrics.add("idle_power_w", ownership_.idle_power(), "The draw with no GPU computing.", Better::less);
  metrics.add("peak_power_w", peak_power(), "The draw with every GPU computing.", Better::less);
  metrics.add("network_power_w", equipment().network_power(), "The part of both that switches and optics draw.",
              Better::less);
}

void Accounts::report_cost(Metrics& metrics) const {
  const Seconds life = site_.life;
  const double used_gpus = gpus_ * utilization_ + (used_cloud() ? all_.cloud_time / in_service_ : 0);
  const MoneyRate renting = rent_ * gpus_;  // every GPU, all the time
  const MoneyRate margin = alternative_.renting - alternative_.computing;
  const MoneyRate saving = margin * utilization_ - alternative_.running_idle;
  std::vector<std::string> unpriced = equipment().unpriced;
  if (site_.maintenance > 0) std::ranges::copy(equipment().unpriced_owned, std::back_inserter(unpriced));
  if (std::isnan(ownership_.electricity().value)) unpriced.emplace_back("site.electricity");
  const auto report_running = [&] {
    metrics.add("electricity",
                (ownership_.idle_power() * ownership_.electricity() + computing(utilization_)) * one_year,
                "With cooling.");
    metrics.add("maintenance", ownership_.maintenance() * one_year,
                "By default 5% of the hardware's price, owned or not.");
    metrics.add("racks", ownership_.rack_rent() * one_year, "Their rent.");
    metrics.add("staff", site_.staff * one_year, "`site.staff`.");
    metrics.add("cloud", bursts() * one_year, "Bursts, at the run's rate.");
  };
  metrics.add("currency", currency_, "Of all money in the summary.");
  metrics.add("prices_as_of", when(currency_ == estimate_currency, estimate_dates),
              "The dates of the built-in prices.");
  metrics.add("capital", capital(), "The purchase, without what is `owned`.", Better::less, Headline{2, "Purchase"});
  metrics.optional_group("capital_parts", "They add up to `capital`.", capital_parts(), report_capital, Better::less);
  metrics.add("owned_gpus", static_cast<std::int64_t>(owned_gpus_),
              "Those of nodes that are [there already](models/cost.md#hardware-that-you-own), and so no purchase.");
  metrics.add("running_per_year", (running(utilization_) + bursts()) * one_year, "The cost of running it for a year.",
              Better::less, Headline{3, "Running cost a year"});
  metrics.group("running_parts", "They add up to `running_per_year`.", report_running, Better::less);
  metrics.add("life_s", life, "For how long it is owned.");
  metrics.add("total", total(), "Capital and running costs over its life, less the resale.", Better::less,
              Headline{4, "Total cost of ownership"});
  metrics.add(
      "utilization", utilization_,
      "The share of GPU time that jobs are taken to hold: `site.utilization`, or else the run's, from its first "
      "submission and after its warm-up.",
      Unit::share);
  metrics.add("per_gpu_hour", total() / (life * used_gpus) * one_hour, "The total over the GPU-hours that jobs hold.",
              Headline{5, "Cost of a used GPU-hour"});
  metrics.add("run", run_cost(), "The run's share of `total`, by its length. The jobs' `cost` and `idle` add up to it.",
              Better::less);
  metrics.add(
      "idle", idle_cost(),
      "The part of `run` that [no job is charged for](models/cost.md#what-a-job-costs). Below 0 when the run is "
      "busier than `site.utilization`.",
      Better::less);
  metrics.add("charged_utilization", ownership_.charged_utilization(),
              "The use at which jobs' GPU time is priced: `site.utilization`, or else 1.", Unit::share);
  metrics.add("rent_per_gpu_hour", rent_ * one_hour, "The on-demand price of the GPUs that were used.");
  metrics.add("rent_total", (renting * utilization_ + bursts()) * life, "The same GPU-hours at that price.");
  metrics.add("break_even_s", when(saving.value > 0, capital() / saving),
              "When the rent that the purchase saves, less running costs, has paid for the capital; null if never.",
              Headline{.place = 6, .title = "Breaks even with rent", .scale = "months"});
  metrics.add("break_even_utilization",
              when(margin.value > 0, ((capital() - ownership_.resale()) / life + alternative_.running_idle) / margin),
              "The use at which owning and renting cost the same over the life; over 1 if renting always wins.",
              Unit::share);
  metrics.add("unpriced", unpriced, "The keys whose missing price makes a figure null.");
  report_finance(metrics);
}

void Accounts::report_finance(Metrics& metrics) const {
  const MoneyRate use = computing(utilization_) + bursts();
  const MoneyRate rent = rent_ * gpus_ * utilization_ + bursts();
  const Money value = ownership_.present_value(use);
  const auto report_parts = [&] {
    const Money purchase = ownership_.present_value_of_purchase();
    const Money of_use = present_value(site_, {}, computing(utilization_), {});
    const Money of_cloud = present_value(site_, {}, bursts(), {});
    metrics.add("purchase", purchase, "What grows with the price: the capital and its maintenance, less the resale.");
    metrics.add("use", of_use, "Electricity above idle.");
    metrics.add("cloud", of_cloud, "Bursts.");
    metrics.add("other", value - purchase - of_use - of_cloud, "The rest.");
  };
  metrics.add("resale", ownership_.resale(), "What the purchase sells for at the end of its life.");
  metrics.add("discount_rate", site_.discount_rate, "`site.discount_rate`.", Unit::share);
  metrics.add("present_value", value, "The total, with each year's cost discounted from the end of that year.",
              Better::less);
  metrics.group("present_value_parts", "They add up to `present_value`.", report_parts);
  metrics.add("rent_present_value", present_value(site_, {}, rent, {}), "The same of `rent_total`.");
  metrics.rows("bill_of_materials", "What is installed. The `price`s add up to `capital`.", equipment().items,
               [&](const BillItem& item) { report_bill_item(metrics, item); });
  report_cash_flow(metrics, site_, capital(), ownership_.running_idle() + use, ownership_.resale(), rent);
}

void Accounts::report_cloud(Metrics& metrics) const {
  metrics.add("jobs", all_.cloud_jobs, "How many left for the cloud.");
  metrics.add("gpu_time_s", all_.cloud_time, "The time billed, in seconds of whole GPUs.");
  metrics.add("bill", all_.cloud_bill, "For the whole run, with its warm-up.", Better::less);
}

}  // namespace clustersim
