# A day of a service with separate prefill and decode pools. Its KV caches cross the uplinks that a training job uses.
name: pools-beside-training
cluster:
  nodes:  # four to a leaf, in this order
    prefill: {server: dgx-h100, count: 1}
    training: {server: dgx-h100, count: 6}
    decode: {server: dgx-h100, count: 1}
  fabric: {kind: fat-tree, nodes_per_leaf: 4, uplinks: {count: 4, rate: 400 Gb/s}}
jobs:
  chat:
    kind: serving
    model: llama-2-7b
    precision: {weights: fp8}
    prefill: {replicas: 8, group: prefill}
    replicas: 8
    placement: {group: decode}
    requests:
      duration: 24 h
      arrival: {kind: poisson, rate: 40 /s}
      input_tokens: {uniform: [2000, 3900]}
      output_tokens: 100
    slo: {ttft: 200 ms}
  train:
    kind: training
    model: llama-3.1-8b
    gpus: 48
    placement: {group: training}
    zero: 3
    seq_len: 2048
    batch_per_replica: 1
    steps: 432000
