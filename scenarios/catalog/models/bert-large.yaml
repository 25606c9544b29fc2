description: Google's BERT-large encoder, 334 M parameters without its pooler.
source: The config.json of google-bert/bert-large-uncased on Hugging Face.
layers: 24
hidden: 1024
heads: 16
vocab: 30522
gated_mlp: false
tied_embeddings: true
causal: false
learned_positions: 512
biases: {qkv: true, output: true, mlp: true, norm: true}
context_length: 512
