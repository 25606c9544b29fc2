description: Meta's Llama 3.2, 1.24 B parameters.
source: The config.json of meta-llama/Llama-3.2-1B on Hugging Face.
layers: 16
hidden: 2048
ffn: 8192
heads: 32
kv_heads: 8
vocab: 128256
tied_embeddings: true
context_length: 131072
