#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/catch.h"
#include "tests/support/scenario.h"
#include "tests/support/tables.h"

namespace clustersim {
namespace {

constexpr const char* one_service = R"(
cluster:
  nodes:
    all: {server: {gpu: h100-sxm, gpus: 8, interconnect: nvswitch, nics: {count: 8, rate: 400 Gb/s}}, count: 2}
simulation: {calibration: none}
jobs:
  s:
    kind: serving
    model: llama-3.1-8b
    requests: {count: 1, arrival: {kind: at-once}, input_tokens: 100, output_tokens: 100}
)";

// Llama 3.1 8B and the H100, by hand.
constexpr double layer_weights = 32 * 4096 * (6144.0 + 4096 + 3 * 14336);
constexpr double output_weights = 128256.0 * 4096;
constexpr double kv_bytes = 32 * 2 * 8 * 128 * 2;
constexpr double flop_rate = 989.5e12;
constexpr double bandwidth = 3.35e12;

double prefill_flops(double tokens, double cached = 0) {
  const auto pairs = [](double n) { return n * (n + 1) / 2; };
  return 2 * layer_weights * (tokens - cached) + 32 * 4 * 4096 * (pairs(tokens) - pairs(cached)) + 2 * output_weights;
}

Sets job(Sets sets) {
  for (std::string& set : sets) set.insert(0, "jobs.s.");
  return sets;
}

// A GPU with only arithmetic to wait for.
Sets compute_bound() { return {"cluster.nodes.all.server.gpu.memory_bandwidth=1e9 TB/s"}; }

// Every iteration takes 10 ms, whatever is in it.
Sets ticking() {
  return compute_bound() + Sets{"cluster.nodes.all.server.gpu.flops.bf16=1e12 TFLOP/s"} +
         job({"software.iteration_overhead=10 ms", "software.page_tokens=1"});
}

Sets chat() {
  return job({"requests.count=600", "requests.arrival={kind: poisson, rate: 20 /s}",
              "requests.input_tokens={lognormal: {median: 800, sigma: 0.8}}",
              "requests.output_tokens={uniform: [1, 300]}"});
}

auto about(double value, double share = 1e-4) { return WithinRel(value, share); }

struct Served {
  explicit Served(const Sets& sets, const ScenarioSource& source = ScenarioSource::from_text(one_service))
      : result(simulate(source.load({sets}).scenario, tables)) {
    // Little's law, with the number in the service counted apart from the latencies.
    if (const Served& self = *this; self["completed"] > 0 && self["progress"] == 1) {
      CHECK_THAT(self["mean_in_flight"], about(self.throughput() * self["latency_s.mean"], 1e-6));
    }
  }

  double operator[](const std::string& key) const { return number_at(result.jobs, name() + "." + key); }
  // Over the whole run, with its drain.
  double throughput() const {
    const Outcome& outcome = result.by_job.front().outcome;
    return (*this)["completed"] / (outcome.end - outcome.start).seconds().value;
  }
  bool is(const std::string& key) const { return std::get<bool>(figure_at(result.jobs, name() + "." + key)); }
  const std::string& name() const { return result.jobs.front().key; }
  bool warns(const std::string& words) const {
    return std::ranges::any_of(result.warnings, [&](const std::string& one) { return one.find(words) != one.npos; });
  }

  Tables tables;
  Result result;
};

double total(const std::vector<double>& column) { return std::accumulate(column.begin(), column.end(), 0.0); }

TEST_CASE("serving: prefill and decode run at the roofline") {
  CHECK_THAT(Served(compute_bound() + job({"requests.input_tokens=4096"}))["ttft_s.mean"],
             about(prefill_flops(4096) / flop_rate));

  // Activations add a few parts in a thousand to the weights and the cache.
  const double mean_context = 20000 + 50;
  const double bytes = 2 * (layer_weights + output_weights) + kv_bytes * mean_context;
  CHECK_THAT(Served(job({"requests.input_tokens=20000"}))["tpot_s.mean"], about(bytes / bandwidth, 2e-3));
  CHECK_THAT(Served(job({"requests.input_tokens=20000", "precision={weights: fp8, kv_cache: fp8}"}))["tpot_s.mean"],
             about((bytes / 2 + output_weights) / bandwidth, 2e-3));
}

TEST_CASE("serving: a batch of one with constant lengths is M/D/1") {
  const Served served(ticking() + job({"max_batch=1", "requests.count=20000", "requests.output_tokens=10",
                                       "requests.arrival={kind: poisson, rate: 6 /s}"}));
  const double service = 0.1;
  const double load = 6 * service;
  CHECK_THAT(served["queue_s.mean"], about(load * service / (2 * (1 - load)), 0.05));
  CHECK_THAT(served["latency_s.mean"] - served["queue_s.mean"], about(service));
  CHECK_THAT(served["offered_load"], about(load));
  CHECK_FALSE(served.is("overloaded"));
}

TEST_CASE("serving: Little's law holds for the batch too") {
  const Served served(chat() + job({"replicas=2"}));
  CHECK_THAT(2 * served["mean_batch_size"],
             about(served.throughput() * (served["latency_s.mean"] - served["queue_s.mean"])));
}

TEST_CASE("serving: runs of iterations give what single iterations give") {
  const Sets variant = GENERATE(Sets{}, job({"kv_cache_memory=1.5 GB"}), job({"software=tensorrt-llm", "max_batch=16"}),
                                job({"software=sglang", "replicas=2", "parallel.tensor=2"}), job({"batching=static"}),
                                job({"speculative={tokens: 3, acceptance: 0.6}"}), job({"prefill.replicas=1"}),
                                job({"requests.arrival={kind: closed, concurrency: 24}"}));
  const Sets sets = chat() + variant + Sets{"simulation.calibration=builtin"};
  const Served fast(sets);
  const Served slow(sets + Sets{"simulation.fast_forward=false"});
  CAPTURE(variant);
  for (const char* key : {"ttft_s.mean", "ttft_s.p99", "tpot_s.mean", "latency_s.max", "preemptions", "kv_cache_use"}) {
    CHECK_THAT(fast[key], about(slow[key], 2e-5));
  }
}

TEST_CASE("serving: a prompt is cut into chunks, or runs whole") {
  const Sets sets = ticking() + job({"requests.input_tokens=10000", "max_batch_tokens=2048"});
  CHECK_THAT(Served(sets)["ttft_s.mean"], about(0.05));
  CHECK_THAT(Served(sets + job({"software.chunked_prefill=false"}))["ttft_s.mean"], about(0.01));

  // The second prompt takes an iteration of its own, in which the first decodes only if batches mix.
  const Sets two = ticking() + job({"requests.count=2", "max_batch_tokens=101", "software.chunked_prefill=false"});
  CHECK_THAT(Served(two)["latency_s.p50"], about(1.00));
  CHECK_THAT(Served(two + job({"software.mixed_batches=false"}))["latency_s.p50"], about(1.01));
}

TEST_CASE("serving: a full KV cache preempts the newest, or admits only what will fit") {
  // Room for 300 tokens: two requests of 100 + 100 make 50 tokens each, and then the second waits for the first.
  const Sets sets = ticking() + job({"requests.count=2", "kv_cache_memory=" + std::to_string(300 * kv_bytes) + " B"});
  const Served preempting(sets);
  CHECK(preempting["kv_cache_tokens"] == 300);
  CHECK(preempting.tables["requests/preemptions"] == std::vector<double>{0, 1});
  CHECK_THAT(preempting["latency_s.p50"], about(1.0));
  CHECK_THAT(preempting["latency_s.max"], about(1.5));

  const Served reserving(sets + job({"software.kv_admission=reserve"}));
  CHECK(reserving["preemptions"] == 0);
  CHECK_THAT(reserving["latency_s.max"], about(2.0));
}

TEST_CASE("serving: a request that can never fit is rejected and blocks nobody") {
  const Served served(ticking() + job({"requests.count=100", "requests.input_tokens={choice: {100: 1, 10000000: 1}}",
                                       "slo.latency=2 s"}));
  const std::vector<double>& inputs = served.tables["requests/input_tokens"];
  const auto too_long = static_cast<double>(std::ranges::count(inputs, 1e7));
  CHECK(too_long > 0);
  CHECK(served["rejected"] == too_long);
  CHECK(served["completed"] == 100 - too_long);
  CHECK_THAT(served["latency_s.max"], about(1.0));
  CHECK_THAT(served["slo_attainment"], about(1 - too_long / 100));
  CHECK_FALSE(served.is("meets_slo"));
  CHECK(served.warns("rejected"));
}

TEST_CASE("serving: a cached prefix is computed once and held once") {
  const Sets sets = compute_bound() + job({"requests.count=200", "requests.arrival={kind: closed, concurrency: 1}",
                                           "requests.input_tokens=3000", "requests.output_tokens=2",
                                           "requests.shared_prefix={tokens: 2000, groups: 4}"});
  const Served served(sets);
  CHECK_THAT(served["prefix_hit_rate"], about((200 - 4) * 2000.0 / (200 * 3000)));
  CHECK_THAT(served["ttft_s.p50"], about(prefill_flops(3000, 2000) / flop_rate));
  CHECK_THAT(served["ttft_s.max"], about(prefill_flops(3000) / flop_rate));
  CHECK(Served(sets + job({"software.prefix_caching=false"}))["prefix_hit_rate"] == 0);

  // Each of 4 replicas meets each prefix, unless the router knows who has it.
  CHECK(total(Served(sets + job({"replicas=4", "routing=round-robin"})).tables["requests/cached_tokens"]) ==
        (200 - 16) * 2000);
  CHECK(total(Served(sets + job({"replicas=4", "routing=prefix-aware"})).tables["requests/cached_tokens"]) ==
        (200 - 4) * 2000);

  // Room for 5,500 tokens keeps the prefixes of the last two requests, and none older even if those two are the same.
  const std::string room = "kv_cache_memory=" + std::to_string(5500 * kv_bytes) + " B";
  CHECK_THAT(Served(sets + job({room, "requests.count=4000"}))["prefix_hit_rate"],
             about((1 - 0.75 * 0.75) * 2 / 3, 0.05));
  // And three requests at once, if they share theirs.
  const Served together(
      sets + job({room, "requests.arrival={kind: at-once}", "requests.count=4", "requests.shared_prefix.groups=1"}));
  CHECK(std::ranges::count(together.tables["requests/queue_s"], 0) == 3);
}

TEST_CASE("serving: speculation gains the expected tokens an iteration") {
  const Sets sets =
      job({"requests.count=50", "requests.output_tokens=2000", "speculative={tokens: 4, acceptance: 0.7}"});
  const double gain = (1 - std::pow(0.7, 5)) / (1 - 0.7);
  CHECK_THAT(Served(ticking() + sets)["tpot_s.mean"], about(0.01 / gain, 0.01));

  // A model that drafts for itself reads its weights five times for five tokens, and gains nothing.
  const Sets self = job({"speculative={tokens: 4, acceptance: 1, draft_model: llama-3.1-8b}"});
  const Sets longer = job({"requests.output_tokens=101"});
  CHECK_THAT(Served(longer + self)["tpot_s.mean"], about(Served(longer)["tpot_s.mean"], 0.005));
}

TEST_CASE("serving: a static batch holds the next one back, and a dynamic one waits to fill") {
  const Sets sets = ticking() + job({"requests.count=40", "requests.output_tokens={uniform: [1, 100]}", "max_batch=8"});
  const Served served(sets + job({"batching=static"}));
  std::vector<double> longest(5);
  for (std::size_t row = 0; row < 40; ++row) {
    double& batch = longest[static_cast<std::size_t>(served.tables["requests/request"][row]) / 8];
    batch = std::max(batch, served.tables["requests/output_tokens"][row]);
  }
  CHECK_THAT(served["end_s"], about(0.01 * total(longest)));
  CHECK(Served(sets)["end_s"] < served["end_s"]);

  const Served images(ticking() + job({"model=resnet-50", "max_batch=4", "max_wait=50 ms", "requests.input_tokens=null",
                                       "requests.output_tokens=null", "requests.count=6"}));
  CHECK_THAT(images["latency_s.p50"], about(0.01));
  CHECK_THAT(images["latency_s.max"], about(0.06));
}

TEST_CASE("serving: a generator's time grows with its steps") {
  const auto latency = [](const std::string& steps) {
    return Served(job({"model=sdxl", "requests.input_tokens=null", "requests.output_tokens=null",
                       "requests.denoising_steps=" + steps}))["latency_s.mean"];
  };
  CHECK_THAT(latency("50") - latency("30"), about(2 * (latency("20") - latency("10"))));
  CHECK(latency("20") > 1.5 * latency("10"));
}

TEST_CASE("serving: tensor parallelism splits the work and adds two all-reduces a layer") {
  const Served served(compute_bound() + job({"requests.input_tokens=4096", "parallel.tensor=4"}));
  const double ring = 2.0 * 3 / 4 * (4096.0 * 4096 * 2) / 450e9;
  CHECK_THAT(served["ttft_s.mean"], about(prefill_flops(4096) / 4 / flop_rate + 64 * ring));
}

TEST_CASE("serving: a pipeline has a batch in each stage") {
  const Sets sets = compute_bound() + job({"requests.input_tokens=4096", "requests.output_tokens=1",
                                           "max_batch_tokens=4096", "parallel.pipeline=4", "requests.count=20"});
  const double send = 4096.0 * 4096 * 2 / 450e9;
  const double stage = (prefill_flops(4096) - 2 * output_weights) / 4 / flop_rate + send;
  CHECK_THAT(Served(sets)["end_s"], about((20 + 3) * stage - send, 1e-3));
}

TEST_CASE("serving: a prompt's chunks follow each other through a pipeline") {
  // Launches make each of the 4 stages take the same time for any chunk.
  const Sets sets = ticking() + job({"software={iteration_overhead: 0, kernel_launch: 1 ms}", "max_batch_tokens=1000",
                                     "parallel.pipeline=4"});
  const double stage = Served(sets + job({"requests.input_tokens=1000"}))["ttft_s.mean"] / 4;
  CHECK_THAT(Served(sets + job({"requests.input_tokens=6000"}))["ttft_s.mean"], about((6 + 3) * stage));
}

TEST_CASE("serving: experts work only on the prompts that there are, though all groups wait") {
  const Sets sets = compute_bound() + job({"model=mixtral-8x7b", "parallel={data: 2, dispatch: all-to-all}",
                                           "requests.input_tokens=4096"});
  const double expert_flops = 2.0 * 4096 * 32 * 2 * 3 * 4096 * 14336;
  CHECK_THAT(Served(sets + job({"requests.count=2"}))["ttft_s.mean"] - Served(sets)["ttft_s.mean"],
             about(expert_flops / 2 / flop_rate));
}

TEST_CASE("serving: the KV cache crosses the fabric before the first token") {
  const Served served(ticking() + Sets{"cluster.nodes.all.server={gpus: 1, interconnect: pcie, nics: {count: 1}}"} +
                      job({"prefill={replicas: 1}", "requests.input_tokens=4000"}));
  const double transfer = 4000 * kv_bytes / 50e9;
  CHECK_THAT(served["kv_transfer_s.mean"], about(transfer));
  CHECK_THAT(served["ttft_s.mean"], about(0.01 + transfer));
  CHECK_THAT(served["latency_s.mean"], about(1.0 + transfer));
}

TEST_CASE("serving: tenants of a time-sliced GPU slow each other") {
  const Sets sets = Sets{"cluster.nodes.all={count: 1, time_slices: 2, server: {gpus: 1, interconnect: pcie}}"};
  const double alone = Served(Sets{})["latency_s.mean"];
  CHECK_THAT(Served(sets)["latency_s.mean"], about(alone));
  CHECK_THAT(Served(sets + job({"replicas=2", "requests.count=2"}))["latency_s.mean"], about(2 * alone));
}

TEST_CASE("serving: a MIG instance has its share of the GPU, whatever its neighbour does") {
  // A 3g.40gb has 60 of the H100's 132 SMs, and half its memory and bandwidth.
  const Sets cut = Sets{"cluster.nodes.all={count: 1, mig: [3g.40gb, 3g.40gb], server: {gpus: 1, interconnect: pcie}}"};
  const Sets both = job({"replicas=2", "requests.count=2"});
  CHECK_THAT(Served(cut + both + compute_bound() + job({"requests.input_tokens=4096"}))["ttft_s.max"],
             about(prefill_flops(4096) / (flop_rate * 60 / 132)));
  CHECK_THAT(Served(cut + both)["tpot_s.max"], about(2 * Served(Sets{})["tpot_s.mean"]));
  const Served whole(Sets{});
  CHECK_THAT(Served(cut)["memory_bytes.total"], about(whole["memory_bytes.total"] / 2));
}

TEST_CASE("serving: the router keeps a slow replica from falling behind") {
  const Sets sets = chat() + job({"replicas=2"}) +
                    Sets{"cluster.nodes.all={count: 1, server: {gpus: 1, interconnect: pcie, nics: {count: 1}}}",
                         "cluster.nodes.slow={count: 1, server: {gpu: l40s, gpus: 1, interconnect: pcie, "
                         "nics: {count: 1, rate: 400 Gb/s}}}"};
  const Served in_turn(sets + job({"routing=round-robin"}));
  const Served by_load(sets);
  CHECK(total(in_turn.tables["requests/replica"]) == 300);
  CHECK(by_load["latency_s.mean"] < 0.7 * in_turn["latency_s.mean"]);
  // The traffic is the same, whatever serves it.
  CHECK_THAT(total(by_load.tables["requests/arrival_s"]), about(total(in_turn.tables["requests/arrival_s"]), 1e-12));
  CHECK(total(by_load.tables["requests/output_tokens"]) == total(Served(chat()).tables["requests/output_tokens"]));
}

TEST_CASE("serving: an overloaded service says so, with its offered load") {
  // 10 at a time for a second each: 10 a second.
  const Sets sets = ticking() + job({"max_batch=10", "requests.count=3000"});
  const Served over(sets + job({"requests.arrival={kind: poisson, rate: 15 /s}"}));
  CHECK(over.is("overloaded"));
  CHECK_THAT(over["offered_load"], about(1.5, 0.01));
  CHECK(over.warns("overloaded"));
  const Served cut(sets + job({"requests.arrival={kind: poisson, rate: 15 /s}", "time_limit=150 s", "slo.ttft=1 s"}));
  CHECK_THAT(cut["offered_load"], about(1.5, 0.06));
  CHECK(cut.tables["requests/job"].size() > cut["completed"]);
  const Served under(sets + job({"requests.arrival={kind: poisson, rate: 5 /s}"}));
  CHECK_THAT(under["offered_load"], about(0.5, 0.01));
  CHECK_FALSE(under.warns("overloaded"));
}

TEST_CASE("serving: a pipeline that its limits leave partly empty has no capacity to spare") {
  // One request at a time for 0.1 s, whether the batch or the KV cache allows no more.
  const std::string limit = GENERATE("max_batch=1", "kv_cache_memory=5 MB");
  const Sets sets = ticking() + job({"parallel.pipeline=4", limit, "requests.count=1000", "requests.output_tokens=10"});
  CAPTURE(limit);
  CHECK_THAT(Served(sets + job({"requests.arrival={kind: poisson, rate: 15 /s}"}))["offered_load"], about(1.5, 0.01));
  if (limit != "max_batch=1") return;
  CHECK_THAT(Served(sets + job({"requests.arrival={kind: poisson, rate: 3 /s}"}))["offered_load"], about(0.3, 0.01));
}

TEST_CASE("serving: a network that cannot carry the KV caches is an overload") {
  // All leave by one NIC of 50 GB/s, for three replicas.
  const double load = GENERATE(0.3, 1.5);
  const double rate = load * 50e9 / (40000 * kv_bytes);
  const Served served(ticking() +
                      Sets{"cluster.nodes.all={count: 4, server: {gpus: 1, interconnect: pcie, nics: {count: 1}}}"} +
                      job({"prefill.replicas=1", "replicas=3", "requests.count=500", "requests.input_tokens=40000",
                           "max_batch_tokens=40000", "requests.output_tokens=2",
                           "requests.arrival={kind: poisson, rate: " + std::to_string(rate) + " /s}"}));
  CHECK_THAT(served["kv_transfer.offered_load"], about(load, 1e-3));
  CHECK(served.is("overloaded") == (load > 1));
  CHECK(served.warns("the network can carry") == (load > 1));
}

TEST_CASE("serving: a service that is overloaded only at its peaks says so") {
  // It can serve 10 a second, and 4 a second come for 500 s, then 12.
  const Sets sets =
      ticking() + job({"max_batch=10", "requests.arrival={kind: daily, rate: 8 /s, period: 1000 s, profile: [1, 3]}"});
  const Served day(sets + job({"requests.count=8000"}));
  CHECK_THAT(day["offered_load"], about(0.8, 0.04));
  CHECK_THAT(day["peak_offered_load"], about(1.2, 0.01));
  CHECK_FALSE(day.is("overloaded"));
  CHECK(day.warns("at its peaks"));

  const Served night(sets + job({"requests.count=1500"}));
  CHECK_THAT(night["offered_load"], about(0.4, 0.08));
  CHECK_THAT(night["peak_offered_load"], about(1.2, 0.01));
  CHECK(night.warns("at its peaks"));

  // Bursts at 5 times the calm rate for a tenth of the time: 5 / 1.4 times the mean.
  const Served bursts(ticking() +
                      job({"max_batch=10", "requests.count=4000", "requests.arrival={kind: bursty, rate: 4.2 /s}"}));
  CHECK_THAT(bursts["peak_offered_load"], about(1.5, 0.01));
}

TEST_CASE("serving: launches bound an iteration that prefills, unless it is small enough for graphs") {
  const auto ttft = [](const std::string& tokens, const std::string& launch) {
    return Served(ticking() +
                  job({"requests.input_tokens=" + tokens, "software.kernel_launch=" + launch}))["ttft_s.mean"];
  };
  CHECK_THAT(ttft("512", "1 ms"), about(0.01));
  CHECK(ttft("513", "1 ms") > 0.01 + 32 * 5 * 1e-3);
  CHECK_THAT(ttft("513", "2 ms") - 0.01, about(2 * (ttft("513", "1 ms") - 0.01)));
}

TEST_CASE("serving: vLLM's default limits depend on the GPU") {
  const auto max_batch = [](const std::string& gpu) {
    return Served(Sets{"cluster.nodes.all.server={interconnect: pcie, gpu: " + gpu + "}"})["max_batch"];
  };
  CHECK(max_batch("h100-pcie") == 1024);
  CHECK(max_batch("l40s") == 256);
  CHECK(max_batch("a100-pcie-80gb") == 256);
}

TEST_CASE("serving: requests that come during the warm-up are not judged") {
  // One at a time for a second each: the first wave waits for up to 3 s, and the rest for exactly that.
  const Sets sets = ticking() + job({"max_batch=1", "requests.count=12",
                                     "requests.arrival={kind: closed, concurrency: 4}", "slo.latency=3.5 s"});
  CHECK_THAT(Served(sets)["slo_attainment"], about(0.25));
  Tables tables;
  const Result warm =
      simulate(ScenarioSource::from_text(one_service).load({sets + Sets{"simulation.warm_up=0.5 s"}}).scenario, tables);
  CHECK_THAT(number_at(warm.jobs, "s.latency_s.mean"), about(4));
  CHECK(number_at(warm.jobs, "s.slo_attainment") == 0);
  CHECK(number_at(warm.jobs, "s.completed") == 12);
}

Served served_with_outage(const Sets& sets, int gpu, double from, double to) {
  return Served(sets + Sets{"failures.events=[{gpu: " + std::to_string(gpu) + ", at: " + std::to_string(from) +
                            " s, repair: " + std::to_string(to - from) + " s}]"});
}

TEST_CASE("serving: a failed replica's requests start again elsewhere, or wait for its repair") {
  // A request takes 1 s.
  const Served alone = served_with_outage(ticking(), 0, 0.505, 3);
  CHECK(alone["retries"] == 1);
  CHECK_THAT(alone["ttft_s.mean"], about(3.01));
  CHECK_THAT(alone["latency_s.mean"], about(4));

  // It joins the other replica's batch at the end of the iteration under way.
  const Served pair = served_with_outage(ticking() + job({"replicas=2", "requests.count=2"}), 0, 0.505, 1.2);
  CHECK(pair["retries"] == 1);
  CHECK(pair.tables["requests/replica"] == std::vector<double>{1, 1});
  CHECK_THAT(pair["latency_s.p50"], about(1));
  CHECK_THAT(pair["latency_s.max"], about(1.51));
}

TEST_CASE("serving: a replica that is down is no capacity") {
  // Each serves 10 a second, and one is down for all but 20 of the 200 s in which requests come.
  const Sets sets = ticking() + job({"replicas=2", "max_batch=10", "requests.count=3000",
                                     "requests.arrival={kind: poisson, rate: 15 /s}"});
  CHECK_THAT(served_with_outage(sets, 0, 20, 1000)["offered_load"], about(3000 / (10 * 220.0), 0.02));
}

TEST_CASE("serving: a failure loses no request and leaks no KV cache") {
  const Sets variant = GENERATE(Sets{}, job({"parallel.pipeline=2", "max_batch_tokens=512"}),
                                job({"prefill.replicas=1"}), job({"batching=static"}),
                                job({"kv_cache_memory=1.5 GB", "requests.shared_prefix={tokens: 300, groups: 3}"}),
                                job({"speculative={tokens: 3, acceptance: 0.6}"}));
  const std::size_t rank = GENERATE(0, 1);
  CAPTURE(variant, rank);
  const Sets sets = chat() + job({"replicas=2"}) + variant;
  const Served unharmed(sets);
  const auto gpu = static_cast<int>(unharmed.tables["placements/gpu"].at(rank));
  const Served served = served_with_outage(sets, gpu, 5, 8);
  CHECK(served["completed"] == unharmed["completed"]);
  CHECK(served["latency_s.mean"] > unharmed["latency_s.mean"]);
  // Long after the repair, the cache holds what it would have held.
  const auto late_use = [](const Served& one) {
    const std::vector<double>& use = one.tables["series/serving/kv_cache_use"];
    return std::accumulate(use.end() - std::ssize(use) / 3, use.end(), 0.0);
  };
  CHECK_THAT(late_use(served), about(late_use(unharmed), 0.1));
}

TEST_CASE("serving: the series and the spans agree with the results") {
  const Served served(chat());
  const Tables& tables = served.tables;
  double area = 0;
  for (std::size_t bin = 0; bin < tables["series/serving/job"].size(); ++bin) {
    area += tables["series/serving/batch_size"][bin] *
            (tables["series/serving/end_s"][bin] - tables["series/serving/start_s"][bin]);
  }
  CHECK_THAT(area, about(served["mean_batch_size"] * served["end_s"]));
  CHECK(tables["requests/job"].size() == 600);
  CHECK(tables["spans/job"].size() == 3);
  CHECK(tables.name("activity", tables["spans/activity"].front()) == "prefill");
}

TEST_CASE("serving: a model that does not fit says what would help, or runs with a warning") {
  const Sets sets = job({"model=llama-3.1-70b"});
  CHECK_THROWS_WITH(Served(sets), says("weights 141 GB") && says("parallel.tensor: 2"));
  const Served served(sets + Sets{"simulation.memory_check=warn"});
  CHECK_FALSE(served.is("fits"));
  CHECK(served["completed"] == 1);
}

TEST_CASE("serving: keys that do not go together are refused") {
  const auto [set, message] = GENERATE(table<std::string, std::string>({
      {"parallel.tensor=3", "heads"},
      {"parallel.pipeline=33", "the model has 32"},
      {"parallel.expert=2", "must divide"},
      {"parallel.data=2", "'replicas'"},
      {"requests.output_tokens=null", "need 'output_tokens'"},
      {"requests.frames=8", "measured in tokens"},
      {"model=resnet-50", "reads no tokens"},
      {"={batching: static, max_wait: 1 s}", "batching: dynamic"},
      {"={batching: static, prefill: {replicas: 1}}", "batching: continuous"},
      {"software=triton", "tensorrt-llm"},
      {"={model: resnet-50, precision: {weights: fp4}, requests: {input_tokens: null, output_tokens: null}}",
       "cannot compute in fp4"},
  }));
  CHECK_THROWS_WITH(Served(Sets{(set.front() == '=' ? "jobs.s" : "jobs.s.") + set}), says(message));
}

TEST_CASE("serving: training raises a disaggregated service's tail only on a thinned fabric") {
  const auto source = ScenarioSource::from_file("scenarios/examples/training-beside-serving.yaml");
  const auto delay = [&](const Sets& fabric) {
    return Served(fabric, source)["ttft_s.p99"] - Served(fabric + Sets{"jobs.train=null"}, source)["ttft_s.p99"];
  };
  CHECK(delay({}) > 0.055);
  CHECK_THAT(delay({"cluster.fabric.uplinks.count=32"}), WithinAbs(0, 0.002));
}

}  // namespace
}  // namespace clustersim
