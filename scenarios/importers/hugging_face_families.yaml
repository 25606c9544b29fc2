# How each family of Hugging Face configs becomes a model map. docs/models/models.md explains the notation.
#
# `defaults` are those of the config classes in transformers 5.17. A key that has none here must be in the config.

# What holds for a family that does not say otherwise. Its defaults only say that a feature is absent.
common:
  aliases:
    hidden_size: [n_embd, n_embed, d_model]
    num_hidden_layers: [n_layer, n_layers, num_layers]
    num_attention_heads: [n_head, n_heads]
    num_key_value_heads: [num_kv_heads, num_attention_groups]
    head_dim: [kv_channels, attention_head_dim]
    intermediate_size: [n_inner, ffn_dim, ffn_hidden_size]
    max_position_embeddings: [n_positions]
    n_routed_experts: [num_local_experts, num_experts, moe_num_experts]
    num_experts_per_tok: [experts_per_token, num_experts_per_token, top_k_experts, moe_top_k, moe_k]
    n_shared_experts: [num_shared_experts, moe_num_shared_experts]
    first_k_dense_replace: [num_dense_layers]
    num_nextn_predict_layers: [mtp_num_hidden_layers, num_mtp_layers]
    layer_types: [layers_block_type]
    sliding_window: [attention_chunk_size]
    qkv_bias: [use_qkv_bias, add_qkv_bias]
    mamba_ssm_dtype: [mamba_ssm_cache_dtype]
  defaults: {head_dim: null, attention_bias: false, qkv_bias: $attention_bias, mlp_bias: false, sliding_window: null,
             use_sliding_window: true, sliding_window_pattern: null, layer_types: null, mlp_layer_types: null,
             num_nextn_predict_layers: null, mamba_ssm_dtype: null}
  shape:
    layers: $num_hidden_layers
    hidden: $hidden_size
    ffn: $intermediate_size
    vocab: $vocab_size
    heads: $num_attention_heads
    kv_heads: $num_key_value_heads
    head_dim: $head_dim
    tied_embeddings: $tie_word_embeddings
    biases: {qkv: $qkv_bias, output: $attention_bias, mlp: $mlp_bias}
    prediction_layers: $num_nextn_predict_layers
  mixers:
    - &listed {list: $layer_types}
    - {when: $sliding_window_pattern, every: $sliding_window_pattern, then: full_attention, else: sliding_attention}
    - &all_sliding {every: 1, then: sliding_attention}
  mlps:
    - &listed_mlps {list: $mlp_layer_types}
  variants: []
  words: {attention: full_attention, chunked_attention: sliding_attention, hash_moe: sparse, moe: sparse}
  types:
    full_attention: &full {when: $sliding_window, sliding_window: 0}
    sliding_attention: &sliding {when: $use_sliding_window, model: {sliding_window: $sliding_window}}
    dense: {mlp: dense}
    sparse: {mlp: experts}
  # The name in a checkpoint of each part's largest matrix.
  modules:
    layers: [model.layers]
    attention: self_attn.q_proj
    attention_output: self_attn.o_proj
    recurrence: self_attn.q_proj
    recurrence_output: self_attn.o_proj
    mlp: mlp.up_proj
    shared_experts: mlp.shared_experts.up_proj
    experts: mlp.experts.0.up_proj

# Pieces that several families share.
pieces:
  - &routed {when: $n_routed_experts, experts: $n_routed_experts, top_k: $num_experts_per_tok,
             expert_ffn: $moe_intermediate_size}
  - &wide_experts {<<: *routed, expert_ffn: $intermediate_size}
  - &shared_by_count {when: $n_routed_experts, shared_experts: $n_shared_experts}
  - &shared_by_width {when: $shared_expert_intermediate_size, shared_experts: 1,
                      shared_expert_ffn: $shared_expert_intermediate_size}
  - &dense_first {from: $first_k_dense_replace, then: sparse, else: dense}
  - &flagged_mlps {list: $moe_layer_freq, words: {0: dense, 1: sparse}}
  - &mla {kv_heads: null, head_dim: $qk_nope_head_dim,
          mla: {kv_rank: $kv_lora_rank, q_rank: $q_lora_rank, rope_dim: $qk_rope_head_dim, v_dim: $v_head_dim}}
  - &layer_norm {biases: {qkv: $qkv_bias, output: $attention_bias, mlp: $mlp_bias, norm: true}}
  - &gpt {gated_mlp: false, kv_heads: null, biases: {qkv: true, output: true, mlp: true, norm: true}}
  - &gpt2 {<<: *gpt, learned_positions: $max_position_embeddings}
  - &late_windows [*listed, {from: $max_window_layers, then: sliding_attention, else: full_attention}]
  - &qwen_mlps [{every: $decoder_sparse_step, except: $mlp_only_layers, then: sparse, else: dense}]
  - &indexer {top_k: $index_topk, heads: $index_n_heads, head_dim: $index_head_dim, keys: fp8}
  - &gated_delta {rule: gated-delta, heads: $linear_num_value_heads, value_dim: $linear_value_head_dim,
                  key_heads: $linear_num_key_heads, key_dim: $linear_key_head_dim,
                  convolution: $linear_conv_kernel_dim}
  - &state_format {when: $mamba_ssm_dtype, is: float32, state: fp32}
  - &mamba2 [{rule: mamba2, heads: $mamba_n_heads, value_dim: $mamba_d_head, key_heads: $mamba_n_groups,
              key_dim: $mamba_d_state, convolution: $mamba_d_conv}, *state_format]
  - &mamba {rule: mamba, heads: $mamba_expand * hidden_size, value_dim: 1, key_dim: $mamba_d_state,
            convolution: $mamba_d_conv, decay_rank: $mamba_dt_rank}
  - &mamba_aliases {mamba_n_heads: [mamba_num_heads, num_heads], mamba_d_head: [mamba_head_dim],
                    mamba_n_groups: [n_groups], mamba_d_state: [ssm_state_size, state_size],
                    mamba_d_conv: [conv_kernel], mamba_expand: [expand], mamba_dt_rank: [time_step_rank]}
  - &mamba_modules {recurrence: mamba.in_proj, recurrence_output: mamba.out_proj, mlp: feed_forward.up_proj,
                    experts: feed_forward.experts.0.up_proj}
  - &mixtral_modules {experts: block_sparse_moe.experts.0.w3, shared_experts: block_sparse_moe.shared_experts.up_proj}
  - &latent_modules {attention: self_attn.q_b_proj}

language:
  # Dense models.
  apertus:
    shape: {gated_mlp: false}
    defaults: {num_key_value_heads: null, tie_word_embeddings: false, max_position_embeddings: 65536}
  arcee:
    shape: {gated_mlp: false}
    defaults: {num_key_value_heads: null, tie_word_embeddings: false, max_position_embeddings: 4096}
  baichuan:
    defaults: {num_key_value_heads: null}
  chatglm:
    aliases: {vocab_size: [padded_vocab_size]}
    shape: [{kv_heads: null}, {when: $multi_query_attention, kv_heads: $multi_query_group_num}]
  cohere:
    defaults: {num_key_value_heads: null, tie_word_embeddings: true, max_position_embeddings: 8192}
  cohere2:
    defaults: {sliding_window_pattern: 4, num_key_value_heads: null, tie_word_embeddings: true, sliding_window: 4096,
               max_position_embeddings: 8192}
  ernie4_5:
    defaults: {num_key_value_heads: 2, head_dim: 128, tie_word_embeddings: true, max_position_embeddings: 131072}
  exaone: {}
  exaone4:
    mixers: &exaone_mixers
      - *listed
      - {when: $sliding_window_pattern, is: LLLG, every: 4, then: full_attention, else: sliding_attention}
      - {when: $sliding_window_pattern, every: $sliding_window_pattern, then: full_attention, else: sliding_attention}
    defaults: {num_key_value_heads: 32, tie_word_embeddings: false, sliding_window_pattern: 4, sliding_window: 4096,
               max_position_embeddings: 2048}
  gemma:
    defaults: {num_key_value_heads: 16, head_dim: 256, tie_word_embeddings: true, max_position_embeddings: 8192}
  gemma2:
    defaults: {sliding_window_pattern: 2, num_key_value_heads: 4, head_dim: 256, tie_word_embeddings: true,
               sliding_window: 4096, max_position_embeddings: 8192}
  gemma3_text:
    defaults: {sliding_window_pattern: 6, positions_are_scaled: true, num_hidden_layers: 26, hidden_size: 2304,
               intermediate_size: 9216, vocab_size: 262208, num_attention_heads: 8, num_key_value_heads: 4,
               head_dim: 256, tie_word_embeddings: true, sliding_window: 4096, max_position_embeddings: 131072}
  glm:
    shape: {biases: {qkv: $attention_bias}}
    defaults: {num_key_value_heads: 2, head_dim: 128, tie_word_embeddings: false, attention_bias: true,
               max_position_embeddings: 131072}
  glm4:
    shape: {biases: {qkv: $attention_bias}}
    defaults: {num_key_value_heads: 2, head_dim: 128, tie_word_embeddings: false, attention_bias: true,
               max_position_embeddings: 131072}
  granite:
    defaults: {num_key_value_heads: null, tie_word_embeddings: false, max_position_embeddings: 2048}
  hunyuan_v1_dense:
    defaults: {num_key_value_heads: null, tie_word_embeddings: false, max_position_embeddings: 2048}
  internlm2: {}
  internlm3: {}
  llama:
    defaults: {num_hidden_layers: 32, hidden_size: 4096, intermediate_size: 11008, vocab_size: 32000,
               num_attention_heads: 32, num_key_value_heads: null, tie_word_embeddings: false,
               max_position_embeddings: 2048}
  mimo:
    shape: {biases: {qkv: true}}
    defaults: {use_sliding_window: false}
  minicpm3:
    shape: *mla
    modules: *latent_modules
    defaults: {v_head_dim: $hidden_size / num_attention_heads, qk_nope_head_dim: 64, tie_word_embeddings: true,
               kv_lora_rank: 256, q_lora_rank: 768, qk_rope_head_dim: 32, max_position_embeddings: 32768}
  ministral:
    defaults: {num_hidden_layers: 32, hidden_size: 4096, intermediate_size: 14336, vocab_size: 32000,
               num_attention_heads: 32, num_key_value_heads: 8, tie_word_embeddings: false, sliding_window: 4096,
               max_position_embeddings: 131072}
  ministral3:
    defaults: {num_hidden_layers: 34, hidden_size: 4096, intermediate_size: 14336, vocab_size: 131072,
               num_attention_heads: 32, num_key_value_heads: 8, head_dim: 128, tie_word_embeddings: false,
               max_position_embeddings: 262144}
  mistral:
    defaults: {num_hidden_layers: 32, hidden_size: 4096, intermediate_size: 14336, vocab_size: 32000,
               num_attention_heads: 32, num_key_value_heads: 8, tie_word_embeddings: false, sliding_window: 4096,
               max_position_embeddings: 131072}
  nemotron:
    shape: [*layer_norm, {gated_mlp: false}]
    defaults: {num_key_value_heads: null, tie_word_embeddings: false, max_position_embeddings: 4096}
  olmo:
    defaults: {num_key_value_heads: null, tie_word_embeddings: false, max_position_embeddings: 2048}
  olmo2:
    defaults: {num_key_value_heads: null, tie_word_embeddings: false, max_position_embeddings: 2048}
  olmo3:
    defaults: {sliding_window_pattern: 4, num_key_value_heads: null, tie_word_embeddings: false, sliding_window: 4096,
               max_position_embeddings: 2048}
  phi3:
    modules: {attention: self_attn.qkv_proj, mlp: mlp.gate_up_proj}
    defaults: {num_key_value_heads: null, tie_word_embeddings: false, max_position_embeddings: 4096}
  qwen:
    shape: {ffn: $intermediate_size / 2, kv_heads: null, biases: {qkv: true}}
  qwen2:
    shape: {biases: {qkv: true}}
    mixers: *late_windows
    defaults: {num_key_value_heads: 32, tie_word_embeddings: false, max_window_layers: 28, sliding_window: 4096,
               use_sliding_window: false, max_position_embeddings: 32768}
  qwen3:
    mixers: *late_windows
    defaults: {num_key_value_heads: 32, head_dim: 128, tie_word_embeddings: false, max_window_layers: 28,
               sliding_window: 4096, use_sliding_window: false, max_position_embeddings: 32768}
  seed_oss:
    defaults: {num_key_value_heads: 8, head_dim: 128, tie_word_embeddings: false, attention_bias: true,
               max_position_embeddings: 524288}
  smollm3:
    mixers: [*listed, {every: $no_rope_layer_interval, then: sliding_attention, else: full_attention}]
    defaults: {num_key_value_heads: 4, tie_word_embeddings: true, no_rope_layer_interval: 4, use_sliding_window: false,
               max_position_embeddings: 32768}
  stablelm:
    shape: *layer_norm
    defaults: {num_key_value_heads: 32, tie_word_embeddings: false, qkv_bias: false, max_position_embeddings: 4096}
  xverse:
    defaults: {num_key_value_heads: null}

  # Dense models in the style of GPT-2 and BERT.
  bert:
    shape: &bert {<<: *gpt2, causal: false, other_parameters: $hidden_size * hidden_size}
    defaults: {tie_word_embeddings: true, max_position_embeddings: 512}
  bloom:
    shape: {<<: *gpt, ffn: null}
    defaults: {tie_word_embeddings: true}
  falcon:
    shape:
      - {gated_mlp: false, biases: {norm: true}}
      - {when: $multi_query, unless: $new_decoder_architecture, kv_heads: 1}
    defaults: {intermediate_size: null, num_key_value_heads: null, tie_word_embeddings: true, multi_query: true,
               new_decoder_architecture: false, max_position_embeddings: 2048}
  gpt2:
    shape: *gpt2
    defaults: {intermediate_size: null, tie_word_embeddings: true, max_position_embeddings: 1024}
  gpt_bigcode:
    shape: [*gpt2, {when: $multi_query, kv_heads: 1}]
    defaults: {intermediate_size: null, tie_word_embeddings: true, max_position_embeddings: 1024, multi_query: true}
  gpt_neox:
    shape: *gpt
    defaults: {tie_word_embeddings: false, attention_bias: true, max_position_embeddings: 2048}
  gptj:
    shape: {<<: *gpt, biases: {mlp: true, norm: true}}
    defaults: {intermediate_size: null, tie_word_embeddings: false, max_position_embeddings: 2048}
  opt:
    shape: [*gpt2, {when: $word_embed_proj_dim - hidden_size, refuse: embeddings narrower than its layers}]
    defaults: {tie_word_embeddings: true, max_position_embeddings: 2048, word_embed_proj_dim: null}
  phi:
    shape: {<<: *gpt, kv_heads: $num_key_value_heads}
    defaults: {num_key_value_heads: null, tie_word_embeddings: false, max_position_embeddings: 2048}
  roberta:
    shape: *bert
    defaults: {tie_word_embeddings: true, max_position_embeddings: 512}
  starcoder2:
    shape: {<<: *gpt, kv_heads: $num_key_value_heads}
    defaults: {num_key_value_heads: 2, tie_word_embeddings: true, max_position_embeddings: 4096}
  xlm-roberta:
    shape: *bert
    defaults: {tie_word_embeddings: true, max_position_embeddings: 512}

  # Mixtures of experts.
  afmoe:
    aliases: {sliding_window_pattern: [global_attn_every_n_layers]}
    shape: [*routed, *shared_by_count]
    mlps: [*dense_first]
    types: {full_attention: [*full, {output_gate: true}], sliding_attention: [*sliding, {output_gate: true}]}
    defaults: {intermediate_size: 6144, num_key_value_heads: null, head_dim: 128, tie_word_embeddings: false,
               n_routed_experts: 64, num_experts_per_tok: 6, moe_intermediate_size: 1408, n_shared_experts: 2,
               sliding_window_pattern: 4, first_k_dense_replace: 1, sliding_window: 1024,
               max_position_embeddings: 16384}
  bailing_moe:
    shape: [*routed, *shared_by_count]
    mlps: [*dense_first]
  dbrx:
    shape: {ffn: $ffn_config.ffn_hidden_size, kv_heads: $attn_config.kv_n_heads, experts: $ffn_config.moe_num_experts,
            top_k: $ffn_config.moe_top_k}
    defaults: {tie_word_embeddings: false}
  deepseek:
    shape: [*routed, *shared_by_count]
    mlps: [{from: $first_k_dense_replace, every: $moe_layer_freq, offset: 0, then: sparse, else: dense}]
  deepseek_v2: &deepseek
    shape: [*mla, *routed, *shared_by_count]
    mlps: [*listed_mlps, {from: $first_k_dense_replace, every: $moe_layer_freq, offset: 0, then: sparse, else: dense}]
    modules: *latent_modules
    defaults: {moe_layer_freq: 1, intermediate_size: 11008, qk_nope_head_dim: 128, tie_word_embeddings: false,
               kv_lora_rank: 512, q_lora_rank: 1536, qk_rope_head_dim: 64, v_head_dim: 128, n_routed_experts: 64,
               num_experts_per_tok: null, moe_intermediate_size: 1407, n_shared_experts: 2, first_k_dense_replace: 0,
               max_position_embeddings: 2048}
  deepseek_v3:
    <<: *deepseek
    defaults: {moe_layer_freq: 1, intermediate_size: 18432, qk_nope_head_dim: 128, tie_word_embeddings: false,
               num_nextn_predict_layers: 1, kv_lora_rank: 512, q_lora_rank: 1536, qk_rope_head_dim: 64, v_head_dim: 128,
               n_routed_experts: 256, num_experts_per_tok: 8, moe_intermediate_size: 2048, n_shared_experts: 1,
               first_k_dense_replace: 3, max_position_embeddings: 4096}
  dots1:
    shape: [*routed, *shared_by_count]
    mixers: *late_windows
    mlps: [*dense_first]
    defaults: {intermediate_size: 10944, num_key_value_heads: 32, tie_word_embeddings: false, n_routed_experts: null,
               num_experts_per_tok: null, moe_intermediate_size: 1408, n_shared_experts: null, max_window_layers: 62,
               first_k_dense_replace: 0, sliding_window: 4096, max_position_embeddings: 2048}
  ernie4_5_moe:
    shape: [*routed, *shared_by_count]
    mlps: [{from: $moe_layer_start_index, every: $moe_layer_interval, then: sparse, else: dense}]
    defaults: {intermediate_size: 12288, num_key_value_heads: 4, tie_word_embeddings: true, n_routed_experts: 64,
               num_experts_per_tok: 6, moe_intermediate_size: 1536, n_shared_experts: 2, moe_layer_start_index: 1,
               moe_layer_interval: 1, max_position_embeddings: 131072}
  exaone_moe:
    shape: [*routed, *shared_by_count]
    mixers: *exaone_mixers
    mlps: [*listed_mlps, *dense_first]
    defaults: {intermediate_size: 16384, num_key_value_heads: 32, tie_word_embeddings: false, n_routed_experts: 64,
               num_experts_per_tok: 8, moe_intermediate_size: 1024, n_shared_experts: 1, sliding_window_pattern: 4,
               first_k_dense_replace: 1, sliding_window: 4096, max_position_embeddings: 2048}
  glm4_moe:
    shape: [*routed, *shared_by_count, {biases: {qkv: $attention_bias}}]
    mlps: [*dense_first]
    defaults: {intermediate_size: 10944, num_key_value_heads: 8, tie_word_embeddings: false,
               num_nextn_predict_layers: 1, n_routed_experts: 128, num_experts_per_tok: 8, moe_intermediate_size: 1408,
               n_shared_experts: 1, first_k_dense_replace: 1, max_position_embeddings: 131072}
  glm4_moe_lite:
    <<: *deepseek
    defaults: {moe_layer_freq: 1, first_k_dense_replace: 1, intermediate_size: 10240, qk_nope_head_dim: 192,
               tie_word_embeddings: false, kv_lora_rank: 512, q_lora_rank: 768, qk_rope_head_dim: 64, v_head_dim: 256,
               n_routed_experts: 64, num_experts_per_tok: 4, moe_intermediate_size: 1536, n_shared_experts: 1,
               max_position_embeddings: 202752}
  gpt_oss:
    shape: *wide_experts
    defaults: {mlp_bias: true, sliding_window_pattern: 2, intermediate_size: 2880, num_key_value_heads: 8, head_dim: 64,
               tie_word_embeddings: false, attention_bias: true, n_routed_experts: 128, num_experts_per_tok: 4,
               sliding_window: 128, max_position_embeddings: 131072}
  granitemoe:
    shape: *wide_experts
    defaults: {intermediate_size: 11008, num_key_value_heads: null, tie_word_embeddings: false, n_routed_experts: 8,
               num_experts_per_tok: 2, max_position_embeddings: 2048}
  hy_v3:
    shape: [*routed, *shared_by_count]
    mlps: [*listed_mlps, *dense_first]
    defaults: {first_k_dense_replace: 1, intermediate_size: 13312, num_key_value_heads: 8, head_dim: 128,
               tie_word_embeddings: false, n_routed_experts: 192, num_experts_per_tok: 8, moe_intermediate_size: 1536,
               n_shared_experts: 1, max_position_embeddings: 131072}
  kimi_k2:
    <<: *deepseek
    defaults: {moe_layer_freq: 1}
  llama4_text:
    aliases: {sliding_window_pattern: [no_rope_layer_interval]}
    shape: [*wide_experts, {ffn: $intermediate_size_mlp}, {when: $n_routed_experts, shared_experts: 1}]
    mlps:
      - {at: $moe_layers, then: sparse, else: dense}
      - {every: $interleave_moe_layer_step, then: sparse, else: dense}
    modules: {mlp: feed_forward.up_proj, shared_experts: feed_forward.shared_expert.up_proj,
              experts: feed_forward.experts.0.up_proj}
    defaults: {num_hidden_layers: 48, hidden_size: 5120, intermediate_size_mlp: 16384, vocab_size: 202048,
               num_attention_heads: 40, num_key_value_heads: 8, head_dim: 128, tie_word_embeddings: false,
               n_routed_experts: 16, num_experts_per_tok: 1, intermediate_size: 8192, sliding_window_pattern: 4,
               moe_layers: null, interleave_moe_layer_step: 1, sliding_window: 8192, max_position_embeddings: 131072}
  mimo_v2_flash:
    shape: *routed
    mixers:
      - *listed
      - {list: $hybrid_layer_pattern, words: {0: full_attention, 1: sliding_attention}}
      - {from: 1, every: 6, offset: 5, then: full_attention, else: sliding_attention, earlier: full_attention}
    mlps: [*listed_mlps, *flagged_mlps, {from: 1, then: sparse, else: dense}]
    types:
      full_attention: [*full, {v_dim: $v_head_dim}]
      sliding_attention: [*sliding, {v_dim: $v_head_dim, kv_heads: $swa_num_key_value_heads}]
    defaults: {hybrid_layer_pattern: null, moe_layer_freq: null, swa_num_key_value_heads: $2 * num_key_value_heads,
               intermediate_size: 16384, num_key_value_heads: 4, head_dim: 192, tie_word_embeddings: false,
               n_routed_experts: 256, num_experts_per_tok: 8, moe_intermediate_size: 2048, sliding_window: 128,
               v_head_dim: 128, max_position_embeddings: 131072}
  minimax_m2:
    shape: *wide_experts
    modules: *mixtral_modules
    defaults: {intermediate_size: 1536, num_key_value_heads: 8, head_dim: 128, tie_word_embeddings: false,
               n_routed_experts: 256, num_experts_per_tok: 8, max_position_embeddings: 196608}
  mixtral:
    shape: *wide_experts
    modules: *mixtral_modules
    defaults: {num_hidden_layers: 32, hidden_size: 4096, intermediate_size: 14336, vocab_size: 32000,
               num_attention_heads: 32, num_key_value_heads: 8, tie_word_embeddings: false, n_routed_experts: 8,
               num_experts_per_tok: 2, max_position_embeddings: 131072}
  olmoe:
    shape: *wide_experts
    defaults: {intermediate_size: 2048, num_key_value_heads: null, tie_word_embeddings: false, n_routed_experts: 64,
               num_experts_per_tok: 8, max_position_embeddings: 4096}
  phimoe:
    shape: [*wide_experts, *layer_norm]
    modules: *mixtral_modules
    defaults: {intermediate_size: 6400, num_key_value_heads: 8, tie_word_embeddings: false, n_routed_experts: 16,
               num_experts_per_tok: 2, max_position_embeddings: 131072}
  qwen2_moe:
    shape: [*routed, *shared_by_width, {biases: {qkv: $qkv_bias}}]
    mixers: [*listed, {before: $max_window_layers, every: 2, offset: 0, then: sliding_attention, else: full_attention}]
    mlps: *qwen_mlps
    modules: {shared_experts: mlp.shared_expert.up_proj}
    defaults: {intermediate_size: 5632, num_key_value_heads: 16, tie_word_embeddings: false, qkv_bias: true,
               n_routed_experts: 60, num_experts_per_tok: 4, moe_intermediate_size: 1408,
               shared_expert_intermediate_size: 5632, max_window_layers: 28, decoder_sparse_step: 1,
               mlp_only_layers: null, sliding_window: 4096, use_sliding_window: false, max_position_embeddings: 32768}
  qwen3_moe:
    shape: *routed
    mlps: *qwen_mlps
    defaults: {intermediate_size: 6144, num_key_value_heads: 4, tie_word_embeddings: false, n_routed_experts: 128,
               num_experts_per_tok: 8, moe_intermediate_size: 768, decoder_sparse_step: 1, mlp_only_layers: null,
               sliding_window: 4096, use_sliding_window: false, max_position_embeddings: 32768}
  step3p5:
    aliases: {shared_expert_intermediate_size: [share_expert_dim, share_expert_dims],
              num_sliding_attention_heads: [attention_other_setting.num_attention_heads]}
    shape: [*routed, *shared_by_width]
    mixers: [*listed]
    mlps: [*listed_mlps, {at: $moe_layers_enum, then: sparse, else: dense}, {from: 3, then: sparse, else: dense}]
    types: {sliding_attention: [*sliding, {heads: $num_sliding_attention_heads}]}
    modules: {shared_experts: share_expert.up_proj, experts: moe.up_proj}
    defaults: {moe_layers_enum: null, intermediate_size: 11264, num_key_value_heads: 8, head_dim: 128,
               tie_word_embeddings: false, n_routed_experts: 288, num_experts_per_tok: 8, moe_intermediate_size: 1280,
               shared_expert_intermediate_size: 1280, num_sliding_attention_heads: null,
               max_position_embeddings: 128000}
  gemma4_text:
    shape:
      - {when: $enable_moe_block, experts: $n_routed_experts, top_k: $num_experts_per_tok,
         expert_ffn: $moe_intermediate_size, shared_experts: 1, shared_expert_ffn: $intermediate_size}
      # Each layer has a small embedding of its own, and three matrices that bring it in.
      - other_parameters: $num_hidden_layers * hidden_size_per_layer_input * vocab_size_per_layer_input
          + 3 * num_hidden_layers * hidden_size_per_layer_input * hidden_size
    variants:
      - [{from: $num_hidden_layers - num_kv_shared_layers, then: borrowing}]
      - &per_layer [{each: $per_layer_config,
                     type: {heads: $num_attention_heads, kv_heads: $num_key_value_heads, head_dim: $head_dim}}]
    types:
      full_attention:
        - {sliding_window: 0, head_dim: $global_head_dim}
        - {when: $attention_k_eq_v, kv: one-projection, kv_heads: $num_global_key_value_heads}
      borrowing: [{kv: borrowed}, {when: $use_double_wide_mlp, ffn: $2 * intermediate_size}]
    modules: {shared_experts: mlp.up_proj, experts: experts.0.up_proj}
    defaults: {sliding_window_pattern: 6, global_head_dim: 512, num_global_key_value_heads: null,
               per_layer_config: null, intermediate_size: 9216, num_key_value_heads: 4, head_dim: 256,
               tie_word_embeddings: true, hidden_size_per_layer_input: 256, vocab_size_per_layer_input: 262144,
               enable_moe_block: false, n_routed_experts: null, num_experts_per_tok: null, moe_intermediate_size: null,
               num_kv_shared_layers: 0, sliding_window: 512, attention_k_eq_v: false, use_double_wide_mlp: false,
               max_position_embeddings: 131072}
  nemotron-nas:
    shape: {ffn: null, kv_heads: null}
    mixers:
      - each: $block_configs
        type:
          - {when: $attention.no_op, attention: false}
          - {unless: $attention.no_op, kv_heads: $num_attention_heads / attention.n_heads_in_group}
          - {when: $ffn.no_op, mlp: none}
          - {unless: $ffn.no_op, ffn: $2 * ffn.ffn_mult * hidden_size / 3 / 256 * 256}
          - {when: $attention.replace_with_linear + ffn.replace_with_linear, refuse: blocks replaced by one matrix}

  # Sparse and compressed attention. Engines cache DeepSeek's indexer keys in FP8.
  deepseek_v32: &deepseek_sparse
    <<: *deepseek
    mixers:
      - {list: $indexer_types, words: &indexer_words {full: indexed, F: indexed, shared: reusing, S: reusing}}
      - {list: $index_topk_pattern, words: *indexer_words}
      - {from: $index_skip_topk_offset, every: $index_topk_freq, offset: $index_skip_topk_offset - 1, then: indexed,
         else: reusing, earlier: indexed}
    types: {indexed: {sparse: *indexer}, reusing: {sparse: {top_k: $index_topk}}}
    defaults: {moe_layer_freq: 1, indexer_types: null, index_topk_pattern: null, index_topk_freq: 1,
               index_skip_topk_offset: 2, intermediate_size: 18432, qk_nope_head_dim: 128, tie_word_embeddings: false,
               kv_lora_rank: 512, q_lora_rank: 1536, qk_rope_head_dim: 64, v_head_dim: 128, n_routed_experts: 256,
               num_experts_per_tok: 8, moe_intermediate_size: 2048, n_shared_experts: 1, first_k_dense_replace: 3,
               index_topk: 2048, index_n_heads: 64, index_head_dim: 128, max_position_embeddings: 163840}
  glm_moe_dsa:
    <<: *deepseek_sparse
    defaults: {moe_layer_freq: 1, index_topk_pattern: null, index_topk_freq: 1, index_skip_topk_offset: 2,
               intermediate_size: 12288, qk_nope_head_dim: 192, tie_word_embeddings: false, kv_lora_rank: 512,
               q_lora_rank: 2048, qk_rope_head_dim: 64, v_head_dim: 256, n_routed_experts: 256, num_experts_per_tok: 8,
               moe_intermediate_size: 2048, n_shared_experts: 1, indexer_types: null, first_k_dense_replace: 3,
               index_topk: 2048, index_n_heads: 32, index_head_dim: 128, max_position_embeddings: 202752}
  deepseek_v4: &deepseek_v4
    shape: [*routed, *shared_by_count, {ffn: $moe_intermediate_size, residual_streams: $hc_mult,
                                        sliding_window: $sliding_window}]
    mixers:
      - *listed
      - {list: $compress_ratios,
         words: {0: sliding_attention, 4: compressed_sparse_attention, 128: heavily_compressed_attention}}
      - {from: 2, every: 2, then: compressed_sparse_attention, else: heavily_compressed_attention}
    types:
      sliding_attention: &one_vector {kv: one-vector, q_rank: $q_lora_rank, output_rank: $o_lora_rank,
                                      output_groups: $o_groups}
      compressed_sparse_attention:
        {<<: *one_vector, sparse: *indexer,
         compressed: {ratio: $compress_rates.compressed_sparse_attention, overlap: true}}
      heavily_compressed_attention:
        {<<: *one_vector, compressed: {ratio: $compress_rates.heavily_compressed_attention}}
    modules: {layers: [layers, model.layers], attention: attn.wq_b, attention_output: attn.wo_b,
              shared_experts: ffn.shared_experts.w3, experts: ffn.experts.0.w3}
    defaults: {compress_ratios: null, compress_rates.compressed_sparse_attention: 4,
               compress_rates.heavily_compressed_attention: 128, moe_intermediate_size: 2048, num_key_value_heads: 1,
               head_dim: 512, tie_word_embeddings: false, num_nextn_predict_layers: 1, hc_mult: 4, sliding_window: 128,
               n_routed_experts: 256, num_experts_per_tok: 6, n_shared_experts: 1, q_lora_rank: 1024, o_lora_rank: 1024,
               o_groups: 8, index_topk: 512, index_n_heads: 64, index_head_dim: 128, max_position_embeddings: 1048576}
  minimax_m3_vl_text:
    aliases: {shared_expert_intermediate_size: [shared_intermediate_size],
              index_n_heads: [sparse_attention_config.sparse_num_index_heads],
              index_head_dim: [sparse_attention_config.sparse_index_dim],
              index_block_size: [sparse_attention_config.sparse_block_size],
              index_topk_blocks: [sparse_attention_config.sparse_topk_blocks]}
    shape: [*wide_experts, *shared_by_width, {ffn: $dense_intermediate_size}]
    mixers:
      - *listed
      - {list: $sparse_attention_config.sparse_attention_freq, words: {0: full_attention, 1: minimax_m3_sparse}}
    mlps: [*listed_mlps, *flagged_mlps]
    types:
      minimax_m3_sparse:
        sparse: {top_k: $index_topk_blocks * index_block_size, heads: $index_n_heads, head_dim: $index_head_dim}
    modules: *mixtral_modules
    defaults: {sparse_attention_config.sparse_attention_freq: null, moe_layer_freq: null,
               dense_intermediate_size: 12288, num_key_value_heads: 4, head_dim: 128, tie_word_embeddings: false,
               n_routed_experts: 128, num_experts_per_tok: 4, intermediate_size: 3072,
               shared_expert_intermediate_size: 3072, index_topk_blocks: 16, index_block_size: 128, index_n_heads: 4,
               index_head_dim: 128, max_position_embeddings: 524288}

  # Linear attention.
  qwen3_5_text: &qwen3_5
    mixers: &every_nth_full
      - *listed
      - {every: $full_attention_interval, then: full_attention, else: linear_attention}
    types: {full_attention: {output_gate: true}, linear_attention: {recurrence: [*gated_delta, *state_format]}}
    modules: &qwen3_5_modules {recurrence: linear_attn.in_proj_qkv, recurrence_output: linear_attn.out_proj,
                               shared_experts: mlp.shared_expert.up_proj}
    defaults: {full_attention_interval: 4, num_key_value_heads: 4, head_dim: 256, tie_word_embeddings: false,
               linear_num_value_heads: 32, linear_value_head_dim: 128, linear_num_key_heads: 16,
               linear_key_head_dim: 128, linear_conv_kernel_dim: 4, max_position_embeddings: 32768}
  qwen3_5_moe_text:
    <<: *qwen3_5
    shape: [*routed, *shared_by_width, {ffn: $moe_intermediate_size}]
    defaults: {full_attention_interval: 4, moe_intermediate_size: 512, num_key_value_heads: 2, head_dim: 256,
               tie_word_embeddings: false, n_routed_experts: 256, num_experts_per_tok: 8,
               shared_expert_intermediate_size: 512, linear_num_value_heads: 32, linear_value_head_dim: 128,
               linear_num_key_heads: 16, linear_key_head_dim: 128, linear_conv_kernel_dim: 4,
               max_position_embeddings: 32768}
  qwen3_next:
    <<: *qwen3_5
    shape: [*routed, *shared_by_width]
    mlps: *qwen_mlps
    modules: {<<: *qwen3_5_modules, recurrence: linear_attn.in_proj_qkvz}
    defaults: {full_attention_interval: 4, intermediate_size: 5632, num_key_value_heads: 2, head_dim: 256,
               tie_word_embeddings: false, n_routed_experts: 512, num_experts_per_tok: 10, moe_intermediate_size: 512,
               shared_expert_intermediate_size: 512, decoder_sparse_step: 1, mlp_only_layers: null,
               linear_num_value_heads: 32, linear_value_head_dim: 128, linear_num_key_heads: 16,
               linear_key_head_dim: 128, linear_conv_kernel_dim: 4, max_position_embeddings: 32768}
  olmo_hybrid:
    mixers: *every_nth_full
    types: {linear_attention: {recurrence: *gated_delta}}
    modules: {recurrence: linear_attn.q_proj, recurrence_output: linear_attn.o_proj}
    defaults: {full_attention_interval: 4, linear_num_key_heads: $num_attention_heads,
               linear_num_value_heads: $num_attention_heads, linear_value_head_dim: $2 * linear_key_head_dim,
               linear_key_head_dim: $3 * hidden_size / 4 / linear_num_key_heads, num_key_value_heads: null,
               tie_word_embeddings: false, linear_conv_kernel_dim: 4, max_position_embeddings: 65536}
  kimi_linear:
    aliases: {linear_num_heads: [linear_attn_config.num_heads], linear_head_dim: [linear_attn_config.head_dim],
              linear_conv_kernel_dim: [linear_attn_config.short_conv_kernel_size]}
    shape: [*mla, *routed, *shared_by_count, {expert_hidden: $routed_expert_hidden_size}]
    mixers:
      - *listed
      - {at: $linear_attn_config.full_attn_layers, counted_from: 1, then: full_attention, else: linear_attention}
      - {from: 1, every: 4, offset: 0, then: full_attention, else: linear_attention}
    mlps: [*listed_mlps, *dense_first]
    types:
      full_attention: {output_gate: $mla_use_output_gate}
      linear_attention:
        recurrence:
          - {rule: gated-delta, heads: $linear_num_heads, value_dim: $linear_head_dim, key_dim: $linear_head_dim,
             convolution: $linear_conv_kernel_dim, decay_rank: $linear_head_dim, state: fp32}
          - {unless: $linear_attn_config.use_full_rank_gate, gate_rank: $linear_head_dim}
    modules: *mixtral_modules
    defaults: {first_k_dense_replace: 1, routed_expert_hidden_size: null, mla_use_output_gate: null,
               linear_attn_config.full_attn_layers: null, linear_attn_config.use_full_rank_gate: false,
               intermediate_size: 9216, qk_nope_head_dim: 128, tie_word_embeddings: false, kv_lora_rank: 512,
               q_lora_rank: null, qk_rope_head_dim: 64, v_head_dim: 128, n_routed_experts: 256, num_experts_per_tok: 8,
               moe_intermediate_size: 1024, n_shared_experts: 1, linear_num_heads: 32, linear_head_dim: 128,
               linear_conv_kernel_dim: 4, max_position_embeddings: 1048576}
  minimax:
    shape: *wide_experts
    mixers:
      - *listed
      - {list: $attn_type_list, words: {0: linear_attention, 1: full_attention}}
      - {every: 2, then: linear_attention, else: full_attention}
    types:
      linear_attention:
        recurrence: {rule: linear, heads: $num_attention_heads, value_dim: $head_dim, key_dim: $head_dim}
    modules: {<<: *mixtral_modules, recurrence: self_attn.qkv_proj, recurrence_output: self_attn.out_proj}
    defaults: {attn_type_list: null, head_dim: $hidden_size / num_attention_heads, intermediate_size: 14336,
               num_key_value_heads: 8, tie_word_embeddings: false, n_routed_experts: 8, num_experts_per_tok: 2,
               max_position_embeddings: 131072}

  # State-space layers and convolutions.
  bamba:
    mixers: [{at: $attn_layer_indices, then: full_attention, else: mamba}, {every: 1, then: mamba}]
    types: {mamba: {recurrence: *mamba2}}
    modules: *mamba_modules
    defaults: {mamba_d_head: $mamba_expand * hidden_size / mamba_n_heads, num_key_value_heads: 8,
               tie_word_embeddings: false, attn_layer_indices: null, mamba_n_heads: 128, mamba_n_groups: 1,
               mamba_d_state: 256, mamba_d_conv: 4, mamba_expand: 2, max_position_embeddings: 262144}
  falcon_h1:
    mixers: [{every: 1, then: hybrid}]
    types: {hybrid: {attention: true, recurrence: *mamba2}}
    modules: *mamba_modules
    defaults: {mamba_d_head: $mamba_d_ssm / mamba_n_heads, num_key_value_heads: 8, tie_word_embeddings: false,
               mamba_n_heads: 128, mamba_n_groups: 1, mamba_d_state: 256, mamba_d_conv: 4, mamba_d_ssm: 1024,
               max_position_embeddings: 8192}
  granitemoehybrid:
    shape:
      - *wide_experts
      - {ffn: $shared_intermediate_size}
      - {when: $n_routed_experts * shared_intermediate_size, shared_experts: 1,
         shared_expert_ffn: $shared_intermediate_size}
    mixers: [{list: $layer_types, words: {linear_attention: mamba}}, {every: 1, then: mamba}]
    types: {mamba: {recurrence: *mamba2}}
    modules: {<<: *mamba_modules, mlp: shared_mlp.input_linear, shared_experts: shared_mlp.input_linear,
              experts: block_sparse_moe.input_linear}
    defaults: {mamba_d_head: $mamba_expand * hidden_size / mamba_n_heads, shared_intermediate_size: 1024,
               num_key_value_heads: null, tie_word_embeddings: false, n_routed_experts: 8, num_experts_per_tok: 2,
               intermediate_size: 11008, mamba_n_heads: 128, mamba_n_groups: 1, mamba_d_state: 256, mamba_d_conv: 4,
               mamba_expand: 2, max_position_embeddings: 2048}
  jamba:
    shape: {<<: *wide_experts, when: $n_routed_experts - 1}
    mixers: [{every: $attn_layer_period, offset: $attn_layer_offset, then: full_attention, else: mamba}]
    mlps: [{every: $expert_layer_period, offset: $expert_layer_offset, then: sparse, else: dense}]
    types: {mamba: {recurrence: *mamba}}
    modules: *mamba_modules
    defaults: {mamba_dt_rank: $hidden_size / 16, intermediate_size: 14336, num_key_value_heads: 8,
               tie_word_embeddings: false, n_routed_experts: 16, num_experts_per_tok: 2, attn_layer_period: 8,
               attn_layer_offset: 4, expert_layer_period: 2, expert_layer_offset: 1, mamba_expand: 2, mamba_d_state: 16,
               mamba_d_conv: 4, max_position_embeddings: 262144}
  lfm2: &lfm2
    aliases: {tie_word_embeddings: [tie_embedding], intermediate_size: [block_ff_dim]}
    shape: {when: $block_auto_adjust_ff_dim,
            ffn: $2 * block_ffn_dim_multiplier * intermediate_size / 3 / block_multiple_of * block_multiple_of}
    mixers: [*listed, {at: $full_attn_idxs, then: full_attention, else: conv}]
    types: {conv: {recurrence: {rule: convolution, heads: $hidden_size, value_dim: 1, convolution: $conv_L_cache}}}
    modules: {attention_output: self_attn.out_proj, recurrence: conv.in_proj, recurrence_output: conv.out_proj,
              mlp: feed_forward.w3, experts: feed_forward.experts.0.w3}
    defaults: {num_key_value_heads: 8, tie_word_embeddings: true, block_auto_adjust_ff_dim: true,
               block_ffn_dim_multiplier: 1.0, block_multiple_of: 256, full_attn_idxs: null, conv_L_cache: 3,
               max_position_embeddings: 128000}
  lfm2_moe:
    <<: *lfm2
    shape: *routed
    mixers: [*listed]
    mlps: [*dense_first]
    defaults: {intermediate_size: 7168, num_key_value_heads: 8, tie_word_embeddings: true, n_routed_experts: 32,
               num_experts_per_tok: 4, moe_intermediate_size: 1792, first_k_dense_replace: 2, conv_L_cache: 3,
               max_position_embeddings: 128000}
  mamba: &pure_mamba
    aliases: *mamba_aliases
    shape: {heads: $mamba_expand * hidden_size, kv_heads: null, head_dim: 1, ffn: null}
    mixers: [{every: 1, then: mamba}]
    types: {mamba: {recurrence: *mamba, mlp: none}}
    modules: &mixer_modules {layers: [backbone.layers, model.layers], recurrence: mixer.in_proj,
                             recurrence_output: mixer.out_proj}
    defaults: {mamba_dt_rank: $hidden_size / 16, mamba_expand: 2, tie_word_embeddings: true, mamba_d_state: 16,
               mamba_d_conv: 4}
  falcon_mamba:
    <<: *pure_mamba
    shape: {heads: $intermediate_size, kv_heads: null, head_dim: 1, ffn: null}
    types: {mamba: {recurrence: {<<: *mamba, heads: $intermediate_size}, mlp: none}}
    defaults: {mamba_dt_rank: $hidden_size / 16, intermediate_size: $mamba_expand * hidden_size,
               tie_word_embeddings: true, mamba_d_state: 16, mamba_d_conv: 4, mamba_expand: 2}
  mamba2:
    <<: *pure_mamba
    shape: {heads: $mamba_n_heads, kv_heads: null, ffn: null}
    types: {mamba: {recurrence: *mamba2, mlp: none}}
    defaults: {mamba_d_head: $head_dim, mamba_n_heads: 128, head_dim: 64, tie_word_embeddings: false, mamba_n_groups: 8,
               mamba_d_state: 128, mamba_d_conv: 4}
  nemotron_h:
    aliases: *mamba_aliases
    shape: {gated_mlp: false, layers: null}
    mixers:
      - {list: $hybrid_override_pattern, words: {M: mamba, "*": full_attention, "-": mlp, E: experts}}
      - {list: $layer_types, words: {linear_attention: mamba, moe: experts}}
    types:
      mamba: {recurrence: *mamba2, mlp: none}
      full_attention: {mlp: none}
      mlp: {attention: false, mlp: dense}
      experts:
        attention: false
        mlp: experts
        model:
          - *routed
          - {expert_hidden: $moe_latent_size, shared_experts: 1,
             shared_expert_ffn: $moe_shared_expert_intermediate_size}
    modules: {<<: *mixer_modules, attention: mixer.q_proj, attention_output: mixer.o_proj, mlp: mixer.up_proj,
              shared_experts: mixer.shared_experts.up_proj, experts: mixer.experts.0.up_proj}
    defaults: {hybrid_override_pattern: null, intermediate_size: 21504, num_key_value_heads: 8, head_dim: 128,
               tie_word_embeddings: false, num_nextn_predict_layers: 0, mamba_n_heads: 128, mamba_d_head: 64,
               mamba_n_groups: 8, mamba_d_state: 128, mamba_d_conv: 4, mamba_ssm_dtype: float32, n_routed_experts: 8,
               num_experts_per_tok: 2, moe_intermediate_size: 7688, moe_latent_size: null,
               moe_shared_expert_intermediate_size: 7688, max_position_embeddings: 4096}

# Other names of those families.
synonyms:
  deepseek_ref: deepseek_v4
  minimax_m1: minimax
  minimax_m3: minimax_m3_vl_text
  minimax_text_01: minimax

# Models with a vision tower, and their language model where the config does not name it.
multimodal:
  gemma3: {language: gemma3_text}
  gemma4:
    language: gemma4_text
    gated_vision: true
    # A conformer layer has two MLPs, attention with relative positions, and a convolution.
    audio: $24 * audio_config.num_hidden_layers * audio_config.hidden_size * audio_config.hidden_size
  kimi_k25: {language: deepseek_v3}
  kimi_k3: {language: kimi_linear}
  llama4: {language: llama4_text}
  llava: {language: llama}
  llava_next: {language: llama}
  minimax_m3_vl: {language: minimax_m3_vl_text}
  mistral3: {language: mistral, gated_vision: true}
  phi3_v: {language: phi3}
  qwen2_5_vl: {language: qwen2, gated_vision: true}
  qwen2_vl: {language: qwen2}
  qwen3_5: {language: qwen3_5_text}
  qwen3_5_moe: {language: qwen3_5_moe_text}
  qwen3_vl: {language: qwen3}
  qwen3_vl_moe: {language: qwen3_moe}
  step3p7: {language: step3p5}
