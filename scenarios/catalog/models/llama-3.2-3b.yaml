description: Meta's Llama 3.2, 3.21 B parameters.
source: The config.json of meta-llama/Llama-3.2-3B on Hugging Face.
layers: 28
hidden: 3072
ffn: 8192
heads: 24
kv_heads: 8
vocab: 128256
tied_embeddings: true
context_length: 131072
