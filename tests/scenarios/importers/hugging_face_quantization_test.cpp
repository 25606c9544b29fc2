#include <fmt/core.h>

#include "tests/support/written_models.h"
#include "workloads/performance/models/shard.h"

namespace clustersim {
namespace {

// A dense layer, then two with experts.
constexpr const char* three_layers =
    "model_type: glm4_moe, hidden_size: 64, num_hidden_layers: 3, num_attention_heads: 8, vocab_size: 9";

Transformer quantized_as(const std::string& settings) {
  return shape_of_config(fmt::format("{{{}, quantization_config: {}}}", three_layers, settings));
}

// For each layer, the bits of attention, its output, and the dense MLP or else the experts and the shared experts.
std::string bits_of(const Transformer& model) {
  std::string bits;
  for (int layer = 0; layer < model.layers; ++layer) {
    if (layer > 0) bits += "|";
    LayerPart last = LayerPart::router;
    for (const Projection& matrix : layer_shard(model, layer).projections) {
      if (std::exchange(last, matrix.part) == matrix.part || matrix.part == LayerPart::router) continue;
      const Precision format = matrix.quantized ? matrix.format.value_or(*model.quantization.weights) : Precision::bf16;
      bits += fmt::format(" {}", 8 * width(format).value);
    }
  }
  return bits;
}

TEST_CASE("Each quantization method gives its formats") {
  struct Case {
    const char* settings;
    Precision weights;
    bool weights_only;
    std::optional<Precision> kv_cache;
  };
  using enum Precision;
  const std::vector<Case> cases{
      {"{quant_method: fp8, weight_block_size: [128, 128]}", fp8, false},
      {"{quant_method: fp8, activation_scheme: static, kv_cache_scheme: static}", fp8, false, fp8},
      {"{quant_method: fbgemm_fp8}", fp8, false},
      {"{quant_method: awq, bits: 4, group_size: 128}", int4, true},
      {"{quant_method: gptq, bits: 8, group_size: -1}", int8, true},
      {"{quant_method: bitsandbytes, load_in_4bit: true}", int4, true},
      {"{quant_method: mxfp4}", fp4, true},
      {"{quant_algo: NVFP4, kv_cache_scheme: {num_bits: 8, type: float}}", fp4, false, fp8},
      {"{quant_method: compressed-tensors, config_groups: {g: {targets: [Linear], weights: {num_bits: 8, type: int}, "
       "input_activations: {num_bits: 8, type: int}}}}",
       int8, false},
      {"{quant_method: compressed-tensors, config_groups: {g: {targets: [Linear], weights: {num_bits: 4, type: float}, "
       "input_activations: null}}, kv_cache_scheme: {num_bits: 8, type: float}}",
       fp4, true, fp8},
      {"{quant_method: quark, global_quant_config: {weight: {dtype: fp4}, input_tensors: {dtype: fp4}}, "
       "kv_cache_quant_config: {'*k_proj': {output_tensors: {dtype: fp8_e4m3}}}}",
       fp4, false, fp8}};
  for (const Case& expected : cases) {
    CAPTURE(expected.settings);
    const Quantization read = quantized_as(expected.settings).quantization;
    CHECK((read.weights == expected.weights && read.weights_only == expected.weights_only &&
           read.kv_cache == expected.kv_cache));
  }
}

TEST_CASE("The modules that a checkpoint leaves out or stores otherwise keep their own format") {
  const std::vector<Named<std::string>> cases{
      {"{quant_method: fp8, modules_to_not_convert: [gate, lm_head, visual.layers.0]}", " 8 8 8| 8 8 8 8| 8 8 8 8"},
      {"{quant_method: fbgemm_fp8, modules_to_not_convert: [self_attn, model.layers.0, model.layers.2.mlp]}",
       " 16 16 16| 16 16 8 8| 16 16 16 16"},
      {"{quant_method: mxfp4}", " 16 16 16| 16 16 4 16| 16 16 4 16"},
      {"{quant_algo: NVFP4, ignore: ['*.q_proj', 'model.layers.0*', 'model.layers.1.mlp.shared_experts*']}",
       " 16 16 16| 16 4 4 16| 16 4 4 4"},
      {"{quant_method: compressed-tensors, ignore: ['re:.*shared_experts', 're:o_proj'], config_groups: {"
       "a: {targets: ['re:.*self_attn'], weights: {num_bits: 8, type: float}}, "
       "b: {targets: [Linear], weights: {num_bits: 4, type: int}}}}",
       " 8 8 4| 8 8 4 16| 8 8 4 16"},
      {"{quant_algo: MIXED_PRECISION, quantized_layers: {model.layers.1.mlp.experts: {quant_algo: NVFP4}, "
       "model.layers.2.self_attn.q_proj: {quant_algo: FP8}}}",
       " 16 16 16| 16 16 4 16| 8 16 16 16"},
      {"{quant_method: gptq, bits: 4, dynamic: {'-:.*attn': {}, '+:.*layers.0': {bits: 8}}}",
       " 16 16 8| 16 16 4 4| 16 16 4 4"}};
  for (const auto& [settings, bits] : cases) {
    CAPTURE(settings);
    CHECK(bits_of(quantized_as(settings)) == bits);
  }
}

TEST_CASE("hf_quant_config.json is read beside a config, and the resolved model needs neither") {
  Model model;
  const auto resolve = [&model](const std::string& text) {
    model = {};
    return read_keys(text, [&model](Keys& keys) { declare_model(keys, model); });
  };
  std::string resolved;
  {
    const ScratchFolder folder;
    folder.write("hf_quant_config.json",
                 "{quantization: {quant_algo: NVFP4, kv_cache_quant_algo: FP8, exclude_modules: ['*.q_proj']}}");
    resolved = resolve("model: " + folder.write("config.json", fmt::format("{{{}}}", three_layers)));
  }
  CHECK(resolve(resolved) == resolved);
  CHECK(std::get<Transformer>(model.shape).quantization.kv_cache == Precision::fp8);
  CHECK(bits_of(std::get<Transformer>(model.shape)) == " 16 4 4| 16 4 4 4| 16 4 4 4");
}

TEST_CASE("An unknown quantization is refused, with advice that works") {
  const std::vector<Named<std::string>> cases{
      {"{quant_method: aqlm}", "'aqlm'"},
      {"{bits: 4}", "its quant_method"},
      {"{quant_method: gptq, bits: 3}", "3 bits"},
      {"{quant_algo: NVFP6}", "'NVFP6'"},
      {"{quant_method: compressed-tensors, config_groups: {g: {targets: [Novel], weights: {num_bits: 4}}}}",
       "no module"}};
  for (const auto& [settings, message] : cases) {
    CHECK_THROWS_WITH(quantized_as(settings), says(message) && says("quantization: {weights: int4"));
  }
  CHECK_THROWS_WITH(quantized_as("{quant_method: fp8, ignored_layers: ['re:(']}"), says("regular expression"));

  const ScratchFolder folder;
  const std::string copy = folder.write("copy.json", fmt::format("{{{}}}", three_layers));
  CHECK(bits_of(shape_written("{base: " + copy + ", quantization: {weights: int4, weights_only: true}}")) ==
        " 4 4 4| 4 4 4 4| 4 4 4 4");
}

}  // namespace
}  // namespace clustersim
