# Two jobs on 792 GB200s and RoCE at 2:1, for three hours. The larger takes 16 of the 18 trays of eight racks.
name: two-jobs-nvl72
cluster:
  nodes:
    compute: {server: gb200-nvl72-tray, count: 198, nvlink_domain: 72}
  fabric: {kind: fat-tree, technology: roce, oversubscription: 2}
  storage: {bandwidth: 500 GB/s}
simulation: {until: 3 h}
jobs:
  moe:
    kind: training
    model: deepseek-v3
    gpus: 512
    parallel: {pipeline: 4, expert: 32, interleave: 4}
    precision: fp8
    seq_len: 4096
    global_batch: 8192
    tokens: 3e11
    placement:
      node_ids: [
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
        32, 33, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 54, 55, 56, 57, 58, 59, 60, 61, 62,
        63, 64, 65, 66, 67, 68, 69, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 90, 91, 92, 93,
        94, 95, 96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118,
        119, 120, 121, 122, 123, 126, 127, 128, 129, 130, 131, 132, 133, 134, 135, 136, 137, 138, 139, 140, 141]
  dense:
    kind: training
    model: llama-3.1-70b
    gpus: 64
    parallel: {tensor: 2, pipeline: 4, interleave: 5}
    precision: fp8
    seq_len: 8192
    global_batch: 512
    tokens: 4e10
