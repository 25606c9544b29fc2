// The step of a job that has restarted, against that of one that is planned afresh and not folded.

#include "tests/support/catch.h"
#include "tests/support/collectives.h"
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

}  // namespace
}  // namespace clustersim
