description: Alibaba's Qwen3 with 128 experts, 235 B parameters, 22.2 B active.
source: The config.json of Qwen/Qwen3-235B-A22B on Hugging Face.
layers: 94
hidden: 4096
ffn: 12288
heads: 64
kv_heads: 4
vocab: 151936
head_dim: 128
experts: 128
top_k: 8
expert_ffn: 1536
context_length: 40960
