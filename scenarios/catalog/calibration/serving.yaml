# What each inference engine costs. tests/validation/constants/serving.yaml says which values are fitted. Memory is read
# from the engines' logs in tests/validation/kv-cache.csv. An architecture without measurements borrows a relative's.
x-all: &all
  architectures: &corrections
    ampere: &ampere {arithmetic_speed: 1.149, streaming_speed: 1.12}
    ampere-workstation: *ampere
    volta: *ampere
    turing: *ampere
    ada: &workstation {arithmetic_speed: 1.075, streaming_speed: 1.018}
    ada-geforce: *workstation
    blackwell-workstation: *workstation
    blackwell: {arithmetic_speed: 1.236, streaming_speed: 1.248, kernel_floors: 0.899}
    cdna3: &amd {arithmetic_speed: 0.8819, streaming_speed: 0.9137, kernel_floors: 1.24}
    cdna2: *amd
    cdna4: *amd
    xe-hpc: *amd
    generic: {arithmetic_speed: 0.8792, streaming_speed: 1.124}
x-language: &language
  <<: *all
  all_reduce_latency: 5.328 us
  all_reduce_efficiency: 0.7
  overlap_efficiency: 0.7422
  proposal_overhead: 0.9777 ms
  handover_overhead: 89.45 ms
  latent_attention_speed: 0.8069
  latent_launches: 15
  int4_speed: 0.9916
  unfused_fp4_quantization: 0.5529
  expert_imbalance: 0.453
  expert_startup: 200
  balanced_skew: 0.2229
x-current: &current
  <<: *language
  schedules_ahead: true
  host_overlap: 0.7583
  opening_tokens: 1024
  tokenizing: 3.955 us
  sampling_traffic: 50.09 B
  all_reduce_wait: 1.353 us
  decode_attention_speed: 0.9124
  grouped_query_cost: 0.02114
  expert_skew: 1.128
x-2024: &of-2024
  <<: *language
  expert_speed: 0.88
  elementwise_traffic: 1.7
  sampling_traffic: 33.94 B
  all_reduce_wait: 8.595 us
  decode_attention_speed: 0.9208
  grouped_query_cost: 0.07342
  expert_skew: 2
x-vllm-memory: &vllm-memory
  runtime_memory: 0.25 GiB
  collective_memory: 1.1 GiB  # 0.3 in vLLM 0.11 and 0.15, and 1.85 in 0.19
  graph_memory: 16 MiB
  sampling_memory: 15 B
serving-software:
  vllm:
    <<: [*current, *vllm-memory]
    pcie_all_reduce_efficiency: &over-pcie 0.3
    request_overhead: 7 ms
    elementwise_traffic: 1.6
    expert_speed: 0.9
    iteration_overhead: 0.9948 ms
    sequence_overhead: 13.51 us
    kernel_launch: 58.94 us
    expert_launches: 0
    arithmetic_speed: 0.9
    kernel_floors: 0.931
    unfused_quantization: &vllm-quantization 0.4956
  vllm-2024:
    <<: [*of-2024, *vllm-memory]
    pcie_all_reduce_efficiency: *over-pcie
    graph_memory: 0 B  # its graphs were outside its budget
    request_overhead: 5 ms
    iteration_overhead: 2.058 ms
    sequence_overhead: 70.81 us
    kernel_launch: 57.15 us
    expert_launches: 8
    arithmetic_speed: 0.96
    kernel_floors: 0.9858
    unfused_quantization: *vllm-quantization
  tensorrt-llm:
    <<: *current
    request_overhead: 20 ms
    elementwise_traffic: 1.3
    expert_speed: 0.9
    runtime_memory: &tensorrt-memory 3.864 GB
    iteration_overhead: 1.555 ms
    sequence_overhead: 26.02 us
    kernel_launch: 45.24 us
    expert_launches: 0.6865
    arithmetic_speed: 1.023
    kernel_floors: 0.8839
    unfused_quantization: 0.3696
  tensorrt-llm-2024:
    <<: *of-2024
    opening_tokens: 1024
    runtime_memory: *tensorrt-memory
    request_overhead: 1 ms
    iteration_overhead: 0.3785 ms
    sequence_overhead: 2.309 us
    kernel_launch: 8 us
    kernel_floors: 1.093
    unfused_quantization: 0.1053
  sglang:
    <<: *current
    request_overhead: 20 ms
    elementwise_traffic: 1.6
    expert_speed: 0.9
    architectures:
      <<: *corrections
      cdna3: &sglang-amd {<<: *amd, kernel_floors: 3.011, expert_speed: 0.9898}
      cdna2: *sglang-amd
      cdna4: *sglang-amd
    pcie_all_reduce_efficiency: *over-pcie
    handover_overhead: 30 ms
    runtime_memory: 0.45 GiB
    collective_memory: 1.55 GiB
    graph_memory: 16 MiB
    iteration_overhead: 1.758 ms
    sequence_overhead: 15.49 us
    kernel_launch: 65 us
    expert_launches: 6
    arithmetic_speed: 0.9479
    kernel_floors: 1.279
    unfused_quantization: 0.3083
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
