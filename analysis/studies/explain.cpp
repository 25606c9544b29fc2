#include "analysis/studies/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/results/mean_estimate.h"
#include "analysis/studies/upgrades.h"
#include "sim/cores.h"
#include "sim/error.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

constexpr double least_gain = 0.01;  // of a bottleneck

// Layouts that are `auto` are tuned again for the upgraded cluster. Nothing else is sized again.
std::optional<Scenario> with_upgrade(const Scenario& open, Scenario sized, const Upgrade& upgrade) {
  for (std::size_t i = 0; i < open.jobs.size(); ++i) {
    if (open.jobs[i].workload->kind().spreads()) sized.jobs[i] = open.jobs[i];
  }
  if (!upgrade.apply(sized)) return std::nullopt;
  for (Job& job : sized.jobs) {
    if (job.workload->kind().spreads()) job = sized_job(sized, job);
  }
  return sized;
}

// As much again as the parts that provide the resource. Nothing when they have no price.
std::optional<Money> upgrade_price(std::string_view resource, const Scenario& sized, const Accounts& before,
                                   const Accounts& after) {
  const CapitalParts parts = before.capital_parts() ? before.new_prices() : CapitalParts{};
  Money gpus;
  for (const auto& [name, group] : sized.cluster.nodes)
    gpus += group.server.gpu.price * group.server.gpus * group.count;
  const Money fabric = parts.switches + parts.cables;
  Money price = gpus;
  if (resource == "nvlink" || resource == "pcie" || resource == "cpu") price = parts.servers - gpus;
  if (resource == "nvlink") price += parts.nvlink_racks;
  if (resource == "fabric") price = fabric;
  if (resource == "nic") price = parts.nics + fabric;
  if (resource == "storage") price = parts.storage;
  if (resource == "queue") price = after.capital_parts() ? after.new_prices().hardware() - parts.hardware() : Money{};
  return when(price > Money{}, price);
}

// The 95% interval of a time that is a mean over ECMP's hashings, as a share of it.
double hash_noise(const Result& result, const std::string& job) {
  std::vector<double> times;
  times.reserve(result.hashings.size());
  for (const Result& hashing : result.hashings) times.push_back(user_time(hashing, job).value_or(not_known));
  const MeanEstimate time = estimate_mean(times);
  return time.count > 1 ? time.half_width / time.mean : 0;
}

// One that the luck of the hash could explain is none.
double gain_between(const Result& before, const Result& after, const std::string& job) {
  const double gain = user_time(before, job).value_or(not_known) / user_time(after, job).value_or(not_known) - 1;
  return std::abs(gain) < std::hypot(hash_noise(before, job), hash_noise(after, job)) ? 0 : gain;
}

Figures gains_by_job(const Result& before, const Result& after) {
  Figures gains;
  for (const JobResult& job : before.by_job) gains.push_back(figure(job.name, gain_between(before, after, job.name)));
  return gains;
}

struct TriedUpgrade {
  // Only a gain that can be seen is worth ranking by its price.
  std::optional<double> value() const { return gain >= least_gain / 10 ? gain_per_cost : std::nullopt; }

  std::string_view resource;
  Figures row;
  std::optional<double> gain, gain_per_cost;
};

struct UpgradeTrial {
  const Scenario& open;
  const Scenario& sized;
  const Result& before;
  const std::string& job;
  const std::map<std::string, Money>& prices;

  // Nothing when the scenario has none of the resource.
  std::optional<TriedUpgrade> of(const Upgrade& upgrade) const {
    const Figures identity{figure("resource", upgrade.resource), figure("change", upgrade.change)};
    try {
      const std::optional<Scenario> upgraded = with_upgrade(open, sized, upgrade);
      if (!upgraded) return std::nullopt;
      const Result after = simulate(*upgraded);
      if (!user_time(after, job)) throw InputError("a job got nothing done");
      const double gain = gain_between(before, after, job);
      const auto given = prices.find(std::string(upgrade.resource));
      const std::optional<Money> price = given != prices.end()
                                             ? given->second
                                             : upgrade_price(upgrade.resource, sized, before.accounts, after.accounts);
      const std::optional<double> per_cost = price ? std::optional(gain / price->value) : std::nullopt;
      const Figures found{{"status", "ok"},
                          {"gain", gain, {Unit::share}},
                          figure("cost", price),
                          figure("gain_per_cost", per_cost),
                          {"job_gains", gains_by_job(before, after)}};
      return TriedUpgrade{upgrade.resource, joined(identity, found), gain, per_cost};
    } catch (const InputError& error) {
      return TriedUpgrade{upgrade.resource, infeasible_row(identity, error.what())};
    }
  }
};

std::vector<Figures> rows_with_value_ranks(const std::vector<TriedUpgrade>& tried) {
  std::vector<Figures> rows;
  for (const TriedUpgrade& own : tried) {
    const auto better = std::ranges::count_if(tried, [&](const auto& other) { return other.value() > own.value(); });
    rows.push_back(joined(own.row, {figure("value_rank", when(own.value().has_value(), better + 1))}));
  }
  return rows;
}

std::vector<std::string> blind_spots(const Scenario& open) {
  std::vector<std::string> notes = fixed_duration_caveats(open.jobs);
  for (const Job& job : open.jobs) {
    const std::string note = job.workload->traits().blind_spot;
    if (!note.empty()) notes.push_back(fmt::format("'{}' {}", job.name, note));
  }
  return notes;
}

// For a scenario that does not run. Throws the error again unless more memory is the cure.
Figures explain_shortfall(const Scenario& open, const InputError& error) {
  Scenario larger = open;
  std::ranges::find(upgrades(), "memory_size", &Upgrade::resource)->apply(larger);
  try {
    size_scenario(larger);
    check(larger);
  } catch (const InputError&) {
    throw InputError(error);
  }
  return infeasible_row(
      {{"format", 1}, {"name", open.name}, {"bottleneck", "memory_size"}, {"upgrades", std::vector<Figures>{}}},
      error.what());
}

}  // namespace

Figures explain(const Scenario& scenario, const std::string& job, const std::map<std::string, Money>& prices,
                const StudyProgress& progress) {
  if (!job.empty()) job_to_study(scenario, job, "");
  Scenario sized = scenario;
  Result before;
  try {
    size_scenario(sized);
    before = simulate(sized);
  } catch (const InputError& error) {
    return explain_shortfall(scenario, error);
  }
  if (!user_time(before, job)) {
    throw InputError(
        "a job got nothing done, so no gain can be measured. Let it run for longer, or name another with --job",
        {"jobs"});
  }

  const UpgradeTrial trial{scenario, sized, before, job, prices};
  std::vector<TriedUpgrade> tried;
  run_on_cores(upgrades().size(), [&](std::size_t i) -> Delivery {
    return [&, i, one = trial.of(upgrades()[i])] {
      if (one) tried.push_back(*one);
      progress(static_cast<double>(i + 1) / static_cast<double>(upgrades().size()));
    };
  });
  std::ranges::stable_sort(tried, std::greater(), &TriedUpgrade::gain);

  std::vector<std::string> warnings = before.warnings;
  for (std::string& note : blind_spots(scenario)) warnings.push_back(std::move(note));
  return {{"format", 1},
          {"name", scenario.name},
          {"status", "ok"},
          {"job", job.empty() ? Figure::Value() : job},
          figure("bottleneck", when(tried.front().gain >= least_gain, tried.front().resource)),
          {"upgrades", rows_with_value_ranks(tried)},
          {"baseline", summary_of(sized, before)},
          {"warnings", std::move(warnings)}};
}

}  // namespace clustersim
