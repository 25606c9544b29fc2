#include "tests/support/simulated.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

// The GPU of each rank, at each start of a job on all but two of the nodes, which have one GPU each.
std::vector<Numbers> gpus_by_start(int ranks, const std::string& events, const Sets& sets = {}) {
  Tables tables;
  const Simulated run(on_servers("{gpu: l40s, gpus: 1, interconnect: pcie, nics: {count: 1, rate: 100 Gb/s}}",
                                 ranks + 2, fixed_job("job", ranks, 1000)),
                      sets + Sets{"failures={restart: 1 s, events: [" + events + "]}"}, tables);
  std::map<double, Numbers> by_time;
  for (std::size_t row = 0; row < tables["placements/gpu"].size(); ++row) {
    Numbers& gpus = by_time.try_emplace(tables["placements/start_s"][row], ranks).first->second;
    gpus.at(static_cast<std::size_t>(tables["placements/rank"][row])) = tables["placements/gpu"][row];
  }
  std::vector<Numbers> by_start;
  by_start.reserve(by_time.size());
  for (const auto& [time, gpus] : by_time) by_start.push_back(gpus);
  return by_start;
}

Numbers with_ranks_on(Numbers gpus, const std::map<int, double>& moved) {
  for (const auto& [rank, gpu] : moved) gpus[rank] = gpu;
  return gpus;
}

TEST_CASE("a newcomer takes the rank of a failed node, which gets it back at a later restart") {
  const auto starts = gpus_by_start(100, "{node: 3, at: 10 s, repair: 15 s}, {node: 7, at: 20 s}, {node: 9, at: 30 s}");
  REQUIRE(starts.size() == 4);
  CHECK(starts[1] == with_ranks_on(starts[0], {{3, 100}}));
  CHECK(starts[2] == with_ranks_on(starts[0], {{3, 100}, {7, 101}}));
  CHECK(starts[3] == with_ranks_on(starts[0], {{7, 101}, {9, 100}}));
}

TEST_CASE("with over one node in fifty out of place, a job's ranks follow the order of its nodes again") {
  CHECK_FALSE(std::ranges::is_sorted(gpus_by_start(50, "{node: 3, at: 10 s}").back()));
  CHECK(std::ranges::is_sorted(gpus_by_start(49, "{node: 3, at: 10 s}").back()));
  CHECK(std::ranges::is_sorted(gpus_by_start(99, "{node: 3, at: 10 s}, {node: 7, at: 20 s}").back()));
}

TEST_CASE("where distance matters, a job's ranks follow the order of its nodes after every restart") {
  const std::string fabric = GENERATE("cluster.fabric.oversubscription=3", "cluster.fabric.routing=ecmp");
  CHECK(std::ranges::is_sorted(gpus_by_start(100, "{node: 3, at: 10 s}", {fabric}).back()));
}

}  // namespace
}  // namespace clustersim
