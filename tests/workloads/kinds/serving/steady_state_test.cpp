#include "tests/support/scratch_folder.h"
#include "tests/workloads/kinds/serving/clockwork.h"
#include "workloads/kinds/serving/results.h"

namespace clustersim {
namespace {

bool is_well_served(const Result& result) {
  return result.by_job.front().outcome.results<ServiceResults>().serves_well();
}

// Each request takes 0.1 s, alone on its replica.
const Sets one_at_a_time = of_service({"max_batch=1", "requests.output_tokens=10"});

// A decoding iteration takes 10 ms, and 1 ms more for each sequence. By Little's law, 50 tokens at r requests a second
// on each replica take 10 ms / (1 - r / 20) each. So 25 ms needs r under 12, but a batch takes seconds to fill.
const Sets filling = of_service({"software.sequence_overhead=1 ms", "requests.output_tokens=50", "slo.tpot=25 ms",
                                 "requests.arrival={kind: gamma, cv: 0, rate: 52 /s}", "requests.count=12"});

TEST_CASE("steady state: replicas are sized for full batches, however the run is cut") {
  const Sets cut = GENERATE(Sets{}, of_service({"requests.count=null", "requests.duration=0.3 s"}),
                            Sets{"jobs.s.requests.count=500", "simulation.until=0.2 s"},
                            Sets{"jobs.s.requests.count=500", "simulation.warm_up=5 s"});
  CAPTURE(cut);
  const Simulated run(clockwork_service, filling + cut + of_service({"replicas=auto"}));
  CHECK(run["jobs.s.replicas"] == 5);
  CHECK(run.warnings.empty());
}

TEST_CASE("steady state: a run that meets its SLO only because it is short says so") {
  const int replicas = GENERATE(4, 5);
  const Simulated run(clockwork_service, filling + of_service({fmt::format("replicas={}", replicas)}));
  CHECK(run.get<bool>("jobs.s.meets_slo"));
  CHECK(warns_that(run, "only because the run is short") == (replicas == 4));
}

TEST_CASE("steady state: a short log is played again and again") {
  std::string log = "arrival,input_tokens,output_tokens\n";
  for (int request = 0; request < 30; ++request) log += fmt::format("{},100,50\n", request / 52.0);
  const ScratchFolder folder;
  const Sets logged = of_service({"requests=null", "requests={file: " + folder.write("log.csv", log) + "}"});
  CHECK(Simulated(clockwork_service, filling + logged + of_service({"replicas=auto"}))["jobs.s.replicas"] == 5);
}

TEST_CASE("steady state: a run at night is sized for the day's peak, and warns of it") {
  // 10 a second at night, and 52 at the peak.
  const Sets night =
      filling + of_service({"requests.arrival={kind: daily, rate: 31 /s, profile: [10, 52]}", "slo.attainment=50%"});
  CHECK(Simulated(clockwork_service, night + of_service({"replicas=auto"}))["jobs.s.replicas"] == 5);
  CHECK(warns_that(Simulated(clockwork_service, night + of_service({"replicas=4"})), "not at its peak of 52"));
  CHECK(warns_that(Simulated(clockwork_service, night + of_service({"replicas=2"})), "overloaded at its peaks"));
}

TEST_CASE("steady state: a trial is long enough for answers of one length to clump") {
  const std::string chat = dgx_h100s(1, R"(
  s: {kind: serving, model: llama-3.1-8b, replicas: auto, slo: {ttft: 1 s},
      requests: {duration: 1 min, arrival: {kind: daily, rate: 60 /s, peak_to_trough: 5}, input_tokens: 1000,
                 output_tokens: 200}})");
  const double replicas = Simulated(chat)["jobs.s.replicas"];
  const Sets peak =
      of_service({"requests.arrival.peak_at=5 min", "requests.duration=10 min", fmt::format("replicas={}", replicas)});
  CHECK(run_alone(load_yaml(chat, peak).scenario).results<ServiceResults>().serves_well());
}

TEST_CASE("steady state: both pools are sized together") {
  // A prompt takes 10 ms and the other nine tokens 90 ms, so 150 a second need 1.5 and 13.5 replicas.
  const Sets pools =
      one_at_a_time + Sets{"cluster.nodes.all.count=auto"} +
      of_service({"prefill.replicas=auto", "requests.arrival={kind: poisson, rate: 150 /s}", "requests.count=20"});
  const LoadedScenario both = load_yaml(clockwork_service, pools + of_service({"replicas=auto"}));
  const Simulated run(both.resolved);
  CHECK(run["jobs.s.prefill.replicas"] == 2);
  CHECK(run["jobs.s.replicas"] == 14);
  CHECK(run["cluster.nodes"] == 2);
  CHECK(Simulated(clockwork_service, pools + of_service({"replicas=20"}))["jobs.s.prefill.replicas"] == 2);
  CHECK_THAT(refusal(clockwork_service, pools + of_service({"replicas=3"})), says("that decode are overloaded"));
}

TEST_CASE("steady state: what auto picks on a short run holds on a long one, and is not wasteful") {
  const std::string chat = R"(
cluster: {nodes: {all: {server: dgx-h100, count: auto}}}
jobs:
  s: {kind: serving, model: llama-3.1-8b, replicas: auto, slo: {ttft: 500 ms, tpot: 25 ms, attainment: 95%},
      requests: {input_tokens: {lognormal: {median: 800, sigma: 0.5}}, output_tokens: {uniform: [2, 30]}}})";
  const std::size_t draw = GENERATE(range(0, 6));
  RandomStream random(draw, "sizing");
  const auto one_of = [&](const std::vector<Sets>& options) {
    return options[random.between(0, std::ssize(options) - 1)];
  };
  const std::int64_t rate = random.between(60, 140);
  const auto open = [&](const char* keys, double times = 1) {
    return fmt::format("requests.arrival={{{}, rate: {} /s}}", keys, times * static_cast<double>(rate));
  };
  const Sets arrivals{open("kind: poisson"),
                      open("kind: gamma, cv: 2"),
                      open("kind: bursty, burst_factor: 2, burst_share: 0.3, burst_duration: 0.2 s"),
                      open("kind: daily, peak_to_trough: 3"),
                      open("kind: poisson"),
                      "requests.arrival={kind: closed, concurrency: 20}"};
  const Sets features =
      one_of({{}, {"software=sglang"}, {"max_batch=8"}, {"routing=round-robin"}}) +
      one_of({{}, {"slo.ttft=300 ms", "slo.tpot=null"}, {"requests.shared_prefix={tokens: 400, groups: 4}"}}) +
      (draw == 4 ? Sets{"prefill.replicas=auto", "software.handover_overhead=10 ms"} : Sets{});
  const Sets brief = one_of({{"requests.count=40"}, {"requests.duration=1 s"}});
  CAPTURE(draw, rate, features, brief);
  const Simulated sized(chat, of_service(features + brief + Sets{arrivals[draw]}));

  // With other requests than those that the search saw.
  const auto holds = [&](double share) {
    Sets sets = features + Sets{draw == 3 ? open("kind: poisson", 1.5) : arrivals[draw], "requests.count=12000"};
    for (const std::string key : {"replicas", "prefill.replicas"}) {
      if (key == "replicas" || draw == 4)
        sets.push_back(fmt::format("{}={}", key, std::max(1.0, std::floor(share * sized["jobs.s." + key]))));
    }
    return is_well_served(run_yaml(chat, of_service(sets) + Sets{"seed=2"}));
  };
  CHECK(holds(1));
  CHECK_FALSE(holds(0.75));
}

TEST_CASE("rates: those of a service that keeps up leave out its filling and its drain") {
  // Every request takes 1 s.
  const Sets steady =
      of_service({"requests.count=null", "requests.arrival={kind: gamma, cv: 0, rate: 100 /s}", "slo.latency=2 s"});
  const Sets cut = GENERATE(of_service({"requests.duration=2 s"}), of_service({"requests.count=50"}),
                            Sets{"jobs.s.requests.duration=1 h", "simulation.until=2 s"});
  CAPTURE(cut);
  const Simulated run(clockwork_service, steady + cut);
  CHECK_THAT(run["jobs.s.requests_per_s"], within(100, 0.01));
  CHECK_THAT(run["jobs.s.goodput_requests_per_s"], within(100, 0.01));
  CHECK_THAT(run["jobs.s.output_tokens_per_s"], within(100 * 100, 0.01));
}

TEST_CASE("rates: a token costs as much in a short run as in a long one") {
  const std::string chat = dgx_h100s(1, R"(
  s: {kind: serving, model: llama-3.1-8b, replicas: 8,
      requests: {duration: 1 min, arrival: {kind: poisson, rate: 20 /s}, input_tokens: 500,
                 output_tokens: {lognormal: {median: 400, sigma: 1}}}})");
  const Simulated brief(chat);
  const Simulated lasting(chat, {"jobs.s.requests.duration=10 min"});
  CHECK(brief.makespan > Seconds{80});
  // The 1,200 answers' lengths add up to within 5% of their mean, as one standard deviation.
  for (const std::string key : {"output_tokens_per_s", "cost_per_million_tokens", "energy_per_token_j"}) {
    CHECK_THAT(brief["jobs.s." + key], within(lasting["jobs.s." + key], 0.1));
  }
}

TEST_CASE("rates: those of an overloaded service are what it can serve") {
  const Simulated run(clockwork_service, one_at_a_time + of_service({"requests.count=200",
                                                                     "requests.arrival={kind: poisson, rate: 50 /s}"}));
  CHECK_THAT(run["jobs.s.requests_per_s"], within(10, 0.01));
}

}  // namespace
}  // namespace clustersim
