# A month of failures for 16,384 GPUs on RoCE.
name: failures-roce
cluster:
  nodes:
    compute: {server: dgx-h100, count: 2064}
  fabric: {kind: rail-optimized, technology: roce}
  storage: {bandwidth: 2 TB/s}
failures:
  gpu: {mtbf: 4022 d, repair: 12 h}
  node: {mtbf: 674 d, repair: 12 h}
  spares: 16
simulation: {until: 30 d, memory_check: warn}  # with FP32 gradients it is 7% over
jobs:
  train:
    kind: training
    model: llama-3.1-405b
    gpus: 16384
    parallel: {tensor: 8, pipeline: 16}
    seq_len: 8192
    global_batch: 2048
    steps: 10000000
    checkpoint: {overhead: 10 s}
