# Written by tests/validation/record.py.
description: The error on published measurements of serving, as shares
command: tests/validation/fit.py serving --leave-out --record
figures:
  speed:
    meaning: a service's speed
    fitted_when_left_out: 0.086
    rows: 610
    fitted: 0.086
    left_out: 0.17
    sources:
      aic-sglang: {rows: 34, fitted: 0.12, left_out: 0.127}
      aic-silicon: {rows: 60, fitted: 0.065, left_out: 0.075}
      anl-bench: {rows: 60, fitted: 0.063, left_out: 0.069}
      blis: {rows: 21, fitted: 0.06, left_out: 0.201}
      cloudrift: {rows: 4, fitted: 0.069, left_out: 0.144}
      dstack-pd: {rows: 27, fitted: 0.142, left_out: 0.278}
      inferencemax: {rows: 60, fitted: 0.074, left_out: 0.103}
      inferencex-dsr1: {rows: 40, fitted: 0.113, left_out: 0.123}
      inferencex-gptoss: {rows: 30, fitted: 0.091, left_out: 0.101}
      inferencex-nvl72: {rows: 40, fitted: 0.118, left_out: 0.138}
      llmservingsim: {rows: 4, fitted: 0.013, left_out: 0.17}
      lmsys-ep: {rows: 12, fitted: 0.081, left_out: 0.154}
      mlperf-trtllm: {rows: 28, fitted: 0.129, left_out: 0.232}
      mlperf-vision: {rows: 10, fitted: 0.113, left_out: 0.161}
      qwen-speed: {rows: 33, fitted: 0.054, left_out: 0.096}
      rocm-vllm: {rows: 20, fitted: 0.076, left_out: 0.136}
      sgl-cookbook-amd: {rows: 13, fitted: 0.117, left_out: 0.801}
      trtllm-0.11: {rows: 60, fitted: 0.093, left_out: 0.107}
      trtllm-0.9: {rows: 24, fitted: 0.076, left_out: 0.091}
      vllm-spec: {rows: 30, fitted: 0.056, left_out: 0.094}
  ttft:
    meaning: the time to first token
    fitted_when_left_out: 0.198
    rows: 371
    fitted: 0.198
    left_out: 0.276
    sources:
      aic-sglang: {rows: 34, fitted: 0.191, left_out: 0.211}
      aic-silicon: {rows: 60, fitted: 0.085, left_out: 0.126}
      blis: {rows: 21, fitted: 0.101, left_out: 0.235}
      cloudrift: {rows: 4, fitted: 0.061, left_out: 0.177}
      dstack-pd: {rows: 27, fitted: 0.427, left_out: 0.462}
      inferencemax: {rows: 60, fitted: 0.123, left_out: 0.131}
      inferencex-dsr1: {rows: 40, fitted: 0.329, left_out: 0.354}
      inferencex-gptoss: {rows: 30, fitted: 0.13, left_out: 0.239}
      inferencex-nvl72: {rows: 40, fitted: 0.193, left_out: 0.289}
      llmservingsim: {rows: 4, fitted: 0.011, left_out: 0.216}
      mlperf-trtllm: {rows: 17, fitted: 0.543, left_out: 0.694}
      sgl-cookbook-amd: {rows: 13, fitted: 0.474, left_out: 0.509}
      trtllm-0.9: {rows: 15, fitted: 0.044, left_out: 0.07}
      vllm-spec: {rows: 6, fitted: 0.054, left_out: 0.156}
