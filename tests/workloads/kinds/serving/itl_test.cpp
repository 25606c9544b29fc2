#include "tests/support/tables.h"
#include "tests/workloads/kinds/serving/clockwork.h"

namespace clustersim {
namespace {

const std::string stalled_stream = dgx_h100s(1, R"(
  s: {kind: serving, model: llama-3.1-8b, software: vllm-2024, slo: {tpot: 20 ms},
      requests: {file: tests/workloads/kinds/serving/stall.csv}})");

const std::string varied_chat = dgx_h100s(1, R"(
  s:
    kind: serving
    model: llama-3.1-8b
    slo: {itl: 40 ms}
    requests: {count: 150, arrival: {kind: poisson, rate: 20 /s}, input_tokens: {lognormal: {median: 800, sigma: 0.8}},
               output_tokens: {uniform: [1, 200]}})");

TEST_CASE("itl: a prefill that stops a stream is seen, though the mean hides it") {
  Tables tables;
  const Simulated run(stalled_stream, {}, tables);
  // The long prompt leaves first. The stream waits for its prefill, and then for an iteration of its own.
  const double prefill = tables["requests/first_token_s"][0] - 1 - tables["requests/queue_s"][0];
  CHECK(prefill > 1);
  CHECK_THAT(run["jobs.s.itl_s.max"], WithinAbs(prefill, 0.05));
  CHECK(run["jobs.s.itl_s.p99"] < 0.02);
  CHECK(run["jobs.s.slo_attainment"] == 1);
  CHECK(Simulated(stalled_stream, {"jobs.s.slo.itl=1 s"})["jobs.s.slo_attainment"] == 0.5);

  // A stall counts against the SLO before it is over.
  CHECK(Simulated(stalled_stream, {"jobs.s.slo={itl: 0.5 s}", "simulation.until=1.9 s"})["jobs.s.slo_attainment"] == 0);
}

TEST_CASE("itl: only the requests that were decoding suffer a prefill") {
  // Three prompts take an iteration each, so the first gaps are 30, 20 and 10 ms. The other 3 x 98 are 10 ms.
  const Simulated run(clockwork_service, of_service({"requests.count=3", "max_batch_tokens=100", "slo.itl=25 ms",
                                                     "software.mixed_batches=false"}));
  CHECK_THAT(run["jobs.s.itl_s.max"], within(0.03));
  CHECK_THAT(run["jobs.s.itl_s.p99"], within(0.01));
  CHECK_THAT(run["jobs.s.itl_s.mean"], within(3.0 / 297));
  CHECK_THAT(run["jobs.s.slo_attainment"], within(2.0 / 3));
}

TEST_CASE("itl: a preempted request waits, and one whose replica fails waits for its new first token") {
  // The second makes 50 tokens, waits for the other's last 50, and is prefilled again.
  const Simulated preempted(clockwork_service,
                            of_service({"requests.count=2", cache_of_tokens(300), "slo.itl=100 ms"}));
  CHECK_THAT(preempted["jobs.s.itl_s.max"], within(0.51));
  CHECK(preempted["jobs.s.slo_attainment"] == 0.5);

  // 49 gaps, the outage from the token at 0.5 s to that at 3.01 s, and 99 more.
  const Simulated failed(clockwork_service, {"failures.events=[{node: 0, at: 505 ms, repair: 2495 ms}]"});
  CHECK_THAT(failed["jobs.s.itl_s.max"], within(2.51));
  CHECK_THAT(failed["jobs.s.itl_s.mean"], within(3.99 / 149));
}

TEST_CASE("itl: tokens that speculation delivers together are one delivery") {
  const Simulated run(clockwork_service,
                      of_service({"requests.output_tokens=101", "speculative={tokens: 4, acceptance: 1}"}));
  CHECK_THAT(run["jobs.s.itl_s.mean"], within(0.01));
  CHECK_THAT(run["jobs.s.tpot_s.mean"], within(0.002));
}

TEST_CASE("itl: the gaps add up to the streams of the requests after the warm-up, with or without jumps") {
  const Sets variant =
      of_service(GENERATE(Sets{}, Sets{"software=vllm-2024"}, Sets{"kv_cache_memory=1 GB"}, Sets{"parallel.pipeline=2"},
                          Sets{"prefill.replicas=1"}, Sets{"batching=static"})) +
      Sets{"simulation.warm_up=2 s"};
  CAPTURE(variant);
  Tables tables;
  const Simulated fast(varied_chat, variant, tables);
  double time = 0;
  double gaps = 0;
  for (std::size_t row = 0; row < 150; ++row) {
    if (tables["requests/arrival_s"][row] < 2) continue;
    time += tables["requests/end_s"][row] - tables["requests/first_token_s"][row];
    gaps += tables["requests/output_tokens"][row] - 1;
  }
  CHECK_THAT(fast["jobs.s.itl_s.mean"], WithinRel(time / gaps, 1e-6));

  const Simulated slow(varied_chat, variant + Sets{"simulation.fast_forward=false"});
  for (const std::string key : {"itl_s.p50", "itl_s.p90", "itl_s.p99", "itl_s.max", "slo_attainment"}) {
    CHECK_THAT(fast["jobs.s." + key], WithinRel(slow["jobs.s." + key], 1e-3));
  }
}

TEST_CASE("itl: a search adds replicas until no stream stalls, and a model without tokens has no such limit") {
  CHECK(Simulated(stalled_stream, of_service({"slo.itl=1 s", "replicas=auto"}))["jobs.s.replicas"] == 2);
  CHECK_THAT(refusal(clockwork_service, of_service({"slo.itl=5 ms", "replicas=auto"})), says("longest itl 10 ms"));
  CHECK_THAT(refusal(varied_chat,
                     of_service({"model=resnet-50", "requests.input_tokens=null", "requests.output_tokens=null"})),
             says("'itl' is for models that generate tokens"));
}

}  // namespace
}  // namespace clustersim
