#include "analysis/studies/repair_candidates.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

// "the dead link between leaf0 and spine1", "2 cables of the degraded links of spine3"
std::string link_in_words(const CableChoice& link, std::string_view state) {
  const std::string some = link.cables > 0 ? counted(link.cables, "cable") + " of " : "";
  if (!link.to.empty()) return fmt::format("{}the {} link between {} and {}", some, state, link.from, link.to);
  const bool has_one = link.from.find("/nic") != std::string::npos;
  return fmt::format("{}the {} link{} of {}", some, state, has_one ? "" : "s", link.from);
}

// Places shift as other entries go, so an entry is found by what it says.
template <class Entry, class Key>
void erase_first_like(std::vector<Entry>& entries, const Entry& entry, Key key) {
  entries.erase(std::ranges::find(entries, key(entry), key));
}

Repair link_repair(const DegradedLink& link) {
  std::string change =
      "repair " + link_in_words({link.from, link.to, link.cables}, link.speed > 0 ? "degraded" : "dead");
  if (link.speed > 0) change += fmt::format(", now at {} of full speed", percent(link.speed));
  return {RepairKind::degraded_link, std::move(change), [link](Scenario& scenario) {
            erase_first_like(scenario.cluster.degraded_links, link, [](const DegradedLink& one) {
              return std::tuple(one.from, one.to, one.speed, one.cables);
            });
          }};
}

// Of a link that fails during the run, and stays down.
Repair link_repair(const FailureEvent& event, const CableChoice& link) {
  return {RepairKind::degraded_link,
          fmt::format("repair {}, down from {} on", link_in_words(link, "dead"), human(event.at)),
          [event](Scenario& scenario) {
            erase_first_like(scenario.failures.events, event, [](const FailureEvent& one) {
              const CableChoice cable = one.link.value_or(CableChoice{});
              return std::tuple(one.at, one.repair, cable.from, cable.to, cable.cables);
            });
          }};
}

std::optional<Repair> routing_repair(const Fabric& fabric) {
  constexpr int many_pairs = 16;
  if (fabric.routing_used() != Routing::ecmp) return std::nullopt;
  Fabric by_default = fabric;
  by_default.routing.reset();
  if (by_default.routing_used() != Routing::ecmp) {
    return Repair{RepairKind::routing, "end ECMP's collisions with adaptive routing, by leaving out fabric.routing",
                  [](Scenario& scenario) { scenario.cluster.fabric.routing.reset(); }};
  }
  // A switch model that is named and does not adapt would have to be replaced.
  if (fabric.technology.rdma && fabric.switch_model.ports == 0) {
    return Repair{RepairKind::routing, "end ECMP's collisions with fabric.routing adaptive, if the switches have it",
                  [](Scenario& scenario) { scenario.cluster.fabric.routing = Routing::adaptive; }};
  }
  if (fabric.queue_pairs >= many_pairs) return std::nullopt;
  return Repair{RepairKind::routing,
                fmt::format("even out ECMP's collisions with fabric.queue_pairs {} in place of {}", many_pairs,
                            fabric.queue_pairs),
                [](Scenario& scenario) { scenario.cluster.fabric.queue_pairs = many_pairs; }};
}

// Then every policy gives it the same GPUs.
bool packs_whole_cluster(const Scenario& scenario, const Job& job) {
  return job.placement.policy.name == Placement().policy.name && job.placement.node_ids.empty() &&
         job.workload->request().gpus == known_gpus(scenario);
}

}  // namespace

std::vector<Repair> repair_candidates(const Scenario& scenario) {
  std::vector<Repair> repairs;
  for (const DegradedLink& link : scenario.cluster.degraded_links) {
    if (link.speed < 1) repairs.push_back(link_repair(link));
  }
  for (const FailureEvent& event : scenario.failures.events) {
    if (event.link && !event.repair) repairs.push_back(link_repair(event, *event.link));
  }
  for (std::size_t i = 0; i < scenario.jobs.size(); ++i) {
    const Job& job = scenario.jobs[i];
    for (const auto& [kind, change, apply] : repairs_of(job)) {
      if (kind == RepairKind::placement && packs_whole_cluster(scenario, job)) continue;
      repairs.push_back({kind, fmt::format("for '{}', {}", job.name, change),
                         [i, repair_job = apply](Scenario& changed) { repair_job(changed.jobs[i]); }});
    }
  }
  if (std::optional<Repair> routing = routing_repair(scenario.cluster.fabric)) repairs.push_back(std::move(*routing));
  return repairs;
}

}  // namespace clustersim
