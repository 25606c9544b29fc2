description: Meta's Llama 2, 69.0 B parameters.
source: The config.json of meta-llama/Llama-2-70b-hf on Hugging Face.
layers: 80
hidden: 8192
ffn: 28672
heads: 64
kv_heads: 8
vocab: 32000
context_length: 4096
