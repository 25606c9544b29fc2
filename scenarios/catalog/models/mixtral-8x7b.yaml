description: Mistral's mixture of 8 experts, 46.7 B parameters, 12.9 B active.
source: The config.json of mistralai/Mixtral-8x7B-v0.1 on Hugging Face.
layers: 32
hidden: 4096
ffn: 14336
heads: 32
kv_heads: 8
vocab: 32000
experts: 8
top_k: 2
context_length: 32768
