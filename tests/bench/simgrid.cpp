// Usage: bench_simgrid SCENARIO ROUNDS [SimGrid's options]
//
// Gives SimGrid the scenario's flows, on the links and routes that clustersim uses. Each round begins when the one
// before has ended. Prints the processor time without set-up, and then each flow's end in the last round.

#include <fmt/core.h>

#include <ctime>
#include <map>
#include <set>
#include <simgrid/s4u.hpp>

#include "scenarios/load.h"
#include "workloads/kinds/flows.h"

namespace clustersim {
namespace {

namespace s4u = simgrid::s4u;

// `run_until` stops within 1e-5 of its date, so SimGrid's clock counts in a smaller unit than the second.
constexpr double tick = 1e-8;

std::vector<s4u::Host*> build_platform(const Cluster& cluster, const std::vector<Flow>& flows) {
  s4u::NetZone* zone = s4u::create_full_zone("cluster");
  std::vector<s4u::Host*> hosts(cluster.gpu_count());
  for (GpuId gpu = 0; gpu < cluster.gpu_count(); ++gpu) hosts[gpu] = zone->create_host(std::to_string(gpu), 1)->seal();
  std::map<LinkId, s4u::Link*> links;
  std::set<std::pair<GpuId, GpuId>> routed;
  for (const Flow& flow : flows) {
    if (!routed.emplace(flow.src, flow.dst).second) continue;
    std::vector<LinkWeight> trunks;
    cluster.route(flow.src, flow.dst, 1, trunks);
    std::vector<s4u::LinkInRoute> route;
    for (const auto& [trunk, weight] : trunks) {
      // PCIe is faster than the NIC, so it would only be more work for SimGrid.
      if (cluster.trunk_tiers()[trunk] == static_cast<int>(Tier::pcie)) continue;
      s4u::Link*& link = links[trunk];
      if (!link)
        link = zone->create_link(std::to_string(trunk), cluster.capacities()[trunk].value * tick / weight)->seal();
      route.emplace_back(link);
    }
    zone->add_route(hosts[flow.src]->get_netpoint(), hosts[flow.dst]->get_netpoint(), nullptr, nullptr, route, false);
  }
  zone->seal();
  return hosts;
}

// The flows are in the order of their starts.
std::vector<double> run_round(const s4u::Engine& engine, const std::vector<s4u::Host*>& hosts,
                              const std::vector<Flow>& flows) {
  const double begin = s4u::Engine::get_clock();
  std::vector<s4u::CommPtr> comms;
  for (const Flow& flow : flows) {
    const double start = begin + flow.start.value / tick;
    if (start > s4u::Engine::get_clock()) engine.run_until(start);
    comms.push_back(
        s4u::Comm::sendto_async(hosts[flow.src], hosts[flow.dst], static_cast<std::uint64_t>(flow.bytes.value)));
  }
  engine.run();
  std::vector<double> ends;
  ends.reserve(comms.size());
  for (const s4u::CommPtr& comm : comms) ends.push_back(comm->get_finish_time() * tick);
  return ends;
}

}  // namespace
}  // namespace clustersim

int main(int argc, char** argv) {
  using namespace clustersim;
  const s4u::Engine engine(&argc, argv);
  if (argc != 3) return 2;
  const Scenario scenario = load_scenario(argv[1]).scenario;
  const std::vector<Flow>& flows = *dynamic_cast<const FlowsWorkload&>(*scenario.jobs.at(0).workload).flows;
  const std::vector<s4u::Host*> hosts = build_platform({scenario.cluster, scenario.seed}, flows);
  engine.seal_platform();

  const std::clock_t start = std::clock();
  std::vector<double> ends;
  for (int round = std::stoi(argv[2]); round > 0; --round) ends = run_round(engine, hosts, flows);
  fmt::print("{}\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  for (const double end : ends) fmt::print("{}\n", end);
}
