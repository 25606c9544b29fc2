#include "analysis/studies/explain.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/studies/repairs.h"
#include "analysis/studies/upgrades.h"
#include "sim/cores.h"
#include "sim/error.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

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

struct TriedUpgrade {
  // Only a gain that can be seen is worth ranking by its price.
  std::optional<double> value() const { return gain >= least_gain / 10 ? gain_per_cost : std::nullopt; }

  std::string_view resource;
  Figures row;
  std::optional<double> gain, gain_per_cost;
};

struct UpgradeTrial {
  const StudiedScenario& studied;
  const std::string& job;
  const std::map<std::string, Money>& prices;

  // Nothing when the scenario has none of the resource.
  std::optional<TriedUpgrade> of(const Upgrade& upgrade) const {
    const Figures identity{figure("resource", upgrade.resource), figure("change", upgrade.change)};
    try {
      const std::optional<StudiedScenario> upgraded = run_changed(studied, upgrade.apply);
      if (!upgraded) return std::nullopt;
      const Result& before = studied.result;
      const Result& after = upgraded->result;
      if (!user_time(after, job)) throw InputError("a job got nothing done");
      const double gain = gain_between(before, after, job);
      const auto given = prices.find(std::string(upgrade.resource));
      const std::optional<Money> price =
          given != prices.end() ? given->second
                                : upgrade_price(upgrade.resource, studied.sized, before.accounts, after.accounts);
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

// Doubling something nearly always gains more than a repair, so one that matters need not beat the best upgrade.
std::optional<std::string_view> bottleneck_of(const Repairs& repairs, const TriedUpgrade& best) {
  constexpr double serious = 0.1;
  if (repairs.greatest && repairs.gain >= std::min(serious, best.gain.value_or(0))) return name_of(*repairs.greatest);
  return when(best.gain >= least_gain, best.resource);
}

std::vector<std::string> blind_spots(const Scenario& open) {
  std::vector<std::string> notes = fixed_duration_caveats(open.jobs, has_speed(open));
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
  return infeasible_row({{"format", 1},
                         {"name", open.name},
                         {"bottleneck", "memory_size"},
                         {"repairs", std::vector<Figures>{}},
                         {"upgrades", std::vector<Figures>{}}},
                        error.what());
}

}  // namespace

Figures explain(const Scenario& scenario, const std::string& job, const std::map<std::string, Money>& prices,
                const StudyProgress& progress) {
  if (!job.empty()) job_to_study(scenario, job, "");
  StudiedScenario given{scenario, scenario};
  try {
    size_scenario(given.sized);
    given.result = simulate(given.sized);
  } catch (const InputError& error) {
    return explain_shortfall(scenario, error);
  }
  if (!user_time(given.result, job)) {
    throw InputError(
        "a job got nothing done, so no gain can be measured. Let it run for longer, or name another with --job",
        {"jobs"});
  }

  const Repairs repairs = find_repairs(given, job);
  const UpgradeTrial trial{repairs.repaired, job, prices};
  std::vector<TriedUpgrade> tried;
  run_on_cores(upgrades().size(), [&](std::size_t i) -> Delivery {
    return [&, i, one = trial.of(upgrades()[i])] {
      if (one) tried.push_back(*one);
      progress(static_cast<double>(i + 1) / static_cast<double>(upgrades().size()));
    };
  });
  std::ranges::stable_sort(tried, std::greater(), &TriedUpgrade::gain);

  std::vector<std::string> warnings = given.result.warnings;
  for (std::string& note : blind_spots(scenario)) warnings.push_back(std::move(note));
  return {{"format", 1},
          {"name", scenario.name},
          {"status", "ok"},
          {"job", job.empty() ? Figure::Value() : job},
          figure("bottleneck", bottleneck_of(repairs, tried.front())),
          {"repairs", repairs.rows},
          {"repaired_gain", repairs.gain, {Unit::share}},
          {"upgrades", rows_with_value_ranks(tried)},
          {"baseline", summary_of(given.sized, given.result)},
          {"warnings", std::move(warnings)}};
}

}  // namespace clustersim
