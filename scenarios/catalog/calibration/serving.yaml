# What each inference engine costs. tests/validation/constants/serving.yaml says which values are fitted. Memory is read
# from the engines' logs in tests/validation/kv-cache.csv. An architecture without measurements borrows a relative's.
x-all: &all
  architectures: &corrections
    ampere: &ampere {arithmetic_speed: 1.091, streaming_speed: 1.082}
    ampere-workstation: *ampere
    volta: *ampere
    turing: *ampere
    ada: &workstation {arithmetic_speed: 1.194, streaming_speed: 0.9878}
    ada-geforce: *workstation
    blackwell-workstation: {<<: *workstation, arithmetic_speed: 0.803}
    blackwell: &blackwell {arithmetic_speed: 0.9876, streaming_speed: 1.173, kernel_floors: 0.8335}
    cdna3: &amd {arithmetic_speed: 0.7802, streaming_speed: 0.8797, kernel_floors: 1.237}
    cdna2: *amd
    cdna4: *amd
    xe-hpc: *amd
    generic: {arithmetic_speed: 0.8487, streaming_speed: 1.081}
x-language: &language
  <<: *all
  all_reduce_latency: 5.398 us
  all_reduce_efficiency: 0.5808
  overlap_efficiency: 0.8159
  proposal_overhead: 0.8084 ms
  handover_overhead: 228.2 ms
  latent_attention_speed: 0.8026
  latent_launches: 8.878
  int4_speed: 1
  unfused_fp4_quantization: 0.9377
  expert_imbalance: 0.5687
  expert_startup: 486
  balanced_skew: 0.08764
x-current: &current
  <<: *language
  schedules_ahead: true
  host_overlap: 0.7075
  opening_tokens: 1024
  elementwise_traffic: 1.808
  expert_arithmetic: 0.7084
  tokenizing: 2.719 us
  sampling_traffic: 62.8 B
  all_reduce_wait: 0 us
  decode_attention_speed: 1.113
  grouped_query_cost: 0.02241
  expert_skew: 1.619
x-2024: &of-2024
  <<: *language
  expert_speed: 0.9945
  elementwise_traffic: 1.371
  sampling_traffic: 38.35 B
  all_reduce_wait: 7.776 us
  decode_attention_speed: 1.019
  grouped_query_cost: 0.08089
  expert_arithmetic: 0.8084
  expert_skew: 2.651
x-vllm-memory: &vllm-memory
  runtime_memory: 0.25 GiB
  collective_memory: 1.1 GiB  # 0.3 in vLLM 0.11 and 0.15, and 1.85 in 0.19
  graph_memory: 16 MiB
  sampling_memory: 15 B
serving-software:
  vllm:
    <<: [*current, *vllm-memory]
    pcie_all_reduce_efficiency: &over-pcie 0.1638
    request_overhead: 10.9 ms
    expert_speed: 0.8476
    iteration_overhead: 1.134 ms
    sequence_overhead: 23.78 us
    kernel_launch: 49.63 us
    expert_launches: 3.939
    kernel_floors: 0.9716
    unfused_quantization: &vllm-quantization 0.4957
  vllm-2024:
    <<: [*of-2024, *vllm-memory]
    pcie_all_reduce_efficiency: *over-pcie
    graph_memory: 0 B  # its graphs were outside its budget
    request_overhead: 5 ms
    iteration_overhead: 1.578 ms
    sequence_overhead: 62.42 us
    kernel_launch: 57.15 us
    expert_launches: 8
    arithmetic_speed: 0.916
    kernel_floors: 1.158
    unfused_quantization: *vllm-quantization
  tensorrt-llm:
    <<: *current
    architectures:
      <<: *corrections
      blackwell: {<<: *blackwell, arithmetic_speed: 1.076}
      blackwell-workstation: {<<: *workstation, arithmetic_speed: 1.054}
    request_overhead: 12.15 ms
    expert_speed: 1.039
    runtime_memory: &tensorrt-memory 2.508 GB
    iteration_overhead: 0.9035 ms
    sequence_overhead: 22.64 us
    kernel_launch: 47.23 us
    latent_launches: 26.9
    expert_launches: 0
    arithmetic_speed: 1.112
    kernel_floors: 1.006
    unfused_quantization: 0.4932
  tensorrt-llm-2024:
    <<: *of-2024
    opening_tokens: 1024
    runtime_memory: *tensorrt-memory
    request_overhead: 1 ms
    iteration_overhead: 0.5451 ms
    sequence_overhead: 2.255 us
    kernel_launch: 8 us
    arithmetic_speed: 1.004
    streaming_speed: 1.038
    kernel_floors: 1.297
    unfused_quantization: 0.1611
  sglang:
    <<: *current
    request_overhead: 13.56 ms
    expert_speed: 0.7788
    architectures:
      <<: *corrections
      cdna3: &sglang-amd {<<: *amd, kernel_floors: 3.525, expert_speed: 0.9426}
      cdna2: *sglang-amd
      cdna4: *sglang-amd
    pcie_all_reduce_efficiency: *over-pcie
    handover_overhead: 36.88 ms
    runtime_memory: 0.45 GiB
    collective_memory: 1.55 GiB
    graph_memory: 16 MiB
    iteration_overhead: 3.662 ms
    sequence_overhead: 31.74 us
    kernel_launch: 57.2 us
    expert_launches: 11.76
    arithmetic_speed: 1.053
    kernel_floors: 1.095
    unfused_quantization: 0.1524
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
