base: two-jobs-nvl72.yaml
name: two-jobs-with-checkpoints
jobs:
  moe: {checkpoint: {interval: 30 min, async: true}}
  dense: {checkpoint: {interval: 30 min, async: true}}
