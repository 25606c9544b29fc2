#include <numeric>

#include "sim/random.h"
#include "tests/support/catch.h"
#include "tests/support/scenario.h"
#include "workloads/kinds/training/search/layouts.h"
#include "workloads/kinds/training/search/step_bound.h"
#include "workloads/kinds/training/step.h"
#include "workloads/steps/critical_path.h"
#include "workloads/steps/stepper.h"

namespace clustersim {
namespace {

const std::string searched_job = R"(
cluster: {nodes: {a: {server: dgx-h100, count: 4}}}
jobs:
  j: {kind: training, model: mixtral-8x7b, gpus: 32, seq_len: 2048, global_batch: 64, steps: 1}
)";

TrainingWorkload with_drawn_layout(TrainingWorkload job, RandomStream& random) {
  const auto below = [&](int count) { return static_cast<int>(random.uniform() * count); };
  job.parallel.tensor = 1 << below(3);
  job.parallel.pipeline = 1 << below(3);
  job.parallel.context = 1 << below(2);
  job.parallel.expert = 1 << below(4);
  job.parallel.interleave = 1 + below(3);
  job.parallel.schedule = pipeline_schedules()[below(5)];
  job.micro_batch = 1 << below(2);
  job.zero = below(4);
  job.recompute = static_cast<Recompute>(below(3));
  return job;
}

TEST_CASE("no simulated step beats its bound or its sketch, and on a fast fabric the sketch is close") {
  const bool fast = GENERATE(true, false);
  const Sets slow{"cluster.nodes.a.server={base: dgx-h100, nics: {count: 1, rate: 100 Gb/s}}",
                  "cluster.fabric.technology=roce"};
  const Scenario scenario = load_yaml(searched_job, fast ? Sets{} : slow).scenario;
  const Cluster cluster(scenario.cluster, scenario.seed);
  std::vector<GpuId> gpus(32);
  std::iota(gpus.begin(), gpus.end(), 0);
  const TrainingSite site{cluster, scenario.collectives, gpus};
  GroupTimes times(cluster, scenario.collectives);
  RandomStream random(1, "layouts");
  int close = 0;
  for (int tried = 0; tried < 20;) {
    const TrainingWorkload job = with_drawn_layout(workload_as<TrainingWorkload>(scenario.jobs.front()), random);
    if (!is_valid(job)) continue;
    CAPTURE(fast, ++tried);
    const Seconds simulated = step_alone(cluster, step_program(job, site)).step_time;
    const Seconds sketched = critical_path(sketched_program(job, site, times), cluster.capacities()).least;
    CHECK(step_bounds(job, layout_of(job), site, times).step / simulated <= 1.002);
    CHECK(sketched / simulated <= 1.002);
    close += sketched / simulated > 0.98 ? 1 : 0;
  }
  CHECK((!fast || close >= 16));
}

TEST_CASE("the gap of a search that is cut short covers what a longer one gains") {
  const Sets sets{"cluster.nodes.a={server: {base: dgx-h100, gpus: 8, nics: {count: 1, rate: 25 Gb/s}}, count: 3}",
                  "jobs.j={model: llama-3.1-8b, gpus: 24, parallel: auto}"};
  const Scenario open = ScenarioSource::from_text(searched_job).load({.sets = sets, .sizing = false}).scenario;
  const auto search = [&](int trials) {
    return rank_layouts(open, open.jobs.front(), {.kept = {"context", "micro_batch"}, .trials = trials});
  };
  const auto step = [](const LayoutRanking& ranking) {
    return training_results(ranking.layouts.front().outcome).speed.value_or(TrainingSpeed{}).step_time;
  };
  const LayoutRanking hasty = search(1);
  const LayoutRanking thorough = search(1000);
  CHECK(hasty.record.gap > SearchRecord::gap_that_matters);
  CHECK(thorough.record.gap == 0);
  CHECK(step(hasty) / step(thorough) <= 1.001 + hasty.record.gap);
}

}  // namespace
}  // namespace clustersim
