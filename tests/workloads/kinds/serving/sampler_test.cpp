#include "tests/workloads/kinds/serving/clockwork.h"
#include "workloads/kinds/serving/service_clock.h"

namespace clustersim {
namespace {

TEST_CASE("sampling: a rest delays the service's events by its real length, and no others") {
  const auto second = [](double seconds) { return Time::nearest(Seconds{seconds}); };
  EventQueue events;
  ServiceClock clock(events);
  Time own, outside, other;
  clock.at(second(2), [&] { own = clock.now(), outside = events.now(); });
  events.at(second(3), [&] { other = events.now(); });
  events.at(second(1), [&] { clock.rest(second(100)); });
  events.at(second(11), [&] { clock.resume(); });
  events.run();
  CHECK(own == second(2));
  CHECK(outside == second(12));
  CHECK(other == second(3));
}

TEST_CASE("sampling: a window's samples count by its weight") {
  Weighted<Samples> samples;
  samples.window().add(1);
  samples.close_window(9);
  samples.window().add(11);
  const Statistic statistic = samples.all().statistic().value();
  CHECK(statistic.mean == 2);
  CHECK(statistic.p90 == 1);
  CHECK(statistic.p99 == 11);
}

// tests/end_to_end/test_decisions_long.py compares longer runs with the full simulation.
TEST_CASE("sampling: a long M/D/1 queue has its closed form's wait") {
  const Simulated run(clockwork_service, of_service({"max_batch=1", "requests.count=510000", "requests.output_tokens=1",
                                                     "requests.arrival={kind: poisson, rate: 50 /s}"}));
  CHECK(run["jobs.s.completed"] == 510000);
  CHECK(run["jobs.s.simulated_share"] < 0.15);
  CHECK_THAT(run["jobs.s.queue_s.mean"], WithinRel(0.5 * 0.01 / (2 * (1 - 0.5)), 0.05));
  CHECK_THAT(run["jobs.s.mean_batch_size"], WithinRel(0.5, 0.02));
}

// Most requests of the tests below are too long and are rejected, so that half a million of them are quick to simulate.
TEST_CASE("sampling: services on one time-sliced GPU rest together, and still slow each other") {
  const std::string service =
      "{kind: serving, model: llama-3.1-8b, max_context: 120, requests: {duration: 1 h, arrival: {kind: poisson, "
      "rate: 140 /s}, input_tokens: {uniform: [1, 1000]}, output_tokens: 20}}\n";
  const std::string text =
      on_servers("{gpu: h100-sxm, gpus: 1, interconnect: pcie}", 1, "  s: " + service + "  t: " + service);
  const Sets sliced{"cluster.nodes.all.time_slices=2"};
  const Simulated sampled(text, sliced);
  const Simulated brief(text, sliced + Sets{"simulation.until=5 min"});
  CHECK(sampled["jobs.s.simulated_share"] < 0.5);
  CHECK_THAT(sampled["jobs.s.itl_s.mean"], within(brief["jobs.s.itl_s.mean"], 0.03));
  CHECK_THAT(sampled["jobs.t.latency_s.mean"], within(brief["jobs.t.latency_s.mean"], 0.03));
}

TEST_CASE("sampling: separate pools beside a training job agree with the full run") {
  const std::string text = R"(
cluster:
  nodes: {all: {server: {base: dgx-h100, gpus: 1, nics: {count: 1}}, count: 6}}
  fabric: {kind: fat-tree, nodes_per_leaf: 3, oversubscription: 3}
jobs:
  s:
    kind: serving
    model: llama-3.1-8b
    max_context: 25
    prefill: {replicas: 1}
    replicas: 2
    placement: {node_ids: [0, 1, 3]}
    requests:
      duration: 1 h
      arrival: {kind: poisson, rate: 140 /s}
      input_tokens: {uniform: [1, 1000]}
      output_tokens: 5
  train:
    kind: training
    model: {layers: 4, hidden: 8192, ffn: 32768, heads: 64, vocab: 1024}
    gpus: 2
    placement: {node_ids: [2, 4]}
    seq_len: 4096
    global_batch: 2
    steps: 5000
)";
  const Simulated full(text, {"simulation.sample_services=false"});
  const Simulated sampled(text);
  CHECK(sampled["jobs.s.simulated_share"] < 0.5);
  CHECK_THAT(sampled["jobs.s.latency_s.mean"], within(full["jobs.s.latency_s.mean"], 0.03));
  CHECK_THAT(sampled["jobs.train.step_time_s"], within(full["jobs.train.step_time_s"], 0.01));
}

}  // namespace
}  // namespace clustersim
