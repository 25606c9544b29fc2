# What each inference engine costs. tests/validation/constants/serving.yaml says which values are fitted. Memory is read
# from the engines' logs in tests/validation/kv-cache.csv. An architecture without measurements borrows a relative's.
x-all: &all
  architectures: &corrections
    ampere: &ampere {arithmetic_speed: 1.081, streaming_speed: 1.093}
    ampere-workstation: *ampere
    volta: *ampere
    turing: *ampere
    ada: &workstation {arithmetic_speed: 1.279, streaming_speed: 0.9867}
    ada-geforce: *workstation
    blackwell-workstation: {<<: *workstation, arithmetic_speed: 0.9449}
    blackwell: {arithmetic_speed: 1.111, streaming_speed: 1.175, kernel_floors: 0.8044}
    cdna3: &amd {arithmetic_speed: 0.8921, streaming_speed: 0.8767, kernel_floors: 1.254}
    cdna2: *amd
    cdna4: *amd
    xe-hpc: *amd
    generic: {arithmetic_speed: 0.8457, streaming_speed: 1.094}
x-language: &language
  <<: *all
  all_reduce_latency: 4.771 us
  all_reduce_efficiency: 0.5942
  overlap_efficiency: 0.8051
  proposal_overhead: 0.9298 ms
  handover_overhead: 55.34 ms
  latent_attention_speed: 0.8261
  latent_launches: 25.67
  int4_speed: 1
  unfused_fp4_quantization: 0.9406
  expert_imbalance: 0.2405
  expert_startup: 344.1
  balanced_skew: 0.2107
x-current: &current
  <<: *language
  schedules_ahead: true
  host_overlap: 0.794
  opening_tokens: 1024
  tokenizing: 2.283 us
  sampling_traffic: 30.11 B
  all_reduce_wait: 0 us
  decode_attention_speed: 1.096
  grouped_query_cost: 0.03081
  expert_skew: 1.482
x-2024: &of-2024
  <<: *language
  expert_speed: 0.876
  elementwise_traffic: 1.431
  sampling_traffic: 38.17 B
  all_reduce_wait: 8.088 us
  decode_attention_speed: 1.024
  grouped_query_cost: 0.07782
  expert_skew: 2.767
x-vllm-memory: &vllm-memory
  runtime_memory: 0.25 GiB
  collective_memory: 1.1 GiB  # 0.3 in vLLM 0.11 and 0.15, and 1.85 in 0.19
  graph_memory: 16 MiB
  sampling_memory: 15 B
serving-software:
  vllm:
    <<: [*current, *vllm-memory]
    pcie_all_reduce_efficiency: &over-pcie 0.1738
    request_overhead: 8.966 ms
    elementwise_traffic: 3.403
    expert_speed: 0.8129
    iteration_overhead: 1.512 ms
    sequence_overhead: 15.87 us
    kernel_launch: 68.12 us
    expert_launches: 0.4626
    arithmetic_speed: 0.9316
    kernel_floors: 0.9754
    unfused_quantization: &vllm-quantization 0.5105
  vllm-2024:
    <<: [*of-2024, *vllm-memory]
    pcie_all_reduce_efficiency: *over-pcie
    graph_memory: 0 B  # its graphs were outside its budget
    request_overhead: 5 ms
    iteration_overhead: 1.594 ms
    sequence_overhead: 62.86 us
    kernel_launch: 57.15 us
    expert_launches: 8
    arithmetic_speed: 0.9149
    kernel_floors: 1.176
    unfused_quantization: *vllm-quantization
  tensorrt-llm:
    <<: *current
    request_overhead: 12.78 ms
    elementwise_traffic: 1.374
    expert_speed: 0.8958
    runtime_memory: &tensorrt-memory 2.75 GB
    iteration_overhead: 1.022 ms
    sequence_overhead: 27.32 us
    kernel_launch: 46.58 us
    expert_launches: 0
    arithmetic_speed: 1.096
    kernel_floors: 1.069
    unfused_quantization: 0.5539
  tensorrt-llm-2024:
    <<: *of-2024
    opening_tokens: 1024
    runtime_memory: *tensorrt-memory
    request_overhead: 1 ms
    iteration_overhead: 0.5614 ms
    sequence_overhead: 2.278 us
    kernel_launch: 8 us
    kernel_floors: 1.227
    unfused_quantization: 0.1452
  sglang:
    <<: *current
    request_overhead: 29.56 ms
    elementwise_traffic: 1.419
    expert_speed: 0.6341
    architectures:
      <<: *corrections
      cdna3: &sglang-amd {<<: *amd, kernel_floors: 3.617, expert_speed: 0.9852}
      cdna2: *sglang-amd
      cdna4: *sglang-amd
    pcie_all_reduce_efficiency: *over-pcie
    handover_overhead: 49.1 ms
    runtime_memory: 0.45 GiB
    collective_memory: 1.55 GiB
    graph_memory: 16 MiB
    iteration_overhead: 3.004 ms
    sequence_overhead: 33.42 us
    kernel_launch: 37.11 us
    expert_launches: 8.355
    arithmetic_speed: 0.9404
    kernel_floors: 1.056
    unfused_quantization: 0.2309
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
