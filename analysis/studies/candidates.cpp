#include "analysis/studies/candidates.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scenarios/language/layers.h"
#include "sim/cores.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

std::string fabric_in_words(const Fabric& fabric, bool one_switch) {
  if (one_switch) return fmt::format(", one {} switch", fabric.technology.name);
  return fmt::format(", {}{}{}", fabric.kind.name,
                     fabric.technology.name == "infiniband" ? "" : ' ' + fabric.technology.name,
                     fabric.oversubscription > 1 ? fmt::format(" {}:1", human(fabric.oversubscription)) : "");
}

std::string purchase_in_words(const NodeGroup& group) {
  const Server& server = group.server;
  std::string name = server.name == "plain" ? fmt::format("{}-GPU {} server", server.gpus, server.gpu.name)
                                            : server_in_words(server.name, server.gpu.name);
  if (group.count == 0) return name;
  const int racks = group.nvlink_racks();
  return fmt::format("{} x {}{}", whole(group.count), name, racks > 0 ? " (" + counted(racks, "rack") + ')' : "");
}

bool has_one_switch(const Scenario& scenario) {
  if (scenario.cluster.nodes.back().value.count == 0) return false;
  return equipment_of(Cluster(scenario.cluster, scenario.seed), scenario.site, scenario.currency).switches == 1;
}

// Names it for what is bought.
void identify(Candidate& candidate, const Scenario& scenario) {
  const NodeGroup& group = scenario.cluster.nodes.back().value;
  const Fabric& fabric = scenario.cluster.fabric;
  const std::int64_t gpus = std::int64_t{group.count} * group.server.gpus;
  const bool has_fabric =
      scenario.cluster.nodes.size() > 1 || group.count == 0 || (group.count > 1 && gpus > group.nvlink_domain);
  candidate.name =
      group.owned ? "what is owned"
                  : purchase_in_words(group) + (has_fabric ? fabric_in_words(fabric, has_one_switch(scenario)) : "");
  candidate.identity = {{"server", group.server.name},
                        {"gpu", group.server.gpu.name},
                        figure("nodes", when(group.count > 0, group.owned ? 0 : group.count)),
                        figure("gpus", when(group.count > 0, group.owned ? 0 : gpus)),
                        figure("fabric", when(has_fabric, Figures{{"kind", fabric.kind.name},
                                                                  {"technology", fabric.technology.name},
                                                                  {"oversubscription", fabric.oversubscription}}))};
}

class Chooser {
 public:
  Chooser(const ScenarioSource& workload, Overrides overrides, const Choosing& choosing)
      : workload_(workload), overrides_(std::move(overrides)), choosing_(choosing) {}

  // Cheapest first, so that each design has to be faster than those that are sure to cost less.
  std::vector<Candidate> all(const std::vector<Design>& designs, const StudyProgress& progress) const {
    constexpr std::size_t round = 4;  // fixed, so that the search goes the same way on any machine
    std::vector<Candidate> candidates =
        results_on_cores(designs.size(), [&](std::size_t i) { return candidate_for(designs[i]); });
    std::ranges::stable_sort(candidates, {}, &Candidate::cost);
    for (std::size_t first = 0; first < candidates.size(); first += round) {
      run_on_cores(std::min(round, candidates.size() - first), [&](std::size_t i) -> Delivery {
        evaluate(candidates[first + i], std::span(candidates).first(first));
        return [] {};
      });
      progress(static_cast<double>(first) / static_cast<double>(candidates.size()));
    }
    return candidates;
  }

  // Of each family the first that will do, or else the last.
  std::vector<Candidate> smallest(const std::vector<Design>& designs) const {
    return results_on_cores(designs.back().family + 1, [&](std::size_t family) {
      Candidate last;
      for (const Design& design : designs) {
        if (design.family != family || last.status == "ok" || last.status == "over-limit") continue;
        last = candidate_for(design);
        evaluate(last, {});
      }
      return last;
    });
  }

 private:
  LoadedScenario load(const Design& design, bool sizing) const {
    Overrides overrides = design.laid_over(overrides_);
    overrides.sizing = sizing;
    return workload_.load(overrides);
  }

  static void guarded(Candidate& candidate, const std::function<void()>& work) {
    try {
      work();
    } catch (const InputError& error) {
      candidate.decide("infeasible", error.problem());
    }
  }

  // With what is known before a simulation.
  Candidate candidate_for(const Design& design) const {
    Candidate candidate{design};
    guarded(candidate, [&] {
      Overrides hardware = design.laid_over(overrides_);
      hardware.layers.push_back(parse_override("jobs=null", "choose"));
      hardware.jobs_optional = true;
      hardware.sizing = false;
      const Scenario scenario = workload_.load(hardware).scenario;
      identify(candidate, scenario);
      const auto has_ecc = [](const auto& group) { return group.value.owned || group.value.server.gpu.ecc; };
      if (choosing_.ecc && !std::ranges::all_of(scenario.cluster.nodes, has_ecc)) {
        candidate.decide("over-limit", "its GPU's memory has no ECC");
      } else if (const int gpus = design.nodes.value_or(0) * design.gpus_per_node;
                 choosing_.space.nodes.empty() && gpus > choosing_.space.most_gpus) {
        candidate.decide("over-limit", fmt::format("it is sold with no fewer than {} GPUs, beyond --max-gpus", gpus));
      } else if (design.nodes) {
        price(candidate, scenario);
      }
    });
    return candidate;
  }

  void price(Candidate& candidate, const Scenario& scenario) const {
    const Cluster cluster(scenario.cluster, scenario.seed);
    const Ownership idle(scenario.site, Facility(scenario.site, scenario.cluster),
                         equipment_of(cluster, scenario.site, scenario.currency), scenario.currency);
    candidate.capital = idle.capital();
    if (const Money least = idle.present_value({}); least > Money{}) candidate.cost = least.value;
    const std::optional<Money>& budget = choosing_.limits.budget;
    if (std::isnan(candidate.capital.value) && (budget || !choosing_.smallest)) {
      candidate.decide("unpriced", "it has no price. Give it one, as in --server '{base: NAME, price: 250000 USD}'");
    } else if (budget && candidate.capital > *budget) {
      candidate.decide("over-limit", fmt::format("it costs {} {}", human(candidate.capital.value), scenario.currency));
    }
  }

  // A lone job may have a limit to its speed, which saves tuning it.
  void rule_out(Candidate& candidate, std::span<const Candidate> tried) const {
    const Scenario open = load(candidate.design, false).scenario;
    const Job& job = open.jobs.front();
    const std::optional<SpeedLimit> limit = open.jobs.size() > 1 ? std::nullopt : job.workload->speed_limit(open, job);
    if (!limit) return;
    const auto beats_it = [&](const Candidate& other) {
      return other.status == "ok" && other.cost <= candidate.cost && other.time <= limit->user_time.value;
    };
    if (limit->time_to_finish > choosing_.limits.training_time.value_or(open.site.life)) {
      candidate.decide("misses-target", fmt::format("'{}' takes at least {}", job.name, human(limit->time_to_finish)));
    } else if (std::ranges::any_of(tried, beats_it)) {
      candidate.decide("beaten", "no layout could make it faster than a cheaper design");
    }
  }

  // With a count of `auto` rounded up to what is sold.
  LoadedScenario load_whole(Design design) const {
    LoadedScenario loaded = load(design, true);
    const int nodes = loaded.scenario.cluster.nodes.back().value.count;
    if (design.nodes || nodes % design.nodes_per_unit == 0) return loaded;
    design.nodes = divided_up(nodes, design.nodes_per_unit) * design.nodes_per_unit;
    return load(design, true);
  }

  void simulate_design(Candidate& candidate) const {
    const LoadedScenario loaded = load_whole(candidate.design);
    identify(candidate, loaded.scenario);
    const Result& result = candidate.result.emplace(simulate(loaded.scenario));
    candidate.summary = summary_of(loaded.scenario, result);
    candidate.yaml = loaded.resolved;
    candidate.time = user_time(result, choosing_.job).value_or(Candidate::unbounded);
    const Contender& contender = candidate.contender.emplace(contender_of("", candidate.summary));
    candidate.capital = contender.capital;
    candidate.cost = contender.cost.all() > Money{} ? contender.cost.all().value : Candidate::unbounded;
    candidate.status = "ok";
    // Whether a GPU can run a model is worth knowing without its price.
    const std::optional<Objection> objection = objection_to(contender, choosing_.limits);
    if (objection && !(choosing_.smallest && objection->status == "unpriced"))
      candidate.decide(objection->status, objection->reason);
    if (!candidate.design.nodes && known_gpus(loaded.scenario) > choosing_.space.most_gpus)
      candidate.decide("over-limit", "it needs more GPUs than --max-gpus");
  }

  void evaluate(Candidate& candidate, std::span<const Candidate> tried) const {
    guarded(candidate, [&] {
      if (candidate.status.empty() && !choosing_.exhaustive && !choosing_.smallest) rule_out(candidate, tried);
      if (candidate.status.empty()) simulate_design(candidate);
    });
  }

  const ScenarioSource& workload_;
  Overrides overrides_;
  const Choosing& choosing_;
};

}  // namespace

std::vector<Candidate> try_designs(const ScenarioSource& workload, const Overrides& overrides, const Choosing& choosing,
                                   const std::vector<Design>& designs, const StudyProgress& progress) {
  const Chooser chooser(workload, overrides, choosing);
  std::vector<Candidate> candidates = choosing.smallest ? chooser.smallest(designs) : chooser.all(designs, progress);
  std::erase_if(candidates, [](const Candidate& candidate) { return candidate.status.empty(); });
  return candidates;
}

std::int64_t gpus_needed(const Contender& design) {
  double gpus = 0;
  for (const JobStanding& job : design.standing.jobs) gpus += job.rented ? 0 : job.gpus;
  return std::llround(std::min(design.gpus, std::ceil(gpus - 1e-6)));
}

}  // namespace clustersim
