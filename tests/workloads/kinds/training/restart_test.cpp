// The step of a job that has restarted, against that of one that is planned afresh and not folded.

#include "tests/support/catch.h"
#include "tests/support/collectives.h"
#include "tests/support/simulated.h"
#include "tests/support/tables.h"
#include "tests/workloads/kinds/training/textbook.h"
#include "workloads/steps/stepper.h"

namespace clustersim {
namespace {

// Returns how many classes of ranks it has after each of two restarts. The second moves two of its four pipelines onto
// slow NICs, in different stages.
std::vector<std::size_t> classes_after_restarts(const Sets& sets) {
  const Scenario scenario = training_with(
      Sets{"gpus=16", "parallel.pipeline=4", "global_batch=2560", "micro_batch=1", "cluster.nodes.hosts.count=18",
           "cluster.degraded_links=[{from: node16/nic0, speed: 0.1}, {from: node17/nic0, speed: 0.1}]"} +
      sets);
  const Cluster cluster(scenario.cluster, 1);
  std::vector<GpuId> moved = first_gpus(16);
  moved[4] = 16;
  moved[9] = 17;
  GroupMemo memo;
  std::vector<std::size_t> classes;
  for (const std::vector<GpuId>& gpus : {first_gpus(16), moved}) {
    const Program restarted = step_program(trainer_of(scenario), {cluster, scenario.collectives, gpus, true, &memo});
    const Program afresh = step_program(trainer_of(scenario), {cluster, scenario.collectives, gpus, false});
    CHECK_THAT(step_alone(cluster, restarted).step_time.value,
               WithinRel(step_alone(cluster, afresh).step_time.value, 0.01));
    classes.push_back(restarted.classes.size());
  }
  return classes;
}

TEST_CASE("After a restart, replicas are folded at one pace only while their differences hide behind computing") {
  CHECK(classes_after_restarts({}) == std::vector<std::size_t>{4, 4});
  const auto classes = classes_after_restarts({"cluster.nodes.hosts.server.gpu.flops.bf16=1000 TFLOP/s"});
  CHECK(classes.front() == 4);
  CHECK(classes.back() > 4);
}

// Its 64 pipelines collide on the uplinks, which makes their folded step between 1% and 3% too long.
constexpr const char* drifting_pipelines = R"(
cluster:
  nodes: {all: {server: dgx-h100, count: 264}}
  fabric: {kind: rail-optimized, technology: roce, oversubscription: 2}
failures:
  restart: 1 s
  events: [{node: 5, at: 1 s}, {node: 140, at: 7 s}]
simulation: {hashings: 1}
jobs:
  job: {kind: training, model: llama-3.1-8b, gpus: 2048, parallel: {tensor: 8, pipeline: 4}, seq_len: 4096,
        global_batch: 3072, micro_batch: 1, steps: 12}
)";

double classes_in_third_attempt(const Tables& tables) {
  constexpr std::size_t gpus = 2048;
  return std::ranges::max(std::span(tables["placements/rank_class"]).subspan(2 * gpus, gpus)) + 1;
}

double bytes_on_nics(const Tables& tables) {
  double bytes = 0;
  for (std::size_t link = 0; link < tables["links/bytes"].size(); ++link) {
    if (tables.name("tier", tables["links/tier"][link]) == "nic") bytes += tables["links/bytes"][link];
  }
  return bytes;
}

// Another job in the scenario, however late, keeps the pipelines unfolded.
TEST_CASE("After restarts under ECMP, a folded step has the length and the bytes of pipelines that drift apart") {
  Tables folded_tables;
  Tables apart_tables;
  const Simulated folded(drifting_pipelines, {}, folded_tables);
  const Simulated apart(drifting_pipelines, {"jobs.later={kind: fixed, gpus: 1, duration: 1 s, submit: 1 h}"},
                        apart_tables);
  CHECK(folded["jobs.job.interruptions.failures"] == 2);
  CHECK(classes_in_third_attempt(folded_tables) == 4);
  CHECK(classes_in_third_attempt(apart_tables) >= 4 * 64);
  CHECK_THAT(folded["jobs.job.step_time_s"], within(apart["jobs.job.step_time_s"], 0.005));
  CHECK_THAT(bytes_on_nics(folded_tables), within(bytes_on_nics(apart_tables), 0.01));
}

}  // namespace
}  // namespace clustersim
