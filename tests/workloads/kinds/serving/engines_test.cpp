#include <algorithm>

#include "tests/workloads/kinds/serving/clockwork.h"

namespace clustersim {
namespace {

Simulated on_clockwork(const Sets& job, const Sets& others = {}) {
  // It starts late, so that a run which rejects everything still has a length.
  return Simulated(clockwork_service, of_service(job + Sets{"submit=1 s"}) + others);
}

// With the fitted constants, on a DGX H100.
Simulated llama_under(const std::string& software, const std::string& requests) {
  return Simulated(dgx_h100s(
      1,
      fmt::format("  s: {{kind: serving, model: llama-3.1-8b, software: {}, requests: {{{}}}}}", software, requests)));
}

TEST_CASE("engines: the host's overlapped work counts only when it outlasts the GPU's") {
  // The GPU reads 15.01 GB of weights in 15.01 ms, and next to no cache.
  const auto tpot = [](const std::string& host, const std::string& overlap) {
    return on_clockwork({"software.iteration_overhead=" + host, "software.host_overlap=" + overlap,
                         "requests.input_tokens=1", "requests.output_tokens=2"},
                        {"cluster.nodes.all.server.gpu.memory_bandwidth=1 TB/s"})["jobs.s.tpot_s.mean"];
  };
  CHECK_THAT(tpot("10 ms", "0"), WithinRel(0.02501, 1e-3));
  CHECK_THAT(tpot("10 ms", "0.8"), WithinRel(0.01701, 1e-3));
  CHECK_THAT(tpot("40 ms", "0.8"), WithinRel(0.040, 1e-3));
}

TEST_CASE("engines: outside CUDA graphs, decoding is as slow as its launches") {
  // A layer has 4 GEMMs, attention, 2 norms, the rotary embedding and the activation.
  const double launches = 32 * 9 * 1e-3;
  const auto tpot = [](const Sets& sets) {
    return on_clockwork(sets + Sets{"software.kernel_launch=1 ms", "requests.count=5"})["jobs.s.tpot_s.mean"];
  };
  CHECK_THAT(tpot({}), WithinRel(0.01, 1e-4));
  CHECK_THAT(tpot({"software.cuda_graphs=false"}), WithinRel(0.01 + launches, 1e-4));
  const Sets decode_graphs_only{"software.graph_tokens=0"};
  CHECK_THAT(tpot(decode_graphs_only + Sets{"software.graph_batch=5"}), WithinRel(0.01, 1e-4));
  CHECK_THAT(tpot(decode_graphs_only + Sets{"software.graph_batch=4"}), WithinRel(0.01 + launches, 1e-4));
}

TEST_CASE("engines: the default token limit follows the GPU's memory, unless the user gives one") {
  const auto [software, memory, limit] = GENERATE(table<std::string, std::string, double>({
      {"vllm", "48 GiB", 2048},
      {"vllm", "80 GiB", 8192},
      {"vllm", "180 GiB", 16384},
      {"sglang", "32 GiB", 2048},
      {"sglang", "48 GiB", 4096},
      {"sglang", "140 GiB", 8192},
      {"sglang", "180 GiB", 16384},
  }));
  CAPTURE(software, memory);
  const Sets job{"software.base=" + software, "requests.input_tokens=32768"};
  const Sets gpu{"cluster.nodes.all.server.gpu.memory=" + memory};
  CHECK_THAT(on_clockwork(job, gpu)["jobs.s.ttft_s.mean"], WithinRel(0.01 * 32768 / limit, 1e-4));
  CHECK_THAT(on_clockwork(job + Sets{"software.max_batch_tokens=32768"}, gpu)["jobs.s.ttft_s.mean"],
             WithinRel(0.01, 1e-4));
}

TEST_CASE("engines: a request beyond the context is rejected") {
  CHECK(on_clockwork({"requests.input_tokens=130972"})["jobs.s.completed"] == 1);
  const Simulated over = on_clockwork({"requests.input_tokens=130973"});
  CHECK(over["jobs.s.rejected"] == 1);
  CHECK(warns_that(over, "the model's context of 131072 tokens"));
  CHECK(on_clockwork({"requests.input_tokens=130973", "max_context=140000"})["jobs.s.completed"] == 1);
  CHECK(on_clockwork({"max_context=199"})["jobs.s.rejected"] == 1);
}

TEST_CASE("engines: TensorRT-LLM rejects a prompt above its token limit, unless it chunks") {
  const Sets job{"software.base=tensorrt-llm", "requests.input_tokens=16000", "requests.count=10"};
  const Simulated plain = on_clockwork(job);
  CHECK(plain["jobs.s.rejected"] == 10);
  CHECK(warns_that(plain, "Raise 'max_batch_tokens'"));
  CHECK(on_clockwork(job + Sets{"max_batch_tokens=16000"})["jobs.s.completed"] == 10);
  CHECK(on_clockwork(job + Sets{"software.chunked_prefill=true"})["jobs.s.completed"] == 10);
  CHECK(on_clockwork(job + Sets{"prefill.max_batch_tokens=16000"})["jobs.s.completed"] == 10);
}

TEST_CASE("engines: TensorRT-LLM prefills up to its own limit, not a benchmark's") {
  const Simulated burst = on_clockwork({"software.base=tensorrt-llm", "requests.input_tokens=1024", "requests.count=8",
                                        "requests.arrival={kind: closed, concurrency: 8}"});
  CHECK_THAT(burst["jobs.s.ttft_s.max"], WithinRel(0.01, 1e-4));
  // Two requests end in each iteration, so a limit of one prompt would keep half the clients waiting, for 5 s each.
  CHECK(llama_under("tensorrt-llm",
                    "count: 2000, arrival: {kind: closed, concurrency: 256}, input_tokens: 1024, output_tokens: 128")
            ["jobs.s.ttft_s.mean"] < 1.2);
}

TEST_CASE("engines: SGLang keeps room for output to come, and so preempts little") {
  // A newcomer needs its own 200 tokens, beside the first one's 101 and 0.7 of the 99 that it has yet to make.
  const auto waits = [](int room) {
    return on_clockwork({"software.base=sglang", "requests.count=2", "max_batch_tokens=100",
                         cache_of_tokens(room)})["jobs.s.queue_s.max"] > 0.5;
  };
  CHECK(waits(370));
  CHECK_FALSE(waits(375));

  const std::string long_answers = "count: 1000, arrival: {kind: at-once}, input_tokens: 200, output_tokens: 3000";
  CHECK(llama_under("sglang", long_answers)["jobs.s.preemptions"] <
        llama_under("{base: sglang, output_reserve: 0}", long_answers)["jobs.s.preemptions"] / 3);
}

TEST_CASE("engines: clients with equal requests do not keep coming back together") {
  // 32 prompts of 1,024 tokens fill 4 iterations. Out of step, each is served in the next one.
  const auto ttft = [](const std::string& answers, const std::string& opening) {
    return on_clockwork({"software.opening_tokens=" + opening, "max_batch_tokens=8224", "requests.count=320",
                         "requests.arrival={kind: closed, concurrency: 32}", "requests.input_tokens=1024",
                         "requests.output_tokens=" + answers});
  };
  CHECK_THAT(ttft("100", "1024")["jobs.s.ttft_s.p50"], WithinRel(0.01, 1e-4));
  // Answers of varied length spread the clients by themselves, so their first prompts are not held back.
  CHECK_THAT(ttft("{uniform: [50, 150]}", "1024")["jobs.s.ttft_s.max"], WithinRel(0.04, 1e-4));

  const std::string load =
      "count: 640, arrival: {kind: closed, concurrency: 32}, input_tokens: 1000, output_tokens: 256";
  CHECK(llama_under("vllm", load)["jobs.s.ttft_s.mean"] <
        llama_under("{base: vllm, opening_tokens: null}", load)["jobs.s.ttft_s.mean"] / 2);
}

TEST_CASE("engines: each pool has its own limits, and the hand-over takes its time") {
  const Sets pools{"prefill.replicas=1", "requests.count=4", "max_batch=4"};
  const double together = on_clockwork(pools)["jobs.s.ttft_s.max"];
  CHECK_THAT(together, WithinAbs(0.01, 1e-3));
  CHECK_THAT(on_clockwork(pools + Sets{"prefill.max_batch=1"})["jobs.s.ttft_s.max"], WithinAbs(0.04, 1e-3));
  CHECK_THAT(on_clockwork(pools + Sets{"software.handover_overhead=150 ms"})["jobs.s.ttft_s.max"],
             WithinRel(together + 0.15, 1e-4));
  CHECK_THAT(on_clockwork(
                 {"software.tokenizing=1 ms", "requests.arrival={kind: closed, concurrency: 1}"})["jobs.s.ttft_s.max"],
             WithinRel(0.11, 1e-4));
}

TEST_CASE("engines: a job's max_batch is for all data-parallel groups, and says so when it holds requests back") {
  const Sets job{"model=qwen3-30b-a3b", "parallel.data=2", "requests.count=20",
                 "requests.arrival={kind: closed, concurrency: 10}"};
  CHECK(on_clockwork(job)["jobs.s.max_batch"] == 2 * 1024);
  CHECK(warns_that(on_clockwork(job + Sets{"max_batch=8"}), "'max_batch: 16'"));
  CHECK(on_clockwork(job + Sets{"max_batch=16"}).warnings.empty());
}

TEST_CASE("engines: a prompt's chunks are those of one data-parallel group, and each group works on its own") {
  const auto ttft = [](int prompts) {
    return on_clockwork(
        {"model=qwen3-30b-a3b", "parallel.data=4", "max_batch_tokens=4000", "requests.input_tokens=5000",
         "requests.output_tokens=1", fmt::format("requests.count={}", prompts)},
        {"cluster.nodes.all.server.gpu.peer_link.rate=1000 TB/s"})["jobs.s.ttft_s.max"];
  };
  CHECK_THAT(ttft(1), WithinRel(0.05, 1e-3));
  CHECK_THAT(ttft(4), WithinRel(0.05, 1e-3));
  CHECK_THAT(ttft(8), WithinRel(0.10, 1e-3));
}

TEST_CASE("engines: a job's token limit holds, whatever its batch and speculation") {
  const Sets job{"max_batch=1024", "speculative={tokens: 3, acceptance: 0.5}", "requests.input_tokens=2048"};
  const Simulated one_pool = on_clockwork(job + Sets{"max_batch_tokens=512"});
  CHECK_THAT(one_pool["jobs.s.ttft_s.max"], WithinRel(0.04, 1e-4));
  CHECK(one_pool["jobs.s.max_batch"] == 128);
  CHECK_THAT(on_clockwork(job + Sets{"prefill.max_batch_tokens=512"})["jobs.s.ttft_s.max"], WithinAbs(0.04, 1e-3));
}

TEST_CASE("engines: two GPUs on PCIe are as slow as LLMServingSim measured") {
  const Simulated run(on_servers("{gpu: rtx-pro-6000, gpus: 2, interconnect: pcie}", 1, R"(
  s: {kind: serving, model: qwen3-32b, parallel: {tensor: 2}, max_batch: 128, max_batch_tokens: 2048,
      requests: {count: 300, arrival: {kind: poisson, rate: 10 /s}, input_tokens: 860, output_tokens: 650}})"));
  CHECK_THAT(run["jobs.s.tpot_s.mean"], WithinRel(0.0803, 0.1));
  CHECK_THAT(run["jobs.s.ttft_s.mean"], WithinRel(36.9, 0.2));
}

TEST_CASE("engines: a compiled classifier moves only its convolutions' narrow values") {
  const auto latency = [](const std::string& software, const std::string& weights) {
    return on_clockwork(
        {"model={kind: layers, layers: [{op: convolution, bytes: 2 GB}, {op: elementwise, bytes: 6 GB}]}",
         "software={base: " + software + ", iteration_overhead: 0}", "precision.weights=" + weights,
         "requests.input_tokens=null", "requests.output_tokens=null", "max_batch=1"},
        {"cluster.nodes.all.server.gpu.memory_bandwidth=1 TB/s"})["jobs.s.latency_s.mean"];
  };
  CHECK_THAT(latency("pytorch-eager", "bf16"), WithinRel(0.008, 1e-4));
  CHECK_THAT(latency("triton", "bf16"), WithinRel(0.002, 1e-4));
  CHECK_THAT(latency("triton", "int8"), WithinRel(0.001, 1e-4));
}

}  // namespace
}  // namespace clustersim
