#include "tests/support/model_sizes.h"
#include "tests/support/written_models.h"

namespace clustersim {
namespace {

// `keys` begin with the model_type. What they leave out is the family's default.
Transformer twelve_layers_of(const std::string& keys) {
  return shape_of_config(
      "{hidden_size: 1536, num_hidden_layers: 12, num_attention_heads: 32, intermediate_size: 2048, vocab_size: 1000, "
      "model_type: " +
      keys + "}");
}

TEST_CASE("Hugging Face configs give their checkpoints' parameter counts") {
  const std::vector<Named<double>> configs{
      {"{model_type: gpt2, n_embd: 768, n_head: 12, n_layer: 12, n_positions: 1024, vocab_size: 50257, n_inner: null}",
       124'439'808},
      {"{model_type: bert, hidden_size: 768, intermediate_size: 3072, num_attention_heads: 12, num_hidden_layers: 12, "
       "max_position_embeddings: 512, vocab_size: 30522}",
       109'482'240},
      {"{model_type: falcon, hidden_size: 4544, num_attention_heads: 71, num_hidden_layers: 32, vocab_size: 65024}",
       6.92e9},
      {"{model_type: gemma2, hidden_size: 3584, intermediate_size: 14336, num_attention_heads: 16, "
       "num_key_value_heads: 8, num_hidden_layers: 42, vocab_size: 256000}",
       9'241'705'984},
      {"{model_type: qwen2_moe, hidden_size: 2048, intermediate_size: 5632, moe_intermediate_size: 1408, "
       "shared_expert_intermediate_size: 5632, num_experts: 60, num_experts_per_tok: 4, num_attention_heads: 16, "
       "num_hidden_layers: 24, vocab_size: 151936}",
       14.3e9},
      {"{model_type: gpt_oss, hidden_size: 2880, intermediate_size: 2880, num_local_experts: 128, experts_per_token: "
       "4, "
       "num_attention_heads: 64, num_key_value_heads: 8, num_hidden_layers: 36, vocab_size: 201088}",
       116'829'156'672},
      {"{model_type: deepseek_v2, hidden_size: 2048, intermediate_size: 10944, moe_intermediate_size: 1408, "
       "n_routed_experts: 64, n_shared_experts: 2, num_experts_per_tok: 6, first_k_dense_replace: 1, kv_lora_rank: "
       "512, "
       "q_lora_rank: null, qk_nope_head_dim: 128, qk_rope_head_dim: 64, v_head_dim: 128, num_attention_heads: 16, "
       "num_hidden_layers: 27, vocab_size: 102400}",
       15.7e9},
      {"{model_type: llama4, text_config: {model_type: llama4_text, hidden_size: 5120, intermediate_size: 8192, "
       "intermediate_size_mlp: 16384, interleave_moe_layer_step: 2, num_local_experts: 128, num_experts_per_tok: 1, "
       "num_attention_heads: 40, num_key_value_heads: 8, num_hidden_layers: 48, vocab_size: 202048}}",
       400e9},
      {"{model_type: gemma3, text_config: {model_type: gemma3_text, hidden_size: 2560, intermediate_size: 10240, "
       "num_hidden_layers: 34}, vision_config: {hidden_size: 1152, intermediate_size: 4304, num_hidden_layers: 27, "
       "image_size: 896, patch_size: 14}}",
       4.3e9},
      {"{model_type: qwen2_vl, hidden_size: 3584, intermediate_size: 18944, num_attention_heads: 28, "
       "num_key_value_heads: 4, num_hidden_layers: 28, vocab_size: 152064, vision_config: {depth: 32, embed_dim: 1280, "
       "hidden_size: 3584, spatial_merge_size: 2, temporal_patch_size: 2}}",
       8.29e9}};
  for (const auto& [config, count] : configs) {
    CAPTURE(config);
    const Model model = model_of_config(config);
    CHECK_THAT(parameters(model), WithinRel(count, 0.005));
    CHECK(warnings(model).empty() == (config.find("vision_config") == std::string::npos));
  }
}

// The counts are those of transformers 5.17, which built each model on PyTorch's meta device.
TEST_CASE("A config's missing keys take their family's defaults") {
  const std::vector<Named<double>> counts{{"deepseek_v3", 22'141'195'776},
                                          {"llama4_text", 2'117'334'528},
                                          {"glm4_moe_lite", 5'413'679'616},
                                          {"qwen3_next", 14'882'032'320},
                                          {"qwen3_5_text", 466'715'328},
                                          {"qwen3_5_moe_text", 7'629'556'416},
                                          {"kimi_linear", 13'665'050'688},
                                          {"minimax", 1'015'405'056},
                                          {"olmo_hybrid", 273'131'208},
                                          {"nemotron_h, hybrid_override_pattern: M-ME*EM-ME*E", 1'062'016'000},
                                          {"jamba", 1'135'810'432},
                                          {"falcon_h1", 255'651'840},
                                          {"granitemoehybrid", 1'147'772'928},
                                          {"mamba", 180'530'688},
                                          {"mamba2, num_heads: 48", 211'940'544},
                                          {"deepseek_v32", 22'295'732'736},
                                          {"glm_moe_dsa", 22'455'581'184},
                                          {"deepseek_v4", 29'771'243'661},
                                          {"gemma4_text", 1'330'707'200},
                                          {"mimo_v2_flash", 26'822'014'752},
                                          {"afmoe", 5'101'491'392}};
  for (const auto& [keys, count] : counts) {
    CAPTURE(keys);
    CHECK_THAT(parameters(twelve_layers_of(keys)), within(count, 0.002));
  }
  CHECK_THROWS_WITH(model_of_config("{model_type: qwen3}"), says("has no num_hidden_layers"));
  // That library has no class for this family, and so no defaults.
  CHECK_THROWS_WITH(twelve_layers_of("kimi_k2"), says("has no n_routed_experts"));
}

TEST_CASE("A config's cache and state match arithmetic") {
  const auto check = [](const std::string& keys, double each_token, double each_sequence) {
    CAPTURE(keys);
    const Transformer model = twelve_layers_of(keys);
    CHECK(kv_bytes_per_token(model, Precision::bf16).value == each_token);
    CHECK(state_bytes_per_sequence(model).value == each_sequence);
  };
  check("qwen3_next, mamba_ssm_dtype: float32", 3 * 2 * 2 * 256 * 2,
        9 * (32 * 128 * 128 * 4 + 3 * (2 * 16 + 32) * 128 * 2));
  check("nemotron_h, hybrid_override_pattern: M*EM-", 2 * 8 * 128 * 2,
        2 * (128 * 64 * 128 * 4 + 3 * (128 * 64 + 2 * 8 * 128) * 2));
  check("jamba", 2 * 8 * 48 * 2, 11 * 3072 * (16 + 3) * 2);
  check("lfm2, full_attn_idxs: [3]", 2 * 8 * 48 * 2, 11 * 1536 * 2 * 2);
  // An indexer's key is 128 bytes and a scale. With every fourth layer choosing, layers 0, 1, 5 and 9 have one.
  check("deepseek_v32", 12 * (576 * 2 + 132), 0);
  check("glm_moe_dsa, index_topk_freq: 4", 12 * 576 * 2 + 4 * 132, 0);
  check("deepseek_v4, compress_ratios: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 128]",
        10 * 1024 + (1024 + 132) / 4.0 + 1024 / 128.0, 2 * 128 * 1024 + (8 * 4 * (512 + 128) + 128 * 2 * 512) * 4);
  check("gemma4_text, num_kv_shared_layers: 6", 2 * 4 * (5 * 256 + 512) * 2, 0);
}

// A letter for each layer: an x where it has the feature, and else a dot.
std::string layers_with(bool (*has)(const Transformer&, int), const std::string& keys) {
  const Transformer model = twelve_layers_of(keys);
  std::string letters;
  for (int layer = 0; layer < model.layers; ++layer) letters += has(model, layer) ? 'x' : '.';
  return letters;
}

TEST_CASE("A config's windows and experts go to the layers that it names") {
  CHECK(layers_with(has_window, "mistral, sliding_window: 16") == "xxxxxxxxxxxx");
  CHECK(layers_with(has_window, "gemma2, sliding_window: null") == "............");
  CHECK(layers_with(has_window, "gemma3_text") == "xxxxx.xxxxx.");
  CHECK(layers_with(has_window, "mimo_v2_flash") == ".xxxx.xxxxx.");
  CHECK(layers_with(has_window, "qwen2, max_window_layers: 0") == "............");
  CHECK(layers_with(has_window, "qwen2, use_sliding_window: true") == "............");
  CHECK(layers_with(has_window, "qwen2, use_sliding_window: true, max_window_layers: 9") == ".........xxx");
  CHECK(layers_with(has_experts, "qwen3_moe, mlp_only_layers: [3, 7], decoder_sparse_step: 2") == ".x...x...x.x");
  CHECK(layers_with(has_experts,
                    "glm4_moe_lite, mlp_layer_types: [dense, dense, dense, sparse, sparse, sparse, sparse, "
                    "sparse, sparse, sparse, sparse, dense]") == "...xxxxxxxx.");

  const Transformer regular = twelve_layers_of("llama4_text, interleave_moe_layer_step: 2");
  CHECK((regular.layer_types.empty() && regular.full_attention_every == 4 && regular.experts_every == 2));

  CHECK_THROWS_WITH(twelve_layers_of("llama, layer_types: [full_attention]"), says("describes 1 layers"));
  CHECK_THROWS_WITH(twelve_layers_of("nemotron_h, hybrid_override_pattern: MX"), says("'X' layers"));
}

TEST_CASE("A config's context is its positions, stretched by their scaling") {
  const auto context = [](const std::string& family, const std::string& scaling) {
    return twelve_layers_of(family + ", max_position_embeddings: 1000, rope_scaling: " + scaling).context_length;
  };
  CHECK(context("llama", "null") == 1000);
  CHECK(context("llama", "{type: linear, factor: 4}") == 4000);
  CHECK(context("llama", "{rope_type: llama3, factor: 8}") == 1000);
  CHECK(context("qwen3", "{rope_type: yarn, factor: 4, original_max_position_embeddings: 600}") == 2400);
  CHECK(context("gemma3_text", "{rope_type: linear, factor: 8}") == 1000);
  CHECK(twelve_layers_of("qwen3_5_text, mtp_num_hidden_layers: 2").prediction_layers == 2);
}

TEST_CASE("An unknown architecture is refused by name") {
  CHECK_THROWS_WITH(model_of_config("{model_type: t5, is_encoder_decoder: true}"), says("encoder-decoder"));
  CHECK_THROWS_WITH(model_of_config("{model_type: novel, hidden_size: 8}"),
                    says("config.json:1:14") && says("'novel'") && says("layer_types"));
  CHECK_THROWS_WITH(model_of_config("{model_type: llava, text_config: {model_type: rwkv}}"), says("'rwkv'"));
  CHECK_THROWS_WITH(model_of_config("{_class_name: UNet2DConditionModel}"), says("'UNet2DConditionModel'"));
}

}  // namespace
}  // namespace clustersim
