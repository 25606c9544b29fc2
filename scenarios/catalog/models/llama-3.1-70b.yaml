description: Meta's Llama 3.1, 70.6 B parameters.
source: The config.json of meta-llama/Llama-3.1-70B on Hugging Face.
layers: 80
hidden: 8192
ffn: 28672
heads: 64
kv_heads: 8
vocab: 128256
context_length: 131072
