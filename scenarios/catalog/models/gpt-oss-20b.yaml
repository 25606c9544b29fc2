description: OpenAI's gpt-oss with 32 experts, 20.9 B parameters, 3.6 B active.
source: >-
  The config.json of openai/gpt-oss-20b on Hugging Face. The active count leaves out the input embedding. The released
  experts are in MXFP4 and the rest in bf16.
layers: 24
hidden: 2880
ffn: 2880
heads: 64
kv_heads: 8
head_dim: 64
vocab: 201088
sliding_window: 128
full_attention_every: 2
experts: 32
top_k: 4
biases: {qkv: true, output: true, mlp: true}
context_length: 131072
quantization: {weights: fp4, weights_only: true, group_size: 32, unquantized: [attention]}
