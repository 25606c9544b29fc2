#include <cmath>

#include "tests/workloads/kinds/serving/clockwork.h"

namespace clustersim {
namespace {

// Each of `gpus` prefills one prompt of 1,024 tokens, through 4 layers of 16 experts of which a token visits 4.
Simulated prefill_over(int gpus, const Sets& job = {}, const Sets& others = {}) {
  const Sets own{"model={base: null, layers: 4, hidden: 4096, heads: 32, vocab: 1000}",
                 "model={experts: 16, top_k: 4, expert_ffn: 4096}",
                 "software.iteration_overhead=0 s",
                 fmt::format("parallel.data={}", gpus),
                 fmt::format("requests.count={}", gpus),
                 "requests.input_tokens=1024",
                 "requests.output_tokens=1"};
  return Simulated(clockwork_service,
                   of_service(own + job) + Sets{fmt::format("cluster.nodes.all.count={}", (gpus + 7) / 8)} + others);
}

double prefill_time(int gpus, const Sets& job = {}, const Sets& others = {}) {
  return prefill_over(gpus, job, others)["jobs.s.ttft_s.max"];
}

constexpr double prompt_bytes = 1024.0 * 4096 * 2;

TEST_CASE("expert parallelism: each dispatch sends its own number of copies") {
  const double copy_and_back = 4 * 2 * (7.0 / 8) * prompt_bytes / 450e9;
  CHECK_THAT(prefill_time(8, {"parallel.dispatch=all-to-all"}), WithinRel(4 * copy_and_back, 1e-3));
  CHECK_THAT(prefill_time(8), WithinRel(8 * copy_and_back, 1e-3));
  // A GPU has 2 of the 16 experts, so 4 draws miss it with the chance (12 x 11) / (16 x 15).
  const double gpus_reached = 8 * (1 - 12.0 * 11 / (16 * 15));
  CHECK_THAT(prefill_time(8, {"parallel.dispatch=deepep"}), WithinRel(gpus_reached * copy_and_back, 1e-3));
  // FP8 goes out with a 4-byte scale for 128 values, and comes back in 16 bits.
  CHECK_THAT(prefill_time(8, {"parallel.dispatch=deepep", "precision.weights=fp8"},
                          {"cluster.nodes.all.server.gpu.flops.fp8=1e12 TFLOP/s"}),
             WithinRel(gpus_reached * copy_and_back * (2 + 1 + 4.0 / 128) / 4, 1e-3));
}

TEST_CASE("expert parallelism: across servers a token crosses the network once, and the result says what it assumed") {
  // 4 draws all miss a server's 8 experts with the chance (8 x 7 x 6 x 5) / (16 x 15 x 14 x 13).
  const double crossings = 1 - 8.0 * 7 * 6 * 5 / (16 * 15 * 14 * 13);
  const Simulated wide = prefill_over(16);
  CHECK_THAT(wide["jobs.s.ttft_s.max"], WithinRel(4 * 2 * crossings * prompt_bytes / 50e9, 1e-3));
  CHECK_THAT(wide.text("jobs.s.assumptions"), says("DeepEP, two batches overlapped, experts placed by their load"));
  CHECK(prefill_over(8).is_null("jobs.s.assumptions"));
}

TEST_CASE("expert parallelism: two half batches hide the shorter of kernels and dispatch") {
  const Sets real_gpu{"cluster.nodes.all.server.gpu.flops.bf16=1000 TFLOP/s"};
  const Sets two_each{"requests.count=32"};
  const double traffic = prefill_time(16, two_each);
  const double serial = prefill_time(16, two_each + Sets{"parallel.overlap_batches=false"}, real_gpu);
  const double kernels = serial - traffic;
  CHECK_THAT(prefill_time(16, two_each, real_gpu), WithinRel(std::max(kernels, traffic), 1e-3));
  CHECK_THAT(prefill_time(16, two_each + Sets{"software.overlap_efficiency=0.5"}, real_gpu),
             WithinRel(serial - std::min(kernels, traffic) / 2, 1e-3));
}

TEST_CASE("expert parallelism: redundant and sliced experts take their share of memory") {
  const double expert = 4 * 3 * 4096.0 * 4096 * 2;  // in all layers
  const double routers = 4 * 8 * 4096.0 * 2;        // of 8 more
  const double plain = prefill_over(8)["jobs.s.memory_bytes.weights"];
  CHECK_THAT(prefill_over(8, {"parallel.redundant_experts=8"})["jobs.s.memory_bytes.weights"] - plain,
             WithinAbs(expert, routers));
  CHECK_THAT(prefill_over(8, {"parallel.expert=1"})["jobs.s.memory_bytes.weights"], WithinRel(plain, 1e-9));
  CHECK_THAT(prefill_time(8, {"parallel.expert=1"}), WithinRel(prefill_time(8), 1e-6));
}

TEST_CASE("expert parallelism: balancing, and then redundant experts, shorten the wait for the busiest GPU") {
  const Sets real_gpu{"cluster.nodes.all.server.gpu.flops.bf16=100 TFLOP/s"};
  const Sets skewed{"software.expert_skew=1", "software.expert_imbalance=1"};
  const double even = prefill_time(8, {}, real_gpu);
  const double unbalanced = prefill_time(8, skewed, real_gpu);
  const double balanced = prefill_time(8, skewed + Sets{"parallel.balance_experts=true"}, real_gpu);
  const double redundant = prefill_time(8, skewed + Sets{"parallel.redundant_experts=8"}, real_gpu);
  CHECK(unbalanced > balanced);
  CHECK(balanced > redundant);
  CHECK(redundant >= even);
}

TEST_CASE("expert parallelism: options that cannot work are refused") {
  const auto [set, message] = GENERATE(table<std::string, std::string>({
      {"parallel={data: 3}", "'redundant_experts: 2'"},
      {"parallel={data: 8, redundant_experts: 3}", "'redundant_experts: 0'"},
      {"parallel={data: 1, tensor: 8, dispatch: deepep}", "'data' above 1"},
      {"parallel={expert: 2, dispatch: deepep}", "sliced"},
      {"parallel={redundant_experts: 8, balance_experts: false}", "'balance_experts'"},
  }));
  CHECK_THROWS_WITH(prefill_over(8, {set}), says(message));
  CHECK_THROWS_WITH(prefill_over(8, {"parallel.dispatch=deepep"}, {"cluster.nodes.all.server.interconnect=pcie"}),
                    says("DeepEP needs NVLink"));
}

TEST_CASE("multi-token prediction: each proposal reads one more layer and the output layer") {
  const auto run = [](const Sets& job) {
    return Simulated(clockwork_service,
                     of_service(job + Sets{"software.iteration_overhead=0 s", "requests.input_tokens=1",
                                           "requests.output_tokens=4", "speculative={tokens: 2, acceptance: 1}"}) +
                         Sets{"cluster.nodes.all.server.gpu.memory_bandwidth=1 TB/s"});
  };
  const double layer = 2 * 4096 * (6144.0 + 4096 + 3 * 14336);
  const double output = 2 * 128256.0 * 4096;
  const Simulated lookup = run({});
  const Simulated predicted = run({"model.prediction_layers=1"});
  CHECK_THAT(3 * (predicted["jobs.s.tpot_s.mean"] - lookup["jobs.s.tpot_s.mean"]),
             WithinRel(2 * (layer + output) / 1e12, 2e-3));
  CHECK_THAT(predicted["jobs.s.memory_bytes.weights"] - lookup["jobs.s.memory_bytes.weights"], WithinRel(layer, 1e-4));
}

}  // namespace
}  // namespace clustersim
