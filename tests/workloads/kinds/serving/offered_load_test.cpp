#include "tests/workloads/kinds/serving/clockwork.h"

namespace clustersim {
namespace {

std::string poisson_at(double rate) {
  return fmt::format("jobs.s.requests.arrival={{kind: poisson, rate: {} /s}}", rate);
}

TEST_CASE("offered load: a static batch takes as long as its longest request, however short the run") {
  // The longest of 8 lengths from 1 to 100 is k or more unless all are less.
  double longest = 0;
  for (int k = 1; k <= 100; ++k) longest += 1 - std::pow((k - 1) / 100.0, 8);
  const double capacity = 8 / (0.01 * longest);
  const std::string batching = GENERATE("batching=static", "batching=dynamic");
  const double load = GENERATE(0.2, 1.05);
  const std::string duration = GENERATE("requests.duration=5 s", "requests.duration=1 min");
  CAPTURE(batching, load, duration);
  const Simulated run(clockwork_service, of_service({batching, duration, "requests.count=null", "max_batch=8",
                                                     "requests.output_tokens={uniform: [1, 100]}"}) +
                                             Sets{poisson_at(load * capacity)});
  CHECK_THAT(run["jobs.s.offered_load"], within(load, 0.03));
  CHECK(run.get<bool>("jobs.s.overloaded") == (load > 1));
}

TEST_CASE("offered load: it is the rate over that of the same service with a backlog") {
  const Sets variant =
      GENERATE(Sets{}, Sets{"software=tensorrt-llm"}, Sets{"batching=static"}, Sets{"parallel.pipeline=2"},
               Sets{"parallel.pipeline=4", "batching=static"}, Sets{"software=sglang", "prefill.replicas=1"},
               Sets{"software=vllm-2024", "model=qwen3-30b-a3b"},
               Sets{"replicas=2", "routing=prefix-aware", "requests.shared_prefix={tokens: 400, groups: 6}"});
  CAPTURE(variant);
  const std::string chat = dgx_h100s(1, R"(
  s: {kind: serving, model: llama-3.1-8b, max_batch: 32,
      requests: {count: 3000, input_tokens: {lognormal: {median: 800, sigma: 0.5}}, output_tokens: {uniform: [1, 40]}}})");
  const Sets sets = of_service(variant);
  const double capacity = Simulated(chat, sets + Sets{poisson_at(1000)})["jobs.s.requests_per_s"];
  const Simulated light(chat, sets + Sets{poisson_at(0.3 * capacity), "jobs.s.requests.count=300"});
  CHECK_THAT(light["jobs.s.offered_load"], within(0.3, 0.07));
}

TEST_CASE("offered load: replicas that share a GPU share its capacity") {
  const std::string busy = on_servers("{gpu: h100-sxm, gpus: 1, interconnect: pcie}", 1, R"(
  s: {kind: serving, model: llama-3.1-8b, max_batch: 1,
      requests: {count: 200, arrival: {kind: poisson, rate: 100 /s}, input_tokens: 100, output_tokens: 10}})");
  const Simulated sliced(busy, {"cluster.nodes.all.time_slices=2", "jobs.s.replicas=2"});
  CHECK_THAT(sliced["jobs.s.offered_load"], within(100 / sliced["jobs.s.requests_per_s"], 0.03));
}

}  // namespace
}  // namespace clustersim
