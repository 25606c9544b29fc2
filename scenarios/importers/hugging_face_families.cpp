#include "scenarios/importers/hugging_face_families.h"

#include <fmt/core.h>

#include <algorithm>

namespace clustersim {
namespace {

// The defaults of the transformers library's config classes. `gated_mlp`, `causal`, `learned_positions`, `pooler`,
// `qkv_bias` and `norm_bias` stand for what that library fixes in a family's code.
constexpr const char* family_table = R"(
language:
  llama: {hidden_size: 4096, intermediate_size: 11008, num_hidden_layers: 32, num_attention_heads: 32,
          vocab_size: 32000}
  llama4_text: {sliding_window_pattern: 4, n_shared_experts: 1}
  mistral: &mistral {hidden_size: 4096, intermediate_size: 14336, num_hidden_layers: 32, num_attention_heads: 32,
                     num_key_value_heads: 8, vocab_size: 32000}
  ministral: *mistral
  ministral3: *mistral
  mixtral: {<<: *mistral, num_local_experts: 8, num_experts_per_tok: 2}
  qwen2: &qwen2 {qkv_bias: true, use_sliding_window: false}
  qwen2_moe: *qwen2
  qwen3: {use_sliding_window: false, head_dim: 128}
  qwen3_moe: {use_sliding_window: false}
  gemma: &gemma {tie_word_embeddings: true, head_dim: 256}
  gemma2: {<<: *gemma, sliding_window: 4096, sliding_window_pattern: 2}
  gemma3_text: {<<: *gemma, sliding_window: 4096, sliding_window_pattern: 6, num_attention_heads: 8,
                num_key_value_heads: 4, vocab_size: 262208}
  deepseek: {}
  deepseek_v2: {}
  deepseek_v3: {}
  kimi_k2: {}
  gpt_oss: {mlp_bias: true, attention_bias: true, head_dim: 64, sliding_window: 128, sliding_window_pattern: 2}
  glm: {}
  glm4: {}
  glm4_moe: {}
  glm4_moe_lite: {}
  baichuan: {}
  exaone: {}
  mimo: *qwen2
  xverse: {}
  minimax_m2: {}
  phi3: {}
  phimoe: {norm_bias: true}
  olmo: {}
  olmo2: {}
  olmo3: {sliding_window_pattern: 4}
  olmoe: {}
  granite: {}
  granitemoe: {}
  internlm2: {}
  internlm3: {}
  seed_oss: {}
  smollm3: {tie_word_embeddings: true, use_sliding_window: false}
  stablelm: {norm_bias: true}
  cohere: {tie_word_embeddings: true}
  cohere2: {tie_word_embeddings: true, sliding_window_pattern: 4}
  nemotron: {gated_mlp: false, norm_bias: true}
  gpt_neox: &gpt {gated_mlp: false, attention_bias: true, mlp_bias: true, norm_bias: true}
  phi: *gpt
  gptj: {<<: *gpt, attention_bias: false}
  bloom: &tied_gpt {<<: *gpt, tie_word_embeddings: true}
  starcoder2: *tied_gpt
  gpt2: &gpt2 {<<: *tied_gpt, learned_positions: true}
  gpt_bigcode: {<<: *gpt2, multi_query: true}
  opt: *gpt2
  falcon: {gated_mlp: false, norm_bias: true, tie_word_embeddings: true, multi_query: true}
  bert: &bert {<<: *gpt2, causal: false, pooler: true}
  roberta: *bert
  xlm-roberta: *bert
multimodal:
  gemma3: gemma3_text
  llama4: llama4_text
  llava: llama
  llava_next: llama
  mistral3: mistral
  qwen2_vl: qwen2
  qwen2_5_vl: qwen2
  qwen3_vl: qwen3
  qwen3_vl_moe: qwen3_moe
)";

TreePtr families(std::string_view group) {
  return parse_yaml({.name = "the table of Hugging Face families",
                     .text = family_table,
                     .origin = InputFile::Origin::built_in})
      ->find(group);
}

std::string unmodelled_part(const Tree& config) {
  const TreePtr encoder_decoder = config.find("is_encoder_decoder");
  if (encoder_decoder && encoder_decoder->text == "true") return "it is an encoder-decoder";
  const auto is_recurrent = [](const Tree::Entry& entry) {
    const std::string& key = entry.key;
    return key == "state_size" || key.starts_with("mamba_") || key.starts_with("ssm_") || key.starts_with("linear_");
  };
  if (std::ranges::any_of(config.entries, is_recurrent)) return "it has state-space or linear-attention layers";
  return "";
}

}  // namespace

TreePtr family_defaults(const std::string& model_type) { return families("language")->find(model_type); }

std::string language_model_of(const std::string& model_type) {
  const TreePtr inner = families("multimodal")->find(model_type);
  return inner ? inner->text : "";
}

std::string refusal_of(const std::string& model_type, const Tree& config) {
  if (const std::string part = unmodelled_part(config); !part.empty()) {
    return fmt::format("The architecture '{}' cannot be modelled as a transformer: {}. Describe it with kind: layers.",
                       model_type, part);
  }
  std::string known;
  for (const char* group : {"language", "multimodal"}) {
    const TreePtr types = families(group);
    for (const Tree::Entry& entry : types->entries) known += (known.empty() ? "" : ", ") + entry.key;
  }
  return fmt::format(
      "The architecture '{}' is not supported. Give its shape as a model map, or describe it with kind: "
      "layers. Configs of these types can be read: {}.",
      model_type, known);
}

}  // namespace clustersim
