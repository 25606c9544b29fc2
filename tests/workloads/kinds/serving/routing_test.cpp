#include <memory>
#include <span>
#include <utility>

#include "scenarios/keys/registries.h"
#include "tests/support/simulated.h"
#include "tests/support/tables.h"
#include "workloads/kinds/serving/batch_scheduler.h"

namespace clustersim {
namespace {

using Candidates = std::span<const BatchScheduler* const>;

// The policies as docs/models/serving.md defines them, by asking every replica.
std::size_t scan_for_least_loaded(Candidates replicas, const Request& /*request*/, std::size_t turn) {
  std::size_t best = turn % replicas.size();
  for (std::size_t step = 1; step < replicas.size(); ++step) {
    const std::size_t place = (turn + step) % replicas.size();
    if (replicas[place]->load() < replicas[best]->load()) best = place;
  }
  return best;
}

std::size_t scan_for_prefix(Candidates replicas, const Request& request, std::size_t turn) {
  std::size_t best = scan_for_least_loaded(replicas, request, turn);
  const std::int64_t most_load = replicas[best]->load() * 3 / 2 + 8;
  const auto merit = [&](std::size_t place) {
    return std::pair(replicas[place]->cached_tokens(request), -replicas[place]->load());
  };
  for (std::size_t place = 0; place < replicas.size(); ++place) {
    if (replicas[place]->load() <= most_load && merit(place) > merit(best)) best = place;
  }
  return best;
}

// Its caches are small enough to forget prefixes, and replicas fail.
const std::string routed_service = dgx_h100s(7, R"(
  s:
    kind: serving
    model: llama-3.1-8b
    replicas: 45
    kv_cache_memory: 2 GB
    requests:
      count: 3000
      arrival: {kind: poisson, rate: 500 /s}
      input_tokens: {uniform: [400, 1500]}
      output_tokens: {uniform: [1, 150]}
failures:
  restart: 1 s
  events: [{gpu: 0, at: 1 s, repair: 2 s}, {gpu: 20, at: 2 s, repair: 9 s}, {gpu: 44, at: 2500 ms, repair: 1 s}])");

// The replicas of each request, in the pool that decodes and in any that prefills.
std::pair<Numbers, Numbers> routes_by(const RoutingPolicy& policy, const Sets& sets) {
  const auto registries = std::make_shared<Registries>();
  registries->routing_policies.push_back({"tested", policy});
  const ScenarioSource source = ScenarioSource::from_text(routed_service, "scenario.yaml", registries);
  Tables tables;
  simulate(source.load({sets + Sets{"jobs.s.routing=tested"}}).scenario, tables);
  return {tables["requests/replica"], tables["requests/prefill_replica"]};
}

RoutingPolicy builtin_router(const std::string& name) {
  const Registry<RoutingPolicy> policies = builtin_routing_policies();
  return std::ranges::find(policies, name, &Named<RoutingPolicy>::name)->value;
}

TEST_CASE("routing: the index finds the least loaded replica, as asking each of them does") {
  // With ten that prefill, each has 32 of the 45 as partners, and some of those stretches wrap round.
  for (const Sets& sets : {Sets{}, Sets{"jobs.s.prefill={replicas: 10}", "jobs.s.requests.arrival.rate=200 /s"}}) {
    CHECK(routes_by(builtin_router("least-loaded"), sets) == routes_by(scan_for_least_loaded, sets));
  }
}

TEST_CASE("routing: the index finds the replica with the prefix, as asking each of them does") {
  for (const int groups : {1, 3, 100}) {
    const Sets sets{fmt::format("jobs.s.requests.shared_prefix={{tokens: 500, groups: {}}}", groups)};
    CHECK(routes_by(builtin_router("prefix-aware"), sets) == routes_by(scan_for_prefix, sets));
  }
}

TEST_CASE("routing: a policy may have a built-in one choose among some of the replicas") {
  const auto among_even = [least_loaded = builtin_router("least-loaded")](Candidates replicas, const Request& request,
                                                                          std::size_t turn) {
    std::vector<const BatchScheduler*> even;
    for (std::size_t place = 0; place < replicas.size(); place += 2) even.push_back(replicas[place]);
    const std::size_t chosen = least_loaded(even, request, turn);
    CHECK(even.at(chosen)->load() == even[scan_for_least_loaded(even, request, turn)]->load());
    return 2 * chosen;
  };
  routes_by(among_even, {"jobs.s.requests.count=100"});
}

// Beyond 128 replicas at work, the ends of their runs wait in a timing wheel. Round-robin gives each replica the same
// requests whether it has many neighbours or few.
TEST_CASE("routing: a replica among hundreds serves as it does among few") {
  const auto latencies = [](int replicas) {
    const Simulated run(
        dgx_h100s(50, R"(
  s: {kind: serving, model: llama-3.1-8b, routing: round-robin, requests: {input_tokens: 1000, output_tokens: 300}})"),
        {fmt::format("jobs.s.replicas={}", replicas), fmt::format("jobs.s.requests.count={}", 10 * replicas),
         fmt::format("jobs.s.requests.arrival={{kind: gamma, cv: 0, rate: {} /s}}", 5 * replicas)});
    return Numbers{run["jobs.s.ttft_s.mean"], run["jobs.s.latency_s.mean"], run["jobs.s.latency_s.max"]};
  };
  const Numbers many = latencies(400);
  const Numbers few = latencies(4);
  for (std::size_t index = 0; index < few.size(); ++index) CHECK_THAT(many[index], within(few[index]));
}

}  // namespace
}  // namespace clustersim
