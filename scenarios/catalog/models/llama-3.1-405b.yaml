description: Meta's Llama 3.1, 406 B parameters.
source: The config.json of meta-llama/Llama-3.1-405B on Hugging Face.
layers: 126
hidden: 16384
ffn: 53248
heads: 128
kv_heads: 8
vocab: 128256
context_length: 131072
