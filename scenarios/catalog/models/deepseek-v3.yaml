description: DeepSeek-V3 without its multi-token prediction module, 671 B parameters, 37.6 B active.
source: The config.json of deepseek-ai/DeepSeek-V3 on Hugging Face.
layers: 61
hidden: 7168
ffn: 18432
heads: 128
head_dim: 128
mla: {kv_rank: 512, q_rank: 1536, rope_dim: 64, v_dim: 128}
vocab: 129280
experts: 256
top_k: 8
expert_ffn: 2048
shared_experts: 1
dense_layers: 3
context_length: 163840
prediction_layers: 1
