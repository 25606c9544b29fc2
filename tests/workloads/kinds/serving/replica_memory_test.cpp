#include "tests/support/scratch_folder.h"
#include "tests/workloads/kinds/serving/clockwork.h"

namespace clustersim {
namespace {

constexpr double gibibyte = 1 << 30;

// With the engines' real memory, on a server of this GPU. It runs even if it does not fit.
Simulated served_on(const std::string& gpu, const std::string& keys, const Sets& job = {}) {
  const std::string links = gpu.find("sxm") == gpu.npos ? "pcie" : "nvswitch";
  return Simulated(
      on_servers(
          fmt::format("{{gpu: {}, gpus: 8, interconnect: {}}}", gpu, links), 1,
          fmt::format("  s: {{kind: serving, {}, requests: {{count: 2, arrival: {{kind: closed, concurrency: 1}}, "
                      "input_tokens: 100, output_tokens: 20}}}}",
                      keys)),
      of_service(job) + Sets{"simulation.memory_check=warn"});
}

double weights_in_gib(const Simulated& run) { return run["jobs.s.memory_bytes.weights"] / gibibyte; }

// vLLM of 2025 took 90% of the memory, and a profile run of 38 bytes a logit. Its graphs were outside that.
const Sets vllm_of_2025{"software={memory_utilization: 0.9, sampling_memory: 38 B, graph_memory: 0 B}"};

TEST_CASE("serving memory: the budget loses the profile run, the graphs and the runtime's own") {
  const auto cache = [](const Sets& job) {
    return Simulated(clockwork_service, of_service(job))["jobs.s.memory_bytes.kv_cache"];
  };
  const Sets few_tokens{"max_batch=1024", "max_batch_tokens=1024", "software.sampling_memory=15 B"};
  const double plain = cache(few_tokens);
  CHECK_THAT(plain - cache(few_tokens + Sets{"software.sampling_memory=38 B"}), WithinRel(23.0 * 1024 * 128256, 1e-6));
  const Sets graphs = few_tokens + Sets{"software.graph_memory=10 MB"};
  CHECK_THAT(plain - cache(graphs), WithinRel(32 * 10e6, 1e-6));
  CHECK(cache(graphs + Sets{"software.cuda_graphs=false"}) == plain);
  // SGLang's share is for the weights and the cache alone.
  CHECK_THAT(cache(graphs + Sets{"software={base: sglang, memory_utilization: 0.5}"}),
             WithinRel(0.5 * 79.19 * gibibyte - 2 * 8.03e9, 2e-3));
}

TEST_CASE("serving memory: large mixtures of experts leave what vLLM logged") {
  CHECK_THAT(served_on("h100-sxm", "model: qwen3-235b-a22b, precision: {weights: fp8}, parallel: {tensor: 4}",
                       vllm_of_2025)["jobs.s.memory_bytes.kv_cache"],
             WithinAbs(8.11 * gibibyte, 1.5 * gibibyte));

  // It loaded 64.4 to 66.0 GiB, and then failed to start.
  const Simulated oss = served_on(
      "h100-sxm", "model: {base: gpt-oss-120b, quantization: null}, precision: {weights: int4}", vllm_of_2025);
  CHECK_THAT(weights_in_gib(oss), WithinAbs(65.2, 0.85));
  CHECK_FALSE(oss.get<bool>("jobs.s.fits"));
}

TEST_CASE("serving memory: a service whose cache cannot hold its longest request does not start") {
  const std::string keys = "model: qwen3-32b, max_context: ";
  CHECK(served_on("h100-sxm", keys + "16000").get<bool>("jobs.s.fits"));
  const Simulated longest = served_on("h100-sxm", keys + "40960");
  CHECK_FALSE(longest.get<bool>("jobs.s.fits"));
  CHECK_THAT(longest.warnings.at(0), says("a lower max_context"));
  CHECK_FALSE(
      served_on("h100-sxm", "model: llama-3.1-70b, precision: {weights: fp8}, software: {memory_utilization: 0.9}")
          .get<bool>("jobs.s.fits"));
}

TEST_CASE("serving memory: gpt-oss-120b runs on one H100, from its checkpoint or in plain fp4") {
  for (const char* keys :
       {"model: gpt-oss-120b", "model: {base: gpt-oss-120b, quantization: null}, precision: {weights: fp4}"}) {
    const Simulated run = served_on("h100-sxm", keys);
    CHECK(run.get<bool>("jobs.s.fits"));
    CHECK(run["jobs.s.completed"] == 2);
    CHECK_THAT(weights_in_gib(run), WithinAbs(65.2, 0.85));
  }
}

TEST_CASE("serving memory: a config's quantization is the default, and the job's precision wins") {
  const ScratchFolder folder;
  const std::string model = "model: " + folder.write("config.json", R"({"model_type": "qwen3", "hidden_size": 5120,
      "intermediate_size": 25600, "num_hidden_layers": 64, "num_attention_heads": 64, "num_key_value_heads": 8,
      "head_dim": 128, "vocab_size": 151936, "quantization_config": {"quant_method": "fp8"}})");
  const double layers = 64 * 5120 * (10240.0 + 8192 + 3 * 25600);
  const double ends = 2 * 151936.0 * 5120;
  const Simulated own = served_on("h100-sxm", model + ", software: tensorrt-llm");
  CHECK(own.text("jobs.s.precision.weights") == "fp8");
  CHECK(own.text("jobs.s.precision.kv_cache") == "bf16");
  CHECK_THAT(own["jobs.s.memory_bytes.weights"], WithinRel(layers + 2 * ends, 1e-4));
  CHECK_THAT(served_on("h100-sxm", model + ", precision: {weights: bf16}")["jobs.s.memory_bytes.weights"],
             WithinRel(2 * (layers + ends), 1e-4));
  CHECK(served_on("h100-sxm", "model: {base: llama-3.1-8b, quantization: {weights: fp8, kv_cache: fp8}}")
            .text("jobs.s.precision.kv_cache") == "fp8");
}

TEST_CASE("serving memory: Meta's partly quantized 405B takes the 57.75 GiB that vLLM logged") {
  const Simulated run =
      served_on("h100-sxm",
                "model: {base: llama-3.1-405b, quantization: {weights: fp8, unquantized: [attention], "
                "unquantized_layers: [0, 125]}}, parallel: {tensor: 8}");
  CHECK_THAT(weights_in_gib(run), WithinRel(57.75, 0.02));
}

TEST_CASE(
    "serving memory: narrow weights on a GPU that lacks their arithmetic are read narrow and computed in 16 bits") {
  const auto run = [](const std::string& weights, const std::string& limit) {
    return Simulated(
        clockwork_service,
        of_service({"precision.weights=" + weights, "software.iteration_overhead=0 s"}) +
            Sets{"cluster.nodes.all.server.gpu.base=a100-sxm-80gb", "cluster.nodes.all.server.gpu." + limit});
  };
  const std::string arithmetic = "flops.bf16=312 TFLOP/s";
  CHECK_THAT(run("fp8", arithmetic)["jobs.s.ttft_s.mean"],
             WithinRel(run("bf16", arithmetic)["jobs.s.ttft_s.mean"], 1e-4));
  const double bytes = 32 * 4096 * (6144.0 + 4096 + 3 * 14336) + 2 * 128256.0 * 4096;
  CHECK_THAT(run("fp8", "memory_bandwidth=1 TB/s")["jobs.s.tpot_s.mean"], WithinRel(bytes / 1e12, 5e-3));
}

TEST_CASE("serving memory: uneven stages hold their own layers") {
  const auto fullest = [](const std::string& layers) {
    return served_on(
        "rtx-4090", "model: qwen3-30b-a3b, precision: {weights: fp8}, parallel: {pipeline: 2, stage_layers: " + layers +
                        "}")["jobs.s.memory_bytes.weights"];
  };
  const double layer = 2048 * (5120.0 + 4096 + 128 * 3 * 768 + 2 * 128);
  CHECK_THAT(fullest("[20, 28]") - fullest("[24, 24]"), WithinRel(4 * layer, 1e-4));
  CHECK_THROWS_WITH(fullest("[20, 20]"), says("add up to the model's 48 layers"));
}

TEST_CASE("serving memory: a long request among short ones takes no more of a window than its size") {
  // 4 layers keep every token and 28 the last 1,000, at 4 KiB each: 1,672 MiB for 100,000 tokens.
  const auto rejected = [](const std::string& cache) {
    return Simulated(
        clockwork_service,
        of_service({"model={sliding_window: 1000, full_attention_every: 8}", "kv_cache_memory=" + cache,
                    "requests.input_tokens={choice: {100: 30, 99900: 1}}", "requests.count=100"}))["jobs.s.rejected"];
  };
  CHECK(rejected("1673 MiB") == 0);
  CHECK(rejected("1671 MiB") > 0);
  CHECK_THAT(refusal(clockwork_service, of_service({"kv_cache_memory=1 GB", "max_context=100000"})), says("13.1 GB"));
}

TEST_CASE("serving memory: exceptions hold on 16-bit weights, and a draft does not take its target's format") {
  const auto weights = [](const Sets& job) {
    return Simulated(clockwork_service, of_service(job))["jobs.s.memory_bytes.weights"];
  };
  const double plain = weights({});
  CHECK_THAT(plain - weights({"model.quantization.exceptions=[{parts: [mlp], weights: fp8}]"}),
             WithinRel(32 * 3 * 4096 * 14336.0, 1e-9));
  const Sets target{"model.quantization.weights=fp8"};
  CHECK_THAT(weights(target + Sets{"speculative={tokens: 2, acceptance: 0.5, draft_model: llama-3.1-8b}"}),
             WithinRel(weights(target) + plain, 1e-9));
}

TEST_CASE("serving memory: advice names the pool that does not fit") {
  CHECK_THAT(refusal(clockwork_service, of_service({"model=llama-3.1-70b", "parallel.tensor=4", "prefill.replicas=1"})),
             says("that prefills") && says("prefill.parallel.tensor: 2"));
}

TEST_CASE("serving memory: a recurrent layer keeps a state for each sequence in place of a cache") {
  // A state is 32 x 128 x 128 numbers of 16 bits: 1 MiB. A layer of attention caches 4 KiB a token.
  const auto hybrid = [](const Sets& layers, const std::string& cache) {
    return Simulated(
        clockwork_service,
        of_service(layers + Sets{"model.layer_types={linear: {recurrence: {rule: gated-delta, heads: 32, key_dim: 128, "
                                 "value_dim: 128, convolution: 0}}}",
                                 "kv_cache_memory=" + cache, "requests.count=12", "software.kv_admission=reserve"}));
  };
  // A request takes 24 MiB and 200 x 32 KiB, so 4 run at once.
  const Simulated mixed =
      hybrid({"model.layer_types.full={}", "model.layer_pattern=[linear, linear, linear, full]"}, "128 MiB");
  CHECK(mixed["jobs.s.kv_cache_tokens"] == 4096);
  CHECK_THAT(mixed["jobs.s.latency_s.max"], WithinRel(3.0, 1e-4));
  const Simulated recurrent = hybrid({"model.layer_pattern=[linear]"}, "100 MiB");
  CHECK(recurrent["jobs.s.max_batch"] == 3);
  CHECK_THAT(recurrent["jobs.s.latency_s.max"], WithinRel(4.0, 1e-4));
}

}  // namespace
}  // namespace clustersim
