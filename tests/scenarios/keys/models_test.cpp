#include <fmt/core.h>

#include "tests/support/catch.h"
#include "tests/support/model_sizes.h"
#include "tests/support/written_models.h"

namespace clustersim {
namespace {

TEST_CASE("The catalog's models have their published parameter counts") {
  const std::vector<Named<double>> published{{"llama-2-7b", 6'738'415'616},
                                             {"llama-2-70b", 68.98e9},
                                             {"llama-3.1-8b", 8'030'261'248},
                                             {"llama-3.1-70b", 70'553'706'496},
                                             {"llama-3.1-405b", 405'853'388'800},
                                             {"llama-3.2-1b", 1'235'814'400},
                                             {"llama-3.2-3b", 3.21e9},
                                             {"gpt-3-175b", 174.6e9},
                                             {"mistral-7b", 7.24e9},
                                             {"mixtral-8x7b", 46'702'792'704},
                                             {"qwen3-32b", 32.8e9},
                                             {"qwen3-30b-a3b", 30'532'122'624},
                                             {"qwen3-235b-a22b", 235e9},
                                             {"deepseek-v3", 671'026'419'200},
                                             {"kimi-k2", 1'026'408'232'448},
                                             {"gpt-oss-120b", 116.83e9},
                                             {"gpt-oss-20b", 20.91e9},
                                             {"bert-large", 335.1e6},
                                             {"resnet-50", 25.56e6},
                                             {"vit-b-16", 86.57e6},
                                             {"vit-l-16", 304.33e6},
                                             {"stable-diffusion-1.5", 859.5e6 + 49.5e6 + 123.1e6}};
  for (const auto& [name, count] : published) {
    CAPTURE(name);
    CHECK_THAT(parameters(model_written(name)), WithinRel(count, 0.005));
  }
}

TEST_CASE("The catalog's lists of layers have their published FLOPs") {
  const auto step_flops = [](const std::string& name) {
    Flops total;
    for (const Layer& layer : passes(std::get<LayerList>(model_written(name).shape), {}, Precision::bf16).step) {
      total += layer.repeat * layer.flops;
    }
    return total.value;
  };
  CHECK_THAT(step_flops("resnet-50"), WithinRel(2 * 4.11e9, 0.01));
  CHECK_THAT(step_flops("vit-b-16"), WithinRel(2 * 17.58e9, 0.01));
  CHECK_THAT(step_flops("vit-l-16"), WithinRel(2 * 61.6e9, 0.01));
  CHECK_THAT(step_flops("stable-diffusion-1.5"), WithinRel(2 * 428.5e9, 0.07));
  CHECK_THAT(step_flops("sdxl"), WithinRel(6.6e12, 0.03));
  CHECK_THAT(step_flops("stencil-fp64"), WithinRel(8.0 * 512 * 512 * 512, 0.001));
  CHECK_THAT(step_flops("dlrm"), WithinRel(2 * 2.37e6, 0.05));

  // Self-attention, and the six square and two wide matrices of a layer.
  const auto wan = [](double layers, double width, double ffn, double tokens) {
    return layers * tokens * width * (4 * tokens + 12 * width + 4 * ffn);
  };
  CHECK_THAT(step_flops("wan-2.1-1.3b"), WithinRel(wan(30, 1536, 8960, 21 * 30 * 52), 0.02));
  CHECK_THAT(step_flops("wan-2.1-14b"), WithinRel(wan(40, 5120, 13824, 21 * 45 * 80), 0.02));
}

TEST_CASE("DeepSeek-V3 has its published active parameters and KV cache") {
  const auto model = std::get<Transformer>(model_written("deepseek-v3").shape);
  CHECK_THAT(active_parameters(model), WithinRel(37e9, 0.02));
  CHECK(kv_bytes_per_token(model, Precision::bf16) == Bytes{70'272});
}

TEST_CASE("A model's shape is completed or refused") {
  const auto model = std::get<Transformer>(model_written("{layers: 32, hidden: 4096, heads: 32, vocab: 32000}").shape);
  CHECK((model.ffn == 11008 && model.kv_heads == 32 && model.head_dim == 128));

  CHECK_THROWS_WITH(model_written("{base: llama-3.1-8b, heads: 24}"), says("give head_dim"));
  CHECK_THROWS_WITH(model_written("{base: llama-3.1-8b, kv_heads: 5}"), says("must divide the 32 heads"));
  CHECK_THROWS_WITH(model_written("{base: llama-3.1-8b, experts: 8}"), says("needs top_k"));
  CHECK_THROWS_WITH(model_written("{base: mixtral-8x7b, top_k: 9}"), says("at most 8"));
  CHECK_THROWS_WITH(model_written("{base: mixtral-8x7b, dense_layers: 32}"), says("left with experts"));
  CHECK_THROWS_WITH(model_written("{kind: layers, layers: []}"), says("does no work"));
  CHECK_THROWS_WITH(model_written("{kind: layers, layers: [{flops: 1 GFLOP, exchange: halo}]}"),
                    says("exchange_bytes"));
  CHECK_THROWS_WITH(model_written("{base: sdxl, resolution: 720p}"), says("1280x720"));
}

TEST_CASE("A resolved model reads back the same") {
  for (const char* name : {"gpt-3-175b", "gpt-oss-20b", "deepseek-v3", "dlrm", "wan-2.1-14b"}) {
    Model model;
    const auto resolve = [&model](const std::string& text) {
      model = {};
      return read_keys(text, [&model](Keys& keys) { declare_model(keys, model); });
    };
    const std::string resolved = resolve(fmt::format("model: {}", name));
    CHECK(resolve(resolved) == resolved);
    CHECK(model.name == name);
  }
}

Transformer small_shape(const std::string& keys) {
  return shape_written("{layers: 8, hidden: 64, heads: 8, ffn: 128, vocab: 9, " + keys + "}");
}

TEST_CASE("The keys for regular patterns are shorthand for layer types") {
  const std::string experts = "experts: 4, top_k: 2, ";
  const Transformer brief = small_shape(experts + "sliding_window: 16, full_attention_every: 2, experts_every: 4");
  const Transformer spelt = small_shape(
      experts +
      "layer_types: {a: {sliding_window: 16, mlp: dense}, b: {mlp: dense}, c: {}}, layer_pattern: [a, b, a, c]");
  for (int layer = 0; layer < 8; ++layer) CHECK(layer_type(brief, layer) == layer_type(spelt, layer));
}

TEST_CASE("A layer type that contradicts itself or the model is refused") {
  const std::vector<Named<std::string>> cases{
      {"layer_types: {full: {}}, layer_pattern: [ful]", "Did you mean 'full'"},
      {"layer_types: {a: {}, b: {}}, layer_pattern: [a]", "No layer is 'b'"},
      {"layer_types: {a: {mlp: experts}}", "has no experts"},
      {"layer_types: {a: {attention: false, mlp: none}}", "does nothing"},
      {"layer_types: {a: {attention: false, heads: 4}}", "'heads' has no effect"},
      {"layer_types: {a: {kv_heads: 3}}", "must divide the 8 heads"},
      {"layer_types: {a: {kv_heads: 2}}, mla: {kv_rank: 8}", "mla decides"},
      {"layer_types: {a: {sparse: {top_k: 4, heads: 2}}}", "both heads and head_dim"},
      {"layer_types: {a: {recurrence: {rule: mamba2, heads: 4, value_dim: 8}}}", "needs key_dim"},
      {"layer_types: {a: {sliding_window: 4}}, sliding_window: 8", "reaches no layer"},
      {"quantization: {weights: fp8, group_size: 32}", "fp4 or int4"}};
  for (const auto& [keys, message] : cases) CHECK_THROWS_WITH(small_shape(keys), says(message));
  CHECK(warnings(model_written("{base: llama-3.1-8b, quantization: {unquantized_layers: [32]}}")).size() == 1);
}

TEST_CASE("Meta's FP8 Llama 3.1 405B keeps attention and its first and last layers in 16 bits") {
  const Transformer model =
      shape_written("{base: llama-3.1-405b, quantization: {unquantized: [attention], unquantized_layers: [0, 125]}}");
  double quantized = 0;
  for (const auto& [shard, count] : layer_shards(model, 0, model.layers)) {
    for (const Projection& matrix : shard.projections) quantized += matrix.quantized ? count * matrix.n * matrix.k : 0;
  }
  CHECK(quantized == 124.0 * 3 * 16384 * 53248);
}

TEST_CASE("The catalog's gpt-oss has its experts in MXFP4") {
  const Transformer model = shape_written("gpt-oss-120b");
  for (const Projection& matrix : layer_shard(model, 0).projections) {
    CHECK(matrix.quantized == (matrix.part == LayerPart::experts));
  }
  CHECK(stored_width(model.quantization, *model.quantization.weights) == Bytes{4.25 / 8});
}

}  // namespace
}  // namespace clustersim
