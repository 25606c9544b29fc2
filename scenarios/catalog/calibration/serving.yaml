# What each inference engine costs. tests/validation/constants/serving.yaml says which values are fitted. Memory is read
# from the engines' logs in tests/validation/kv-cache.csv. An architecture without measurements borrows a relative's.
x-all: &all
  architectures: &corrections
    ampere: &ampere {arithmetic_speed: 1.082, streaming_speed: 1.076}
    ampere-workstation: *ampere
    volta: *ampere
    turing: *ampere
    ada: &workstation {arithmetic_speed: 1.204, streaming_speed: 0.9398}
    ada-geforce: *workstation
    blackwell-workstation: {<<: *workstation, arithmetic_speed: 0.9263}
    blackwell: {arithmetic_speed: 1.031, streaming_speed: 1.142, kernel_floors: 0.7288}
    cdna3: &amd {arithmetic_speed: 0.8199, streaming_speed: 0.8824, kernel_floors: 1.178}
    cdna2: *amd
    cdna4: *amd
    xe-hpc: *amd
    generic: {arithmetic_speed: 0.8503, streaming_speed: 1.093}
x-language: &language
  <<: *all
  all_reduce_latency: 5.369 us
  all_reduce_efficiency: 0.702
  overlap_efficiency: 0.8736
  proposal_overhead: 0.7809 ms
  handover_overhead: 87.71 ms
  latent_attention_speed: 0.7913
  latent_launches: 14.88
  int4_speed: 1
  unfused_fp4_quantization: 1
  expert_imbalance: 0.6445
  expert_startup: 370.9
  balanced_skew: 0.2182
x-current: &current
  <<: *language
  schedules_ahead: true
  host_overlap: 0.7263
  opening_tokens: 1024
  elementwise_traffic: 1.567
  expert_arithmetic: 0.6766
  tokenizing: 2.315 us
  sampling_traffic: 39.82 B
  all_reduce_wait: 0 us
  decode_attention_speed: 1.062
  grouped_query_cost: 0.01295
  expert_skew: 1.275
x-2024: &of-2024
  <<: *language
  expert_speed: 1.009
  elementwise_traffic: 1.37
  sampling_traffic: 38.27 B
  all_reduce_wait: 8.225 us
  decode_attention_speed: 1.022
  grouped_query_cost: 0.08193
  expert_arithmetic: 0.7882
  expert_skew: 2.657
x-vllm-memory: &vllm-memory
  runtime_memory: 0.25 GiB
  collective_memory: 1.1 GiB  # 0.3 in vLLM 0.11 and 0.15, and 1.85 in 0.19
  graph_memory: 16 MiB
  sampling_memory: 15 B
serving-software:
  vllm:
    <<: [*current, *vllm-memory]
    pcie_all_reduce_efficiency: &over-pcie 0.1651
    request_overhead: 9.647 ms
    expert_speed: 0.8829
    iteration_overhead: 0.8246 ms
    sequence_overhead: 28.22 us
    kernel_launch: 71.51 us
    expert_launches: 0
    arithmetic_speed: 0.8648
    kernel_floors: 1.003
    unfused_quantization: &vllm-quantization 0.5523
  vllm-2024:
    <<: [*of-2024, *vllm-memory]
    pcie_all_reduce_efficiency: *over-pcie
    graph_memory: 0 B  # its graphs were outside its budget
    request_overhead: 5 ms
    iteration_overhead: 1.571 ms
    sequence_overhead: 63.67 us
    kernel_launch: 57.15 us
    expert_launches: 8
    arithmetic_speed: 0.9197
    kernel_floors: 1.144
    unfused_quantization: *vllm-quantization
  tensorrt-llm:
    <<: *current
    architectures:
      <<: *corrections
      blackwell-workstation: {<<: *workstation, arithmetic_speed: 1.043}
    request_overhead: 13.63 ms
    expert_speed: 1.072
    runtime_memory: &tensorrt-memory 2.671 GB
    iteration_overhead: 1.031 ms
    sequence_overhead: 22.24 us
    kernel_launch: 46.96 us
    latent_launches: 26.78
    expert_launches: 0
    arithmetic_speed: 1.091
    kernel_floors: 1.054
    unfused_quantization: 0.5023
  tensorrt-llm-2024:
    <<: *of-2024
    opening_tokens: 1024
    runtime_memory: *tensorrt-memory
    request_overhead: 1 ms
    iteration_overhead: 0.5465 ms
    sequence_overhead: 2.541 us
    kernel_launch: 8 us
    arithmetic_speed: 1.002
    streaming_speed: 1.066
    kernel_floors: 1.346
    unfused_quantization: 0.1534
  sglang:
    <<: *current
    request_overhead: 33.88 ms
    expert_speed: 0.8002
    architectures:
      <<: *corrections
      cdna3: &sglang-amd {<<: *amd, kernel_floors: 3.536, expert_speed: 0.9361}
      cdna2: *sglang-amd
      cdna4: *sglang-amd
    pcie_all_reduce_efficiency: *over-pcie
    handover_overhead: 37.65 ms
    runtime_memory: 0.45 GiB
    collective_memory: 1.55 GiB
    graph_memory: 16 MiB
    iteration_overhead: 3.441 ms
    sequence_overhead: 32.85 us
    kernel_launch: 41.49 us
    expert_launches: 11.2
    arithmetic_speed: 1.041
    kernel_floors: 1.105
    unfused_quantization: 0.205
  triton:
    <<: *all
    runtime_memory: 1 GB
    request_overhead: 0.3 ms
    iteration_overhead: 0.1 ms
    kernel_launch: 3 us
    arithmetic_speed: 0.8
    convolution_efficiency: 1
    kernel_floors: 1.5
    elementwise_traffic: 1.2
  pytorch-eager:
    <<: *all
    runtime_memory: 1 GB
    iteration_overhead: 0.1 ms
    arithmetic_speed: 0.8
    kernel_floors: 1.5
