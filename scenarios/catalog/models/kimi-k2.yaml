description: Moonshot's Kimi K2 with 384 experts, 1,026 B parameters, 32.9 B active.
source: The config.json of moonshotai/Kimi-K2-Instruct on Hugging Face.
layers: 61
hidden: 7168
ffn: 18432
heads: 64
head_dim: 128
mla: {kv_rank: 512, q_rank: 1536, rope_dim: 64, v_dim: 128}
vocab: 163840
experts: 384
top_k: 8
expert_ffn: 2048
shared_experts: 1
dense_layers: 1
context_length: 131072
