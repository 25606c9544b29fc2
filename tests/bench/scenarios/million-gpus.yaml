# Llama 3.1 405B on 1,048,576 GPUs, the most that a cluster may have.
name: million-gpus
cluster:
  nodes:
    compute: {server: dgx-h100, count: 131072}
  fabric: {kind: rail-optimized}
simulation: {memory_check: warn}  # with FP32 gradients it is 7% over
jobs:
  train:
    kind: training
    model: llama-3.1-405b
    gpus: 1048576
    parallel: {tensor: 8, pipeline: 16}
    seq_len: 8192
    global_batch: 131072
    steps: 10000
