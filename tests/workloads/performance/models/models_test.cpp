#include <cmath>

#include "sim/error.h"
#include "tests/support/catch.h"
#include "tests/support/model_sizes.h"
#include "workloads/performance/models/model.h"
#include "workloads/performance/models/shard.h"

namespace clustersim {
namespace {

// 1 PFLOP/s in 16 bits and 1 TB/s, so that times can be read off.
Gpu round_gpu() {
  Gpu gpu;
  gpu.memory_bandwidth = Bandwidth{1e12};
  gpu.flops.fp64 = FlopRate{1e12};
  gpu.flops.bf16 = FlopRate{1e15};
  gpu.flops.fp8 = FlopRate{2e15};
  gpu.sms = 100;
  return gpu;
}

Transformer llama_8b_shape() {
  return complete({.layers = 32, .hidden = 4096, .heads = 32, .vocab = 128256, .ffn = 14336, .kv_heads = 8});
}

Transformer mixtral_shape() {
  Transformer model = llama_8b_shape();
  model.vocab = 32000;
  model.experts = 8;
  model.top_k = 2;
  return complete(model);
}

auto near(double expected) { return WithinRel(expected, 1e-9); }

constexpr AttentionShape grouped_heads{.heads = 32, .kv_heads = 8, .qk_dim = 128, .v_dim = 128};

TEST_CASE("With textbook constants a GEMM runs at the datasheet's roofline") {
  const Gpu gpu = round_gpu();
  CHECK_THAT(gemm_time(gpu, {1e4, 1e4, 1e4}).value, near(2e-3));
  CHECK_THAT(gemm_time(gpu, {1e4, 1e4, 1e4, 3, Precision::fp16}).value, near(6e-3));
  CHECK_THAT(gemm_time(gpu, {1e4, 1e4, 1e4, 1, Precision::fp8}).value, near(1e-3));
  CHECK_THAT(gemm_time(gpu, {1e4, 1e4, 1e4, 1, Precision::int4}).value, near(2e-3));
  CHECK_THAT(gemm_time(gpu, {1, 1e4, 1e4}).value, near((2e8 + 4e4) / 1e12));
  CHECK_THAT(gemm_time(gpu, {1, 1e4, 1e4, 1, Precision::int4}).value, near((0.5e8 + 4e4) / 1e12));
  CHECK(gemm_time(gpu, {0, 1e4, 1e4}) == Seconds{});
  CHECK_THROWS_WITH(gemm_time(gpu, {1, 1, 1, 1, Precision::fp4}), says("cannot compute in fp4") && says("fp8"));
}

TEST_CASE("Each correction slows a GEMM by what it stands for") {
  Gpu gpu = round_gpu();
  Architecture& architecture = gpu.architecture;
  const Gemm square{12800, 12800, 12800};
  const double ideal = 2 * std::pow(12800, 3) / 1e15;

  SECTION("a quarter of the power halves the rate, and no power beats the datasheet") {
    architecture.gemm_efficiency = 0.8;
    architecture.reference_power = Power{800};
    CHECK_THAT(gemm_time(gpu, square).value, near(ideal / 0.8));
    gpu.power_limit = Power{200};
    CHECK_THAT(gemm_time(gpu, square).value, near(ideal / 0.4));
    gpu.power_limit = Power{8000};
    CHECK_THAT(gemm_time(gpu, square).value, near(ideal));
  }
  SECTION("one row more takes a whole tile") {
    architecture.tile = 128;
    CHECK_THAT(gemm_time(gpu, square).value, near(ideal));
    CHECK_THAT(gemm_time(gpu, {12801, 12800, 12800}).value, near(ideal * 1.01));
  }
  SECTION("half a wave is lost of a hundred") {
    architecture.wave_loss = 0.5;
    CHECK_THAT(gemm_time(gpu, square).value, near(ideal * 1.005));
  }
  SECTION("the floor adds, and the ridge is rounded") {
    architecture.kernel_floor = Seconds{1e-3};
    CHECK_THAT(gemm_time(gpu, square).value, near(ideal + 1e-3));
    architecture.ridge = 0.25;
    CHECK_THAT(roofline(architecture, Seconds{2}, Seconds{2}).value, near(2.5));
  }
}

TEST_CASE("Attended pairs match a count of the mask") {
  for (const int window : {0, 1, 5, 40}) {
    for (const int queries : {1, 7, 20}) {
      int pairs = 0;
      for (int query = 20 - queries; query < 20; ++query) {
        for (int key = 0; key <= query; ++key) pairs += window == 0 || query - key < window ? 1 : 0;
      }
      CHECK(attended_pairs({.window = static_cast<double>(window)}, queries, 20) == pairs);
    }
  }
  CHECK(attended_pairs({.causal = false}, 7, 20) == 140);
}

TEST_CASE("Prefill attention is bound by arithmetic, and decode by the KV cache") {
  const Gpu gpu = round_gpu();
  Attention prefill{grouped_heads, 2, 16384, 16384};
  const double forward = 2 * 32 * 4 * 128 * (16384.0 * 16385 / 2) / 1e15;
  CHECK_THAT(attention_time(gpu, prefill).value, near(forward));
  CHECK_THAT(attention_backward_time(gpu, prefill).value, near(2.5 * forward));

  // The scores cross memory six times.
  prefill.flash = false;
  CHECK_THAT(attention_time(gpu, prefill).value, WithinRel(6 * 2 * 32 * 16384.0 * 16384 * 2 / 1e12, 0.01));

  DecodeAttention decode{grouped_heads, 10, 1e5};
  CHECK_THAT(attention_time(gpu, decode).value, near(1e5 * 4096 / 1e12));
  decode.cache = Precision::int4;
  decode.shape.window = 1000;
  CHECK_THAT(attention_time(gpu, decode).value, near(1e4 * 1024 / 1e12));
}

TEST_CASE("Counts match the published ones") {
  CHECK(parameters(llama_8b_shape()) == 8'030'261'248);
  CHECK(kv_bytes_per_token(llama_8b_shape(), Precision::bf16) == Bytes{131'072});
  CHECK(parameters(mixtral_shape()) == 46'702'792'704);
  CHECK_THAT(active_parameters(mixtral_shape()), WithinRel(12.9e9, 0.005));
}

TEST_CASE("Model FLOPs match Megatron-LM's formula") {
  const Transformer gpt =
      complete({.layers = 96, .hidden = 12288, .heads = 96, .vocab = 51200, .gated_mlp = false, .causal = false});
  const double h = 12288;
  CHECK_THAT(forward_flops_per_token(gpt, 2048).value, near(96 * (24 * h * h + 4 * 2048 * h) + 2 * h * 51200));
}

TEST_CASE("Shards add up to the model, but for what is replicated") {
  const Transformer model = mixtral_shape();
  const LayerShard whole = layer_shard(model, 0);
  const LayerShard eighth = layer_shard(model, 0, {.tensor = 8, .expert = 4, .expert_tensor = 2});
  const double norms_and_router = (2 + 8) * 4096;
  CHECK(8 * eighth.expert_parameters == whole.expert_parameters);
  CHECK(8 * (eighth.parameters - norms_and_router) == whole.parameters - norms_and_router);
  CHECK(layer_shard(model, 0, {.tensor = 32}).attention.kv_heads == 1);
  CHECK(output_projection({.hidden = 8, .vocab = 50257}, {.tensor = 8}).n == 6283);

  CHECK_THROWS_WITH(check_sharding(model, {.tensor = 3}), says("1, 2, 4, 8, 16, 32."));
  CHECK_THROWS_WITH(check_sharding(model, {.expert = 16}), says("1, 2, 4, 8."));
  CHECK_THROWS_WITH(check_sharding(llama_8b_shape(), {.expert = 2}), says("dense"));
}

TEST_CASE("Only the experts that get a token are read") {
  const Projection experts = layer_shard(mixtral_shape(), 0).projections.back();
  CHECK_THAT(gemm_of(experts, 2, Precision::bf16).groups, near(2));
  CHECK_THAT(gemm_of(experts, 4, Precision::bf16).groups, near(3.5));
  CHECK_THAT(gemm_of(experts, 8000, Precision::bf16).m, near(1000));
}

TEST_CASE("Like layers are counted together") {
  Transformer model = mixtral_shape();
  model.dense_layers = 3;
  model.sliding_window = 128;
  model.full_attention_every = 2;
  const std::vector<LikeLayers> kinds = layer_shards(model, 0, 10);
  REQUIRE(kinds.size() == 4);
  CHECK((kinds[0].count == 2 && kinds[0].shard.attention.window == 128 && kinds[0].shard.expert_parameters == 0));
  CHECK((kinds[2].count == 4 && kinds[2].shard.attention.window == 0 && kinds[2].shard.expert_parameters > 0));
}

TEST_CASE("A layer with no token mixer takes no time for it and caches nothing") {
  const Gpu gpu = round_gpu();
  for (const bool flash : {true, false}) {
    const Attention none{{}, 2, 100, 100, Precision::bf16, flash};
    CHECK(attention_time(gpu, none) + attention_backward_time(gpu, none) == Seconds{});
    CHECK(flops(none) == Flops{});
  }
  CHECK(attention_time(gpu, DecodeAttention{{}, 2, 200}) == Seconds{});
  CHECK(cache_bytes_per_token({}, Precision::bf16) + state_bytes(AttentionShape{}) == Bytes{});
}

TEST_CASE("A recurrence costs the same at any context") {
  const Gpu gpu = round_gpu();
  const AttentionShape shape{
      .recurrent = {.heads = 32, .key_heads = 16, .key_dim = 128, .value_dim = 128, .delta_rule = true, .chunk = 64}};
  const double state = 32 * 128 * 128;
  for (const double context : {1e3, 1e6}) {
    CHECK_THAT(attention_time(gpu, DecodeAttention{shape, 10, 10 * context}).value, near(10 * 2 * 2 * state / 1e12));
    const Attention chunk{shape, 1, 640, context};
    CHECK(flops(chunk) == Flops{640 * 6 * state});
    CHECK_THAT(attention_time(gpu, chunk).value, near(2 * (640 * 2 * 48 * 128 + 10 * 2 * state) / 1e12));
  }
}

TEST_CASE("Sparse and compressed attention read only their entries, and the indexer scores all") {
  const AttentionShape shape{.heads = 1,
                             .kv_heads = 1,
                             .qk_dim = 512,
                             .v_dim = 512,
                             .latent = 512,
                             .top_k = 100,
                             .indexer = {1, 128, Precision::fp8},
                             .compression = 4,
                             .recent = 16};
  double pairs = 0;
  for (int seen = 1; seen <= 1000; ++seen) pairs += std::min(seen / 4.0, 100.0) + std::min(seen, 16);
  CHECK_THAT(attended_pairs(shape, 1000, 1000), near(pairs));
  CHECK_THAT(flops(Attention{shape, 1, 1000, 1000}).value, near(2 * 1024 * pairs + 2 * 128 * 500'500 / 4.0));
  // A score is written and read in FP32.
  CHECK_THAT(attention_time(round_gpu(), DecodeAttention{shape, 1, 40'000}).value,
             near((116 * 1024 + 10'000 * (132 + 8)) / 1e12));
}

TEST_CASE("A list of layers scales with pixels and precision") {
  LayerList video;
  video.media = {Resolution{100, 100}, 5, 50};
  video.frame_stride = 4;
  video.layers = {{.repeat = 3, .flops = Flops{1e12}, .bytes = Bytes{1e6}, .parameters = 1e9},
                  {.op = LayerOp::attention, .flops = Flops{1e12}, .bytes = Bytes{1e6}, .growth = 2},
                  {.flops = Flops{1e12}, .once = true, .growth = 0}};
  CHECK(parameters(video) == 3e9);

  const Passes large = passes(video, {Resolution{200, 100}, 13, {}}, Precision::fp32);
  CHECK(large.steps == 50);
  CHECK(large.step[0].flops == Flops{4e12});
  CHECK(large.step[1].flops == Flops{16e12});
  CHECK(large.step[1].bytes == Bytes{8e6});
  CHECK(large.once[0].flops == Flops{1e12});

  const Layer native = passes(video, {}, Precision::bf16).step[0];
  CHECK_THAT(forward_time(round_gpu(), native, 1).value, near(3 * (2e9 + 1e6) / 1e12));
  CHECK_THAT(forward_time(round_gpu(), native, 10).value, near(30e-3));
  CHECK_THAT(backward_time(round_gpu(), native, 10).value, near(60e-3));

  video.media.frames.reset();
  CHECK_THROWS_WITH(passes(video, {.frames = 9}, Precision::bf16), says("does not scale with frames"));
}

}  // namespace
}  // namespace clustersim
