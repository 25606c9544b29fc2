# The search for a layout of DeepSeek-V3 on 11 racks of 72 GB200s, and the run of the one that it finds.
name: auto-layout-nvl72
cluster:
  nodes:
    compute: {server: gb200-nvl72-tray, count: 198, nvlink_domain: 72}
  fabric: {kind: fat-tree, technology: roce, oversubscription: 2}
jobs:
  moe:
    kind: training
    model: deepseek-v3
    gpus: 792
    parallel: auto
    precision: fp8
    seq_len: 4096
    global_batch: 7680
    tokens: 14.8e12
