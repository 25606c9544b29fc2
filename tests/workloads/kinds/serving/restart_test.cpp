#include "tests/support/tables.h"
#include "tests/workloads/kinds/serving/clockwork.h"

namespace clustersim {
namespace {

// GPU 0 fails half way through the request, for 100 s. A restart takes 10 s.
Sets failing_on_nodes(int nodes, int gpus_each) {
  return {fmt::format("cluster.nodes.all.count={}", nodes), fmt::format("cluster.nodes.all.server.gpus={}", gpus_each),
          fmt::format("cluster.nodes.all.server.nics.count={}", gpus_each),
          "failures={restart: 10 s, events: [{gpu: 0, at: 505 ms, repair: 100 s}]}"};
}

double service_ends(const Sets& sets) { return Simulated(clockwork_service, sets)["jobs.s.end_s"]; }

TEST_CASE("restart: a service takes the spare, and is down only for the restart") {
  const Simulated run(dgx_h100s(4, R"(
  s: {kind: serving, model: llama-3.1-70b, parallel: {tensor: 8}, slo: {ttft: 2 s},
      requests: {duration: 1 h, arrival: {kind: poisson, rate: 0.2 /s}, input_tokens: 1000, output_tokens: 200}})"),
                      {"failures={spares: 1, events: [{at: 1 min, gpu: 0, repair: 2 h}]}"});
  CHECK(run["jobs.s.replica_restarts"] == 1);
  CHECK_THAT(run["jobs.s.slo_attainment"], WithinAbs(1 - 600.0 / 3600, 0.04));
  CHECK_THAT(run["jobs.s.ttft_s.max"], WithinAbs(600, 20));
}

TEST_CASE("restart: the books follow a replica to its new GPU") {
  Tables tables;
  const Simulated run(clockwork_service, failing_on_nodes(2, 1) + Sets{"failures.spares=1"}, tables);
  const double end = 0.505 + 10 + 1;
  CHECK_THAT(run["jobs.s.end_s"], within(end));
  CHECK_THAT(sum(tables["jobs/gpu_time_s"]), within(end));
  CHECK_THAT(sum(tables["jobs/lost_s"]), within(10));
  for (const auto& [part, time] : {std::pair{"spare", 0.505}, {"down", 11.0}, {"lost_to_failure", 10.0}}) {
    CHECK_THAT(run[std::string("cluster.gpu_time.") + part] * 2 * end, within(time));
  }
  CHECK(tables["placements/gpu"] == Numbers{0, 1});
  CHECK(tables["placements/rank"] == Numbers{0, 0});
  CHECK(tables["placements/start_s"] == Numbers{0, 0.505});
  CHECK(tables["placements/end_s"].front() == 0.505);
}

TEST_CASE("restart: without a place that suits it, or with a quick repair, a replica stays") {
  const double after_repair = 0.505 + 100 + 1;
  CHECK_THAT(service_ends(failing_on_nodes(1, 1)), within(after_repair));
  CHECK_THAT(service_ends(failing_on_nodes(2, 1) + Sets{"jobs.s.placement.node_ids=[0]"}), within(after_repair));
  CHECK_THAT(service_ends(failing_on_nodes(2, 1) + Sets{"failures.restart=200 s"}), within(after_repair));
  const Sets other_type{
      "cluster.nodes.other={count: 1, server: {gpu: l40s, gpus: 1, interconnect: pcie, "
      "nics: {count: 1, rate: 400 Gb/s}}}"};
  CHECK_THAT(service_ends(failing_on_nodes(1, 1) + other_type), within(after_repair));
}

TEST_CASE("restart: a replica takes a node that falls free ahead of the queue, which gets the repaired one") {
  const Simulated run(clockwork_service + fixed_job("running", 1, 20) + fixed_job("waiting", 1, 5),
                      failing_on_nodes(2, 1) + Sets{"jobs.s.requests.output_tokens=10000"});
  CHECK_THAT(run["jobs.s.end_s"], within(20 + 10 + 100));
  CHECK_THAT(run["jobs.waiting.start_s"], within(100.505));
}

TEST_CASE("restart: a replica keeps its working node, and a small one may stay on its own") {
  Tables tables;
  const Simulated wide(clockwork_service,
                       failing_on_nodes(3, 1) + Sets{"failures.spares=1", "jobs.s.parallel.pipeline=2"}, tables);
  CHECK_THAT(wide["jobs.s.end_s"], within(11.505, 1e-3));
  CHECK(tables["placements/gpu"] == Numbers{0, 1, 1, 2});
  CHECK(tables["placements/rank_class"] == Numbers{0, 1, 0, 1});

  // The other replica serves the request, and a later one finds both up.
  Tables small_tables;
  const Simulated small(clockwork_service,
                        failing_on_nodes(1, 8) + of_service({"replicas=2", "parallel.tensor=2", "requests.count=30",
                                                             "requests.arrival={kind: closed, concurrency: 2}"}),
                        small_tables);
  CHECK(small_tables["placements/gpu"] == Numbers{0, 1, 4, 5, 2, 3});
  CHECK(sum(small_tables["requests/replica"]) < 30);
  CHECK_THAT(sum(small_tables["jobs/gpu_time_s"]), within(4 * small["jobs.s.end_s"]));
  CHECK_THAT(sum(small_tables["jobs/lost_s"]), within(10.0 / 2));
}

TEST_CASE("restart: a failure during a restart begins it again") {
  const std::string first = "failures.events=[{gpu: 0, at: 505 ms}, ";
  CHECK_THAT(service_ends(failing_on_nodes(3, 1) + Sets{first + "{gpu: 1, at: 5 s}]"}), within(5 + 10 + 1));
  CHECK_THAT(service_ends(failing_on_nodes(2, 1) + Sets{first + "{gpu: 1, at: 5 s, repair: 2 s}]"}),
             within(7 + 10 + 1));
}

TEST_CASE("restart: the weights are read again, and KV caches go to the new GPU") {
  const Sets stored{"cluster.storage={bandwidth: 1 GB/s}", "jobs.s.load_from=shared",
                    "failures.events=[{gpu: 0, at: 17 s}]", "jobs.s.requests.output_tokens=1000"};
  const Simulated loaded(clockwork_service, failing_on_nodes(2, 1) + stored);
  const double reading = 2 * 8.03;
  CHECK_THAT(loaded["jobs.s.load_s"], within(reading, 0.01));
  CHECK_THAT(loaded["jobs.s.end_s"], within(17 + 10 + reading + 10, 0.01));

  // Both pools share a node, until the one that decodes must move across a NIC of 50 GB/s.
  const Simulated pools(clockwork_service, failing_on_nodes(2, 2) + Sets{"failures.events=[{gpu: 1, at: 505 ms}]"} +
                                               of_service({"prefill.replicas=1", "requests.input_tokens=4000"}));
  CHECK(pools["jobs.s.completed"] == 1);
  CHECK_THAT(pools["jobs.s.kv_transfer_s.max"], within(4000 * 131072 / 50e9, 0.01));
}

}  // namespace
}  // namespace clustersim
