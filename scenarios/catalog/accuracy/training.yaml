# Written by tests/validation/record.py.
description: The error on published measurements of training, as shares
command: tests/validation/fit.py training --leave-out --record
figures:
  step_time:
    meaning: a transformer's step time
    fitted_when_left_out: 0.065
    rows: 530
    fitted: 0.065
    left_out: 0.104
    sources:
      amd-mi325x: {rows: 4, fitted: 0.063, left_out: 0.091}
      automodel: {rows: 2, fitted: 0.117, left_out: 0.189}
      dgxc-gb200: {rows: 11, fitted: 0.078, left_out: 0.094}
      dgxc-h100: {rows: 39, fitted: 0.038, left_out: 0.044}
      flagperf: {rows: 14, fitted: 0.063, left_out: 0.089}
      internevo: {rows: 46, fitted: 0.057, left_out: 0.057}
      korthikanti-2022: {rows: 8, fitted: 0.054, left_out: 0.074}
      llama3-paper: {rows: 3, fitted: 0.133, left_out: 0.165}
      llmfoundry-a100: {rows: 60, fitted: 0.059, left_out: 0.086}
      llmfoundry-h100: {rows: 39, fitted: 0.044, left_out: 0.076}
      llmq: {rows: 25, fitted: 0.045, left_out: 0.059}
      megatron-bridge: {rows: 13, fitted: 0.129, left_out: 0.144}
      megatron-h100: {rows: 9, fitted: 0.071, left_out: 0.101}
      megatron-sc21: {rows: 10, fitted: 0.03, left_out: 0.05}
      mlperf50-gb200: {rows: 7, fitted: 0.013, left_out: 0.083}
      mlperf50-h100: {rows: 5, fitted: 0.004, left_out: 0.014}
      modalities-mn5: {rows: 16, fitted: 0.034, left_out: 0.051}
      moe-folding: {rows: 36, fitted: 0.055, left_out: 0.072}
      moe-zoo-gb200: {rows: 3, fitted: 0.15, left_out: 0.208}
      moe-zoo-h100: {rows: 9, fitted: 0.088, left_out: 0.104}
      simumax-b200: {rows: 16, fitted: 0.045, left_out: 0.093}
      torchao-mi300x: {rows: 2, fitted: 0.003, left_out: 0.316}
      torchtitan: {rows: 14, fitted: 0.073, left_out: 0.102}
      vtrain-multi: {rows: 55, fitted: 0.071, left_out: 0.076}
      vtrain-single: {rows: 60, fitted: 0.131, left_out: 0.187}
      zero-bubble: {rows: 24, fitted: 0.037, left_out: 0.072}
