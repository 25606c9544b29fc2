#include "workloads/kinds/serving/search/deployment.h"

#include "tests/workloads/kinds/serving/clockwork.h"
#include "workloads/sizing/sizing.h"

namespace clustersim {
namespace {

const std::string open_chat = R"(
cluster: {nodes: {all: {server: dgx-h100, count: auto}}}
jobs:
  s: {kind: serving, model: llama-3.1-8b, parallel: auto, replicas: auto,
      slo: {ttft: 1 s, tpot: 30 ms, attainment: 95%},
      requests: {count: 200, arrival: {kind: poisson, rate: 20 /s}, input_tokens: {uniform: [3000, 5000]},
                 output_tokens: {uniform: [10, 30]}}})";

// A prompt takes about 100 ms, for which the answers beside it stand still.
const Sets smooth_answers = of_service({"slo.itl=15 ms"});

const ServingWorkload& service_in(const LoadedScenario& loaded) {
  return workload_as<ServingWorkload>(loaded.scenario.jobs.front());
}

TEST_CASE("deployment: a tie goes to the simplest") {
  // A request takes 0.1 s alone on a replica of any size. So 35 a second need 4, or 0.35 that prefill and 3.15 that
  // decode.
  const Sets open = of_service({"parallel=auto", "replicas=auto", "max_batch=1", "requests.output_tokens=10",
                                "requests.arrival={kind: poisson, rate: 35 /s}", "requests.count=20"});
  const LoadedScenario four = load_yaml(clockwork_service, open);
  CHECK(service_in(four).request().gpus == 4);
  // 43 a second need 5 either way: 4.3, or 0.43 and 3.87.
  const LoadedScenario five = load_yaml(clockwork_service, open + of_service({"requests.arrival.rate=43 /s"}));
  CHECK(service_in(five).replicas == 5);
  CHECK_FALSE(service_in(five).prefill);
}

TEST_CASE("deployment: a pool that prefills is added where only that meets the SLO, and is stored") {
  const LoadedScenario loaded = load_yaml(open_chat, smooth_answers);
  REQUIRE(service_in(loaded).prefill);
  const Simulated again(loaded.resolved);
  CHECK(again.get<bool>("jobs.s.meets_slo"));
  CHECK(again["jobs.s.latency_s.mean"] == number_at(simulate(loaded.scenario).jobs, "s.latency_s.mean"));
}

TEST_CASE("deployment: what the user gave is kept") {
  const Sets loose = of_service({"slo.ttft=3 s"});
  const LoadedScenario wide =
      load_yaml(open_chat, loose + of_service({"prefill={replicas: auto, parallel: {tensor: 4}}"}));
  CHECK(service_in(wide).prefill.value().parallel.tensor == 4);

  // The prompts are more than one GPU can compute.
  const LoadedScenario lone = load_yaml(open_chat, loose + of_service({"prefill={replicas: 1}"}));
  CHECK(service_in(lone).prefill.value().replicas == 1);
  CHECK(service_in(lone).prefill.value().parallel.gpus() > 1);

  const LoadedScenario given = load_yaml(open_chat, of_service({"replicas=2"}));
  CHECK(service_in(given).replicas == 2);
  CHECK_FALSE(service_in(given).prefill);

  CHECK_FALSE(service_in(load_yaml(open_chat, of_service({"one_pool=true"}))).prefill);
  CHECK_THAT(refusal(open_chat, of_service({"one_pool=true", "prefill.replicas=1"})), says("'one_pool' rules out"));
}

TEST_CASE("deployment: no tensor degree does with fewer GPUs") {
  const int chosen = service_in(load_yaml(open_chat, of_service({"one_pool=true"}))).request().gpus;
  for (const int tensor : {1, 2, 4}) {
    const Sets by_hand = of_service({fmt::format("parallel={{tensor: {}}}", tensor)});
    CHECK(chosen <= service_in(load_yaml(open_chat, by_hand)).request().gpus);
  }
}

TEST_CASE("deployment: a search that stops early makes every run say so") {
  // Estimates go by the mean rate, so each layout seems to need fewer GPUs than the bursts do.
  const Sets bursts = of_service({"requests.arrival={kind: gamma, cv: 4, rate: 20 /s}"});
  Scenario scenario = ScenarioSource::from_text(open_chat).load({.sets = bursts, .sizing = false}).scenario;
  const Job open = scenario.jobs.front();
  const SizedService full = best_deployment(scenario, open);
  CHECK_FALSE(full.service.search_gap);

  const SizedService hasty = best_deployment(scenario, open, 0);
  CHECK(hasty.service.request().gpus >= full.service.request().gpus);
  scenario.jobs = {with_workload(open, hasty.service)};
  choose_node_counts(scenario);
  CHECK(warns_that(simulate(scenario), "% fewer GPUs"));
}

TEST_CASE("deployment: a long run is sized without being simulated") {
  const auto sized = [](const char* duration) {
    const Sets sets = of_service({"requests.count=null", fmt::format("requests.duration={}", duration)});
    return service_in(load_yaml(open_chat, sets)).request().gpus;
  };
  CHECK(sized("30 d") <= sized("1 min"));
}

}  // namespace
}  // namespace clustersim
