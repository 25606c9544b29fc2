#include "workloads/simulation/accounts.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace clustersim {
namespace {

// What is not known is NaN in this file, so that it spreads to all that depends on it and is reported as null.
constexpr double not_known = std::numeric_limits<double>::quiet_NaN();

Figure::Value finite_figure(double number) { return std::isfinite(number) ? Figure::Value(number) : Figure::Value(); }

double number_or_not_known(const Figures& figures, std::string_view key) {
  const auto found = std::ranges::find(figures, key, &Figure::key);
  if (found == figures.end()) return not_known;
  if (const auto* count = std::get_if<std::int64_t>(&found->value)) return static_cast<double>(*count);
  const double* number = std::get_if<double>(&found->value);
  return number != nullptr ? *number : not_known;
}

// Those that a training job has learnt from, or that a service has generated.
double tokens_of(const Figures& job, const Charges& charges) {
  const auto number = [&](std::string_view key) { return number_or_not_known(job, key); };
  const double trained = number("tokens_per_s") * number("step_time_s") * number("steps") * number("progress");
  return std::isnan(trained) ? number("output_tokens_per_s") * charges.last_run.value : trained;
}

class Accounts {
 public:
  Accounts(const Scenario& scenario, const Facility& facility, const Equipment& equipment, const Usage& usage,
           std::span<const Charges> charges, const Result& result)
      : site_(scenario.site),
        equipment_(equipment),
        makespan_(result.makespan),
        gpus_(usage.cluster.physical_gpu_count()),
        idle_power_(equipment.idle_power().value_or(Power{not_known})),
        capital_(equipment.capital().value_or(Money{not_known})),
        racks_(static_cast<double>(facility.racks(equipment))) {
    for (const Charges& job : charges) all_ += job;
    const std::vector<double>& bins = usage.active_energy.series().bins();
    energy_ = idle_power_ * makespan_ + Energy{std::accumulate(bins.begin(), bins.end(), 0.0)};

    const EnergyPrice usual{scenario.currency == estimate_currency ? 0.10 / 3.6e6 : not_known};
    electricity_ = site_.electricity.value_or(usual) * facility.pue();
    const Seconds used{usage.held_over_time.counted()};
    const Seconds measured = makespan_ - scenario.simulation.warm_up;
    utilization_ = site_.utilization.value_or(std::min(1.0, used / (measured * gpus_)));
    if (used > Seconds{}) active_power_ = Energy{usage.active_energy.counted()} / used * gpus_;
    count_gpus(usage, scenario.cloud);
  }

  std::optional<Energy> energy() const { return std::isnan(energy_.value) ? std::nullopt : std::optional(energy_); }

  Figures cluster_figures() const {
    return {{"energy_j", finite_figure(energy_.value)},
            {"idle_energy_j", finite_figure(energy() ? idle_energy_.value : not_known)},
            {"mean_power_w", finite_figure((energy_ / makespan_).value)},
            {"idle_power_w", finite_figure(idle_power_.value)},
            {"peak_power_w", finite_figure(equipment_.peak_power().value_or(Power{not_known}).value)},
            {"network_power_w", equipment_.network_power.value}};
  }

  // Jobs pay for the idle time too, each by its GPU time and by the price of the servers that it held.
  Figures job_figures(const Figures& job, const Charges& charges) const {
    Money cost = charges.cloud_bill;
    if (charges.weighted_time > Seconds{}) {
      const MoneyRate per_gpu = owning(utilization_) / (gpus_ * utilization_);
      cost += per_gpu * all_.gpu_time * (charges.weighted_time / all_.weighted_time);
    }
    const double joules = energy() ? charges.energy.value : not_known;
    const double tokens = tokens_of(job, charges);
    return {{"energy_j", finite_figure(joules)},
            {"energy_per_token_j", finite_figure(joules > 0 ? joules / tokens : not_known)},
            {"cost", finite_figure(cost.value)},
            {"cost_per_million_tokens", finite_figure(cost.value / tokens * 1e6)}};
  }

  Figures cost_figures(const std::string& currency) const {
    const Seconds life = site_.life;
    const MoneyRate bursts = all_.cloud_jobs > 0 ? all_.cloud_bill / makespan_ : MoneyRate{};
    const double used_gpus = gpus_ * utilization_ + (all_.cloud_jobs > 0 ? all_.cloud_time / makespan_ : 0);
    const Money total = (owning(utilization_) + bursts) * life;
    const MoneyRate renting = rent_ * gpus_;  // every GPU, all the time
    const MoneyRate saving = renting * utilization_ - running(utilization_);
    const MoneyRate margin = renting - active_power_ * electricity_;
    const auto yearly = [](MoneyRate rate) { return finite_figure((rate * one_year).value); };
    std::vector<std::string> unpriced = equipment_.unpriced;
    if (std::isnan(electricity_.value)) unpriced.emplace_back("site.electricity");
    return {
        {"currency", currency},
        {"prices_as_of", currency == estimate_currency ? Figure::Value(std::string(estimate_dates)) : Figure::Value()},
        {"capital", finite_figure(capital_.value)},
        {"capital_parts", capital_parts()},
        {"running_per_year", yearly(running(utilization_) + bursts)},
        {"running_parts", Figures{{"electricity", yearly(power_bill(utilization_))},
                                  {"maintenance", yearly(maintenance())},
                                  {"racks", yearly(site_.rack.rent * racks_)},
                                  {"staff", yearly(site_.staff)},
                                  {"cloud", yearly(bursts)}}},
        {"life_s", life.value},
        {"total", finite_figure(total.value)},
        {"utilization", finite_figure(utilization_)},
        {"per_gpu_hour", finite_figure((total / (life * used_gpus) * one_hour).value)},
        {"rent_per_gpu_hour", finite_figure((rent_ * one_hour).value)},
        {"rent_total", finite_figure(((renting * utilization_ + bursts) * life).value)},
        {"break_even_s", finite_figure(saving.value > 0 ? (capital_ / saving).value : not_known)},
        {"break_even_utilization", finite_figure(margin.value > 0 ? owning(0) / margin : not_known)},
        {"unpriced", std::move(unpriced)}};
  }

  Figures cloud_figures() const {
    return {{"jobs", all_.cloud_jobs}, {"gpu_time_s", all_.cloud_time.value}, {"bill", all_.cloud_bill.value}};
  }

 private:
  // Idle energy is counted from the time that GPUs were not held, and so is a check on the jobs'.
  void count_gpus(const Usage& usage, const CloudSpec& cloud) {
    const Cluster& cluster = usage.cluster;
    std::vector<Seconds> held(equipment_.groups.size());
    for (GpuId gpu = 0; gpu < cluster.gpu_count(); ++gpu) {
      held[cluster.nodes()[cluster.node_of(gpu)].group] += usage.held[gpu] * cluster.gpu_share(gpu);
    }
    idle_energy_ = equipment_.network_power * makespan_;
    for (std::size_t group = 0; group < held.size(); ++group) {
      const Equipment::Servers& servers = equipment_.groups[group];
      idle_energy_ += servers.draw.idle * std::max(Seconds{}, makespan_ * servers.count - held[group] / servers.gpus);
      // The mean rent is over the GPUs that were used, or over all when none was.
      const double share =
          all_.gpu_time > Seconds{} ? held[group] / all_.gpu_time : servers.count / gpus_ * servers.gpus;
      const MoneyRate price = cloud.price_of(cluster.spec().nodes[group].value.server.gpu);
      if (share > 0) rent_ += (price > MoneyRate{} ? price : MoneyRate{not_known}) * share;
    }
  }

  MoneyRate power_bill(double utilization) const { return (idle_power_ + active_power_ * utilization) * electricity_; }
  MoneyRate maintenance() const { return (capital_ - site_.facility) * site_.maintenance / one_year; }
  MoneyRate running(double utilization) const {
    return power_bill(utilization) + maintenance() + site_.rack.rent * racks_ + site_.staff;
  }
  MoneyRate owning(double utilization) const { return capital_ / site_.life + running(utilization); }

  Figure::Value capital_parts() const {
    if (!equipment_.capital()) return {};
    Money servers;
    Money nics;
    for (const Equipment::Servers& group : equipment_.groups) {
      servers += (group.price - group.nics) * group.count;
      nics += group.nics * group.count;
    }
    return Figures{{"servers", servers.value},
                   {"nics", nics.value},
                   {"switches", equipment_.switch_prices.value},
                   {"cables", equipment_.cable_prices.value},
                   {"storage", equipment_.storage_price.value},
                   {"facility", equipment_.facility_price.value}};
  }

  const SiteSpec& site_;
  const Equipment& equipment_;
  Seconds makespan_;
  double gpus_;
  Power idle_power_;
  Money capital_;
  double racks_;
  Charges all_;
  Energy energy_, idle_energy_;
  EnergyPrice electricity_;  // with the cooling's share
  double utilization_ = 0;
  Power active_power_;  // above idle, if jobs like these held every GPU
  MoneyRate rent_;      // of one GPU
};

void append_figures(Figures& figures, const Figures& more) { figures.insert(figures.end(), more.begin(), more.end()); }

}  // namespace

std::vector<GpuRates> gpu_rates(const Equipment& equipment) {
  std::vector<GpuRates> rates;
  rates.reserve(equipment.groups.size());
  for (const Equipment::Servers& servers : equipment.groups) {
    rates.push_back({servers.draw.idle / servers.gpus, (servers.draw.peak - servers.draw.idle) / servers.gpus,
                     equipment.capital() ? servers.price.value / servers.gpus : 1});
  }
  return rates;
}

void settle_accounts(const Scenario& scenario, const Facility& facility, const Equipment& equipment, const Usage& usage,
                     std::span<const Charges> charges, Result& result) {
  const Accounts accounts(scenario, facility, equipment, usage, charges, result);
  append_figures(result.cluster, accounts.cluster_figures());
  for (std::size_t job = 0; job < result.jobs.size(); ++job) {
    auto& figures = std::get<Figures>(result.jobs[job].value);
    append_figures(figures, accounts.job_figures(figures, charges[job]));
  }
  result.site = facility.figures(usage.cluster.spec(), equipment, accounts.energy());
  result.cost = accounts.cost_figures(scenario.currency);
  if (scenario.cloud.burst_after) result.cloud = accounts.cloud_figures();
}

}  // namespace clustersim
