description: OpenAI's GPT-3, 175 B parameters, with dense attention in every layer as Megatron-LM trains it.
source: Brown et al., Language Models are Few-Shot Learners (arXiv 2005.14165).
layers: 96
hidden: 12288
heads: 96
vocab: 50257
gated_mlp: false
tied_embeddings: true
learned_positions: 2048
biases: {qkv: true, output: true, mlp: true, norm: true}
context_length: 2048
