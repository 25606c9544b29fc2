#include "workloads/operations/failures/failures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/error.h"
#include "workloads/job/world.h"

namespace clustersim {
namespace {

constexpr std::array component_names{"gpu", "node", "link"};
constexpr std::int64_t most_failures_in_vain = 1'000'000;

TableSchema failures_schema() {
  return {"failures",
          "One failure of a GPU, a node or a cable",
          {code_column("component", "component"), id_column("node", "Its node; -1 for a cable between switches"),
           code_column("from", "device"), code_column("to", "device"), seconds_column("start_s", "Failed"),
           seconds_column("end_s", "Due to be repaired; NaN if never"), id_column("gpus", "How many GPUs it took down"),
           id_column("jobs", "How many jobs it interrupted")}};
}

// How often a working NIC loses its last port. Each port is down for a share of the time, whatever the others do, and
// the NIC goes down when the only one that is up fails.
Frequency nic_failure_rate(const RandomFailures& cable, double ports) {
  const double repair = std::max(0.0, cable.repair.mean());
  const double down = repair / (cable.mtbf.value + repair);
  const double one_up = ports * (1 - down) * std::pow(down, ports - 1);
  return (ports == 1 ? 1 : one_up / (1 - std::pow(down, ports))) / cable.mtbf;
}

// Between failures that would interrupt a job on these GPUs.
std::optional<Seconds> mtbf_of(const FailureSpec& spec, const Cluster& cluster, std::span<const GpuId> gpus) {
  const auto distinct = [&](const auto& parts_of) {
    std::vector<int> parts;
    for (const GpuId gpu : gpus) std::ranges::copy(parts_of(gpu), std::back_inserter(parts));
    std::vector<bool> seen(parts.empty() ? 0 : std::ranges::max(parts) + 1);
    std::erase_if(parts, [&](int part) {
      const bool again = seen[part];
      seen[part] = true;
      return again;
    });
    return parts;
  };
  const auto count = [&](const auto& parts_of) { return static_cast<double>(distinct(parts_of).size()); };
  Frequency rate;
  if (spec.gpu) rate += count([&](GpuId gpu) { return std::array{cluster.device_of(gpu)}; }) / spec.gpu->mtbf;
  if (spec.node) rate += count([&](GpuId gpu) { return std::array{cluster.node_of(gpu)}; }) / spec.node->mtbf;
  if (spec.link) {
    std::vector<int> ports_by_device;
    for (const NicId port : distinct([&](GpuId gpu) { return cluster.nics_near(gpu); })) {
      const std::size_t nic = cluster.device_of_nic(port);
      ports_by_device.resize(std::max(ports_by_device.size(), nic + 1));
      ++ports_by_device[nic];
    }
    for (const int ports : ports_by_device) {
      if (ports > 0) rate += nic_failure_rate(*spec.link, ports);
    }
  }
  return rate > Frequency{} ? std::optional(1 / rate) : std::nullopt;
}

}  // namespace

Recovery recovery_of(const FailureSpec& spec, const Cluster& cluster) {
  Frequency rate;
  double down = 0;
  const auto add = [&](const std::optional<RandomFailures>& failures, double parts) {
    if (!failures) return;
    rate += parts / failures->mtbf;
    down += parts * (Seconds{std::max(0.0, failures->repair.mean())} / failures->mtbf);
  };
  add(spec.gpu, cluster.physical_gpu_count());
  add(spec.node, static_cast<double>(cluster.nodes().size()));
  add(spec.link, cluster.nodes().back().first_nic + cluster.nodes().back().nics);
  return {spec.restart, spec.spares, spec.give_up_after, down > 0 ? down / rate : Seconds{},
          [&](auto gpus) { return mtbf_of(spec, cluster, gpus); }};
}

Failures::Failures(World& world, Scheduler& scheduler, const FailureSpec& spec, std::uint64_t seed)
    : world_(world),
      scheduler_(scheduler),
      sources_{{{spec.gpu, RandomStream(seed, "failures/gpu")},
                {spec.node, RandomStream(seed, "failures/node")},
                {spec.link, RandomStream(seed, "failures/link")}}},
      table_(world.trace.table(failures_schema(), TraceLevel::summary)) {
  const Cluster& cluster = world.cluster;
  for (const char* name : component_names) world.trace.code("component", name);
  if (spec.spares >= std::ssize(cluster.nodes())) {
    throw InputError(
        fmt::format("spares are taken from the cluster's nodes, and it has only {}", cluster.nodes().size()),
        {"spares"});
  }
  if (!spec.any()) return;
  for (GpuId gpu = 0; gpu < cluster.gpu_count(); ++gpu) {
    if (gpu == 0 || cluster.device_of(gpu) != cluster.device_of(gpu - 1)) first_gpu_.push_back(gpu);
  }
  source(Component::gpu).faults.resize(first_gpu_.size());
  first_gpu_.push_back(cluster.gpu_count());
  source(Component::node).faults.resize(cluster.nodes().size());
  if (spec.link || std::ranges::any_of(spec.events, [](const FailureEvent& event) { return event.link.has_value(); })) {
    source(Component::link).faults.resize(cables_.emplace(world).count());
  }
  for_each_under("events", spec.events, [this](const FailureEvent& event) { plan_event(event); });
  for (const Component component : {Component::gpu, Component::node, Component::link}) plan_next(component);
}

void Failures::report(Metrics& metrics) const {
  constexpr std::array help{"Failures of GPUs.", "Failures of nodes.", "Failures of cables."};
  for (std::size_t i = 0; i < sources_.size(); ++i) metrics.add(component_names[i], sources_[i].count, help[i]);
}

// Failures come in the `decide` phase, so that a job that ends at that instant completes.
void Failures::plan_event(const FailureEvent& event) {
  const Cluster& cluster = world_.cluster;
  Component component = Component::link;
  std::vector<int> numbers;
  if (event.gpu) {
    check_exists("GPU", *event.gpu, cluster.gpu_count(), {"gpu"});
    component = Component::gpu;
    numbers = {static_cast<int>(std::ranges::upper_bound(first_gpu_, *event.gpu) - first_gpu_.begin()) - 1};
  } else if (event.node) {
    check_exists("node", *event.node, std::ssize(cluster.nodes()), {"node"});
    component = Component::node;
    numbers = {*event.node};
  } else {
    numbers = run_under({"link"}, [&] { return cables_->named(*event.link); });
  }
  const Time at = Time::nearest(event.at);
  const Time repaired = event.repair ? at.plus_or_never(*event.repair) : Time::never();
  const std::size_t count = event.link && event.link->cables > 0 ? event.link->cables : numbers.size();
  const auto happen = [this, component, numbers, count, repaired]() mutable {
    std::ranges::stable_partition(numbers, [&](int number) { return source(component).faults[number] == 0; });
    for (const int number : std::span(numbers).first(count)) fail(component, number, repaired);
  };
  world_.events.at(at, happen, Phase::decide);
}

// One Poisson process for all of them, which passes over those that are already broken.
void Failures::plan_next(Component component) {
  Source& from = source(component);
  if (!from.law || from.faults.empty()) return;
  const Seconds gap{from.random.exponential(from.law->mtbf.value / static_cast<double>(from.faults.size()))};
  const auto happen = [this, &from, component] {
    const auto number = static_cast<int>(from.random.between(0, std::ssize(from.faults) - 1));
    const Seconds repair{std::max(0.0, from.law->repair.draw(from.random))};
    if (from.faults[number] == 0) fail(component, number, world_.events.now().plus_or_never(repair));
    failures_in_vain_ = scheduler_.is_stalled() ? failures_in_vain_ + 1 : 0;
    if (failures_in_vain_ > most_failures_in_vain && !world_.settings.until) {
      throw InputError(
          "through a million failures, the next job has never had enough working GPUs. Add nodes, or "
          "lengthen 'mtbf' or shorten 'repair'.",
          {"failures"});
    }
    plan_next(component);
  };
  world_.events.at(world_.events.now().plus_or_never(gap), happen, Phase::decide);
}

std::vector<GpuId> Failures::change_faults(Component component, int number, int change) {
  source(component).faults[number] += change;
  if (component == Component::link) return cables_->change_faults(number, change);
  const bool whole_node = component == Component::node;
  const std::span<const Node> nodes = world_.cluster.nodes();
  std::vector<GpuId> gpus(whole_node ? nodes[number].gpus : first_gpu_[number + 1] - first_gpu_[number]);
  std::iota(gpus.begin(), gpus.end(), whole_node ? nodes[number].first_gpu : first_gpu_[number]);
  return gpus;
}

void Failures::fail(Component component, int number, Time repaired) {
  const Cluster& cluster = world_.cluster;
  const Time now = world_.events.now();
  const std::vector<GpuId> gpus = change_faults(component, number, 1);
  const int jobs = scheduler_.fail(gpus, repaired);
  world_.events.at(repaired, [this, component, number] { scheduler_.repair(change_faults(component, number, -1)); });
  if (now.seconds() >= world_.settings.warm_up) ++source(component).count;
  int from = -1;
  if (component == Component::gpu) from = cluster.device_of(gpus.front());
  if (component == Component::link) from = cables_->link(number).from;
  table_.add({static_cast<std::int64_t>(component), from < 0 ? number : cluster.node_of_device(from), from,
              component == Component::link ? cables_->link(number).to : -1, time_cell(now), time_cell(repaired),
              std::ssize(gpus), jobs});
}

}  // namespace clustersim
