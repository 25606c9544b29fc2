description: Meta's Llama 2, 6.74 B parameters.
source: The config.json of meta-llama/Llama-2-7b-hf on Hugging Face.
layers: 32
hidden: 4096
ffn: 11008
heads: 32
kv_heads: 32
vocab: 32000
context_length: 4096
