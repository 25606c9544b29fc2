#include "analysis/studies/explain.h"

#include <fmt/core.h>

#include "tests/support/catch.h"
#include "tests/support/scenario.h"
#include "workloads/kinds/training/training.h"

namespace clustersim {

TEST_CASE("hosts twice as fast gain what halving each of the host's costs by hand does") {
  // Small experts leave the GPUs waiting for the host.
  const std::string text = R"(
cluster: {nodes: {all: {server: dgx-h100, count: 4}}}
jobs:
  t: {kind: training, model: qwen3-30b-a3b, gpus: 32, seq_len: 2048, global_batch: 64, steps: 2, parallel: {expert: 8}}
)";
  const Scenario scenario = load_yaml(text).scenario;
  const TrainingSoftware& host = workload_as<TrainingWorkload>(scenario.jobs.front()).software;
  const std::string halved = fmt::format(
      "jobs.t.software={{base: {}, launch: {} s, expert_launch: {} s, routing: {} s, step_overhead: {} s}}", host.name,
      host.launch.value / 2, host.expert_launch.value / 2, host.routing.value / 2, host.step_overhead.value / 2);
  const double by_hand = run_yaml(text).makespan / run_yaml(text, {halved}).makespan - 1;

  const Figures study = explain(scenario, "", {}, [](double /*done*/) {});
  CHECK(shown(study, "bottleneck") == "cpu");
  CHECK_THAT(number_at(list_at(study, "upgrades").front(), "gain"), WithinRel(by_hand, 1e-6));
}

}  // namespace clustersim
