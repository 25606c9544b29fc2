description: Alibaba's Qwen3 with 128 experts, 30.5 B parameters, 3.35 B active.
source: The config.json of Qwen/Qwen3-30B-A3B on Hugging Face.
layers: 48
hidden: 2048
ffn: 6144
heads: 32
kv_heads: 4
vocab: 151936
head_dim: 128
experts: 128
top_k: 8
expert_ffn: 768
context_length: 40960
