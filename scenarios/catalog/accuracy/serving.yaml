# Written by tests/validation/record.py.
description: The error on published measurements of serving, as shares
command: tests/validation/fit.py serving --leave-out --record
figures:
  speed:
    meaning: a service's speed
    fitted_when_left_out: 0.089
    rows: 610
    fitted: 0.089
    left_out: 0.181
    sources:
      aic-sglang: {rows: 34, fitted: 0.126, left_out: 0.139}
      aic-silicon: {rows: 60, fitted: 0.057, left_out: 0.072}
      anl-bench: {rows: 60, fitted: 0.063, left_out: 0.069}
      blis: {rows: 21, fitted: 0.054, left_out: 0.176}
      cloudrift: {rows: 4, fitted: 0.058, left_out: 0.18}
      dstack-pd: {rows: 27, fitted: 0.147, left_out: 0.281}
      inferencemax: {rows: 60, fitted: 0.087, left_out: 0.113}
      inferencex-dsr1: {rows: 40, fitted: 0.121, left_out: 0.13}
      inferencex-gptoss: {rows: 30, fitted: 0.097, left_out: 0.114}
      inferencex-nvl72: {rows: 40, fitted: 0.128, left_out: 0.16}
      llmservingsim: {rows: 4, fitted: 0.059, left_out: 0.217}
      lmsys-ep: {rows: 12, fitted: 0.086, left_out: 0.163}
      mlperf-trtllm: {rows: 28, fitted: 0.126, left_out: 0.327}
      mlperf-vision: {rows: 10, fitted: 0.108, left_out: 0.163}
      qwen-speed: {rows: 33, fitted: 0.055, left_out: 0.103}
      rocm-vllm: {rows: 20, fitted: 0.077, left_out: 0.153}
      sgl-cookbook-amd: {rows: 13, fitted: 0.118, left_out: 0.783}
      trtllm-0.11: {rows: 60, fitted: 0.091, left_out: 0.104}
      trtllm-0.9: {rows: 24, fitted: 0.075, left_out: 0.09}
      vllm-spec: {rows: 30, fitted: 0.049, left_out: 0.073}
  ttft:
    meaning: the time to first token
    fitted_when_left_out: 0.191
    rows: 371
    fitted: 0.191
    left_out: 0.292
    sources:
      aic-sglang: {rows: 34, fitted: 0.192, left_out: 0.218}
      aic-silicon: {rows: 60, fitted: 0.082, left_out: 0.158}
      blis: {rows: 21, fitted: 0.136, left_out: 0.276}
      cloudrift: {rows: 4, fitted: 0.048, left_out: 0.207}
      dstack-pd: {rows: 27, fitted: 0.356, left_out: 0.433}
      inferencemax: {rows: 60, fitted: 0.127, left_out: 0.152}
      inferencex-dsr1: {rows: 40, fitted: 0.318, left_out: 0.338}
      inferencex-gptoss: {rows: 30, fitted: 0.158, left_out: 0.147}
      inferencex-nvl72: {rows: 40, fitted: 0.176, left_out: 0.375}
      llmservingsim: {rows: 4, fitted: 0.024, left_out: 0.209}
      mlperf-trtllm: {rows: 17, fitted: 0.525, left_out: 0.842}
      sgl-cookbook-amd: {rows: 13, fitted: 0.466, left_out: 0.52}
      trtllm-0.9: {rows: 15, fitted: 0.034, left_out: 0.069}
      vllm-spec: {rows: 6, fitted: 0.034, left_out: 0.142}
