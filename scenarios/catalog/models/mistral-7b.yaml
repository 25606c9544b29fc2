description: Mistral 7B v0.1, 7.24 B parameters, with a sliding window on every layer.
source: The config.json of mistralai/Mistral-7B-v0.1 on Hugging Face.
layers: 32
hidden: 4096
ffn: 14336
heads: 32
kv_heads: 8
vocab: 32000
sliding_window: 4096
context_length: 32768
