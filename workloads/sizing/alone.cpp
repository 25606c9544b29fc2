#include "workloads/sizing/alone.h"

#include <algorithm>
#include <stdexcept>

#include "workloads/sizing/node_count.h"

namespace clustersim {
namespace {

Figure::Value figure_if_any(const Figures& figures, std::string_view path) {
  try {
    return figure_at(figures, path);
  } catch (const std::out_of_range&) {
    return {};
  }
}

}  // namespace

Scenario alone_in(const Scenario& setting, Job job) {
  Scenario alone = setting;
  job.submit = {};
  alone.jobs = {std::move(job)};
  alone.simulation.trace = {};
  alone.failures = {};
  alone.cloud = {};
  // They may be links of nodes that only the other jobs add.
  if (std::ranges::any_of(alone.cluster.nodes, [](const auto& group) { return group.value.count == 0; })) {
    alone.cluster.degraded_links.clear();
  }
  choose_node_counts(alone);
  return alone;
}

Scenario with_room_for(const Scenario& setting, const Job& job) {
  Scenario roomy = alone_in(setting, job);
  int room = 0;
  for (const auto& [name, group] : roomy.cluster.nodes) {
    const int per_node = std::min(group.gpus_per_node(), job.placement.gpus_per_node.value_or(group.gpus_per_node()));
    if (job.placement.group.value_or(name) == name) room += group.count * per_node;
  }
  const GpuRequest request = job.workload->request();
  if (roomy.cluster.nodes.size() > 1 && request.pools.size() <= 1 && request.gpus <= room) return roomy;

  // Any group may be the one whose GPUs suit the job.
  for (std::size_t i = 0; i < roomy.cluster.nodes.size(); ++i) {
    Scenario open = roomy;
    for (auto& group : open.cluster.nodes) group.value.count = 0;
    open.jobs.front().placement.group = job.placement.group.value_or(open.cluster.nodes[i].name);
    choose_node_counts(open);
    int& count = roomy.cluster.nodes[i].value.count;
    count = std::max(count, open.cluster.nodes[i].value.count);
  }
  return roomy;
}

Result run_unrecorded(const Scenario& scenario) {
  Recorder none;
  return simulate(scenario, none);
}

Figures run_trial(const Scenario& scenario) { return std::get<Figures>(run_unrecorded(scenario).jobs.front().value); }

std::optional<double> number_if_known(const Figures& figures, std::string_view path) {
  const Figure::Value value = figure_if_any(figures, path);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(&value);
  return real == nullptr ? std::nullopt : std::optional(*real);
}

bool is_true(const Figures& figures, std::string_view path) {
  const Figure::Value value = figure_if_any(figures, path);
  return std::holds_alternative<bool>(value) && std::get<bool>(value);
}

}  // namespace clustersim
