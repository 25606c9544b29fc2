description: Alibaba's Qwen3, 32.8 B parameters.
source: The config.json of Qwen/Qwen3-32B on Hugging Face.
layers: 64
hidden: 5120
ffn: 25600
heads: 64
kv_heads: 8
vocab: 151936
head_dim: 128
context_length: 40960
