#include "analysis/studies/explain.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/studies/upgrades.h"
#include "sim/cores.h"
#include "sim/error.h"
#include "workloads/kinds/training/training.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

constexpr double least_gain = 0.01;  // of a bottleneck

// Training layouts that are `auto` are tuned again for the upgraded cluster. Nothing else is sized again.
std::optional<Scenario> with_upgrade(const Scenario& open, Scenario sized, const Upgrade& upgrade) {
  for (std::size_t i = 0; i < open.jobs.size(); ++i) {
    if (open.jobs[i].kind == "training") sized.jobs[i] = open.jobs[i];
  }
  if (!upgrade.apply(sized)) return std::nullopt;
  for (Job& job : sized.jobs) {
    if (is_open(job)) job = sized_job(sized, job);
  }
  return sized;
}

// As much again as the parts that provide the resource. Nothing when they have no price.
std::optional<double> upgrade_price(std::string_view resource, const Scenario& sized, const Figures& before,
                                    const Figures& after) {
  const auto part = [&](const std::string& name) { return number_if_known(before, "cost." + name).value_or(0); };
  double gpus = 0;
  for (const auto& [name, group] : sized.cluster.nodes)
    gpus += group.server.gpu.price.value * group.server.gpus * group.count;
  const double fabric = part("capital_parts.switches") + part("capital_parts.cables");
  double price = gpus;
  if (resource == "nvlink" || resource == "pcie" || resource == "cpu") price = part("capital_parts.servers") - gpus;
  if (resource == "fabric") price = fabric;
  if (resource == "nic") price = part("capital_parts.nics") + fabric;
  if (resource == "storage") price = part("capital_parts.storage");
  if (resource == "queue") price = number_if_known(after, "cost.capital").value_or(0) - part("capital");
  return price > 0 ? std::optional(price) : std::nullopt;
}

Figures gains_by_job(const Figures& before, const Figures& after) {
  Figures gains;
  for (const Figure& job : jobs_of(before)) {
    const std::optional<double> was = user_time(before, job.key);
    const std::optional<double> is = user_time(after, job.key);
    gains.push_back({job.key, figure_or_null(was && is ? std::optional(*was / *is - 1) : std::nullopt)});
  }
  return gains;
}

struct UpgradeTrial {
  const Scenario& open;
  const Scenario& sized;
  const Figures& before;
  const std::string& job;
  double time;
  const std::map<std::string, Money>& prices;

  // Empty when the scenario has none of the resource.
  Figures of(const Upgrade& upgrade) const {
    const Figures identity{{"resource", std::string(upgrade.resource)}, {"change", std::string(upgrade.change)}};
    try {
      const std::optional<Scenario> upgraded = with_upgrade(open, sized, upgrade);
      if (!upgraded) return {};
      const Figures after = run_to_summary(*upgraded);
      const std::optional<double> new_time = user_time(after, job);
      if (!new_time) return infeasible_row(identity, "a job got nothing done");
      const double gain = time / *new_time - 1;
      const auto given = prices.find(std::string(upgrade.resource));
      const std::optional<double> price =
          given != prices.end() ? given->second.value : upgrade_price(upgrade.resource, sized, before, after);
      return joined(identity, {{"status", "ok"},
                               {"gain", gain},
                               {"cost", figure_or_null(price)},
                               {"gain_per_cost", figure_or_null(price ? std::optional(gain / *price) : std::nullopt)},
                               {"job_gains", gains_by_job(before, after)}});
    } catch (const InputError& error) {
      return infeasible_row(identity, error.what());
    }
  }
};

void rank_upgrades(std::vector<Figures>& rows) {
  const auto descending = [](const char* key) {
    return [key](const Figures& row) { return -number_if_known(row, key).value_or(-1e9); };
  };
  std::ranges::stable_sort(rows, {}, descending("gain"));
  for (Figures& row : rows) {
    const auto value = descending("gain_per_cost");
    const bool ranked = number_if_known(row, "gain_per_cost") && number_at(row, "gain") >= least_gain / 10;
    const std::int64_t better = std::ranges::count_if(rows, [&](const Figures& other) {
      return value(other) < value(row) && number_at(other, "gain") >= least_gain / 10;
    });
    row.emplace_back().key = "value_rank";
    if (ranked) row.back().value = better + 1;
  }
}

std::vector<std::string> blind_spots(const Scenario& open) {
  std::vector<std::string> notes = fixed_duration_caveats(open.jobs);
  for (const Job& job : open.jobs) {
    const auto* training = workload_as<TrainingWorkload>(job);
    if (training == nullptr || training->open.parallel || training->recompute == Recompute::none) continue;
    notes.push_back(
        fmt::format("'{}' recomputes to save memory, but its layout is fixed, so more memory cannot help it. "
                    "With 'parallel: auto' and no 'recompute' it can",
                    job.name));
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
  Figures before;
  try {
    size_scenario(sized);
    before = run_to_summary(sized);
  } catch (const InputError& error) {
    return explain_shortfall(scenario, error);
  }
  const std::optional<double> time = user_time(before, job);
  if (!time) {
    throw InputError(
        "a job got nothing done, so no gain can be measured. Let it run for longer, or name another with --job",
        {"jobs"});
  }

  const UpgradeTrial trial{scenario, sized, before, job, *time, prices};
  std::vector<Figures> rows;
  run_on_cores(upgrades().size(), [&](std::size_t i) -> Delivery {
    return [&, i, row = trial.of(upgrades()[i])] {
      if (!row.empty()) rows.push_back(row);
      progress(static_cast<double>(i + 1) / static_cast<double>(upgrades().size()));
    };
  });
  rank_upgrades(rows);

  std::vector<std::string> warnings = std::get<std::vector<std::string>>(figure_at(before, "warnings"));
  for (std::string& note : blind_spots(scenario)) warnings.push_back(std::move(note));
  const bool bound = number_if_known(rows.front(), "gain") >= least_gain;
  return {{"format", 1},
          {"name", scenario.name},
          {"status", "ok"},
          {"job", job.empty() ? Figure::Value() : job},
          {"bottleneck", bound ? figure_at(rows.front(), "resource") : Figure::Value()},
          {"upgrades", rows},
          {"baseline", std::move(before)},
          {"warnings", std::move(warnings)}};
}

}  // namespace clustersim
