#include "workloads/sizing/sizing.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "tests/support/catch.h"
#include "tests/support/scenario.h"
#include "workloads/kinds/serving/search/replicas.h"
#include "workloads/kinds/training/search/layouts.h"

namespace clustersim {
namespace {

// Four layers and four heads, so that every layout on eight GPUs can be listed.
const std::string tiny_training = R"(
cluster:
  nodes:
    compute:
      server: {gpu: h100-sxm, gpus: 4, interconnect: nvswitch, nics: {count: 1, rate: 100 Gb/s}}
      count: 2
jobs:
  train:
    kind: training
    model: {layers: 4, hidden: 4096, ffn: 16384, heads: 4, vocab: 8192}
    gpus: 8
    parallel: auto
    seq_len: 512
    global_batch: 8
    steps: 1
)";

const std::string small_service = R"(
cluster: {nodes: {compute: {server: dgx-h100, count: auto}}}
jobs:
  chat:
    kind: serving
    model: llama-3.1-8b
    replicas: auto
    requests: {count: 1500, arrival: {kind: poisson, rate: 150 /s}, input_tokens: 1000, output_tokens: 20}
    slo: {ttft: 150 ms}
)";

Figures first_job_of(const Result& result) { return std::get<Figures>(result.jobs.front().value); }

// Written without the search's own list of layouts, or its bounds.
double fastest_step_by_enumeration(const Scenario& scenario) {
  TrainingWorkload job = workload_as<TrainingWorkload>(scenario.jobs.front());
  double fastest = std::numeric_limits<double>::infinity();
  for (int code = 0; code < 3 * 3 * 2 * 2 * 4 * 4 * 3; ++code) {
    int rest = code;
    const auto digit = [&rest](int base) { return std::exchange(rest, rest / base) % base; };
    job.parallel.tensor = 1 << digit(3);
    job.parallel.pipeline = 1 << digit(3);
    job.parallel.context = 1 << digit(2);
    job.parallel.interleave = 1 + digit(2);
    job.micro_batch = 1 << digit(4);
    job.zero = digit(4);
    job.recompute = static_cast<Recompute>(digit(3));
    if (job.parallel.pipeline * job.parallel.interleave > 4) continue;
    Scenario one = scenario;
    one.jobs = {with_workload(scenario.jobs.front(), job)};
    try {
      fastest = std::min(fastest, number_at(first_job_of(simulate(one)), "step_time_s"));
    } catch (const InputError&) {
      continue;  // impossible, or too large
    }
  }
  return fastest;
}

}  // namespace

TEST_CASE("the layout search finds what exhaustive search finds", "[sizing]") {
  const std::vector<std::string> sets = GENERATE(values<std::vector<std::string>>({
      {},
      {"simulation.calibration=none"},
      {"cluster.nodes.compute.server.interconnect=pcie", "jobs.train.software=pytorch-eager"},
      {"cluster.nodes.compute.server.nics={count: 4, rate: 400 Gb/s}"},
      {"simulation.calibration=none", "cluster.nodes.compute.server.gpu.memory=4 GB"},
  }));
  CAPTURE(sets);
  const Scenario open = ScenarioSource::from_text(tiny_training).load({.sets = sets, .sizing = false}).scenario;
  const double fastest = fastest_step_by_enumeration(open);
  REQUIRE(fastest < 100);
  const Figures tuned = first_job_of(run_yaml(tiny_training, sets));
  CHECK(is_true(tuned, "fits"));
  // Hybrid sharding is not enumerated, and may be faster still.
  CHECK(number_at(tuned, "step_time_s") <= fastest * (1 + 1e-6));
  CHECK(least_sample_time(open, open.jobs.front(), {}).value_or(Seconds{100}).value * 8 <=
        number_at(tuned, "step_time_s") * (1 + 1e-6));
}

TEST_CASE("parallel: auto keeps what the job gives, and is stored as what it chose", "[sizing]") {
  const std::vector<std::string> sets{"jobs.train.zero=2", "jobs.train.recompute=full", "jobs.train.micro_batch=2"};
  const Figures job = first_job_of(run_yaml(tiny_training, sets));
  CHECK(number_at(job, "layout.zero") == 2);
  CHECK(number_at(job, "layout.micro_batch") == 2);
  CHECK(std::get<std::string>(figure_at(job, "layout.recompute")) == "full");

  const std::string resolved = load_yaml(tiny_training).resolved;
  CHECK(resolved.find("parallel: auto") == std::string::npos);
  CHECK(number_at(first_job_of(run_yaml(resolved)), "step_time_s") ==
        number_at(first_job_of(run_yaml(tiny_training)), "step_time_s"));
}

TEST_CASE("parallel: auto says by how much the leanest layout misses", "[sizing]") {
  CHECK_THROWS_WITH(load_yaml(tiny_training, {"jobs.train.model=llama-3.1-405b"}),
                    says("does not fit on 8 x h100-sxm in any layout"));
}

TEST_CASE("a share of the cluster leaves out the GPUs that the batch does not divide over", "[sizing]") {
  const Figures job = first_job_of(run_yaml(tiny_training, {"jobs.train.gpus=100%", "cluster.nodes.compute.count=3",
                                                            "jobs.train={model: resnet-50, global_batch: 2048}"}));
  CHECK(number_at(job, "gpus") == 8);
}

TEST_CASE("a stream's jobs get their own layouts, also from the stored scenario", "[sizing]") {
  const std::string text = R"(
cluster: {nodes: {compute: {server: dgx-h100}}}
jobs:
  many:
    kind: stream
    count: 6
    arrival: {kind: poisson, rate: 1 /h}
    mix:
      tune:
        job: {kind: training, model: llama-3.1-8b, gpus: {choice: {4: 1, 8: 1}}, parallel: auto, seq_len: 8192, global_batch: 8, steps: 3}
)";
  const Figures stream = first_job_of(run_yaml(text));
  CHECK(number_at(stream, "completed") == 6);
  CHECK(number_at(first_job_of(run_yaml(load_yaml(text).resolved)), "job_run_s.mean") ==
        number_at(stream, "job_run_s.mean"));
}

TEST_CASE("replicas: auto meets the SLO, and one fewer does not in the long run", "[sizing]") {
  const Result result = run_yaml(small_service);
  const Figures job = first_job_of(result);
  const auto replicas = static_cast<int>(number_at(job, "replicas"));
  CHECK(replicas > 1);
  CHECK(is_true(job, "meets_slo"));
  CHECK(number_at(result.cluster, "nodes") == std::ceil(replicas / 8.0));
  const Sets fewer{fmt::format("jobs.chat.replicas={}", replicas - 1), "jobs.chat.requests.count=20000"};
  CHECK_FALSE(run_alone(load_yaml(small_service, fewer).scenario).results<ServiceResults>().serves_well());
}

TEST_CASE("replicas: auto allows a warm-up that is longer than its pilot run", "[sizing]") {
  const Result result = run_yaml(small_service, {"jobs.chat.requests.count=4000", "simulation.warm_up=20 s"});
  CHECK(is_true(first_job_of(result), "meets_slo"));
}

TEST_CASE("replicas: auto refuses an SLO that an idle replica misses", "[sizing]") {
  CHECK_THROWS_WITH(load_yaml(small_service, {"jobs.chat.slo.ttft=1 ms"}), says("no number of replicas is enough"));
}

TEST_CASE("a service's parallel: auto takes the fewest GPUs that hold the model", "[sizing]") {
  // 141 GB of weights need two GPUs of 80 GB.
  const Figures job = first_job_of(
      run_yaml(small_service, {"jobs.chat.model=llama-3.1-70b", "jobs.chat.parallel=auto", "jobs.chat.slo=null",
                               "jobs.chat.requests.count=20", "jobs.chat.requests.arrival.rate=0.1 /s"}));
  CHECK(number_at(job, "gpus") == 2);
}

}  // namespace clustersim
