# What each inference engine costs. tests/validation/constants/serving.yaml says which values are fitted. Memory is read
# from the engines' logs in tests/validation/kv-cache.csv. An architecture without measurements borrows a relative's.
x-all: &all
  architectures: &corrections
    ampere: &ampere {arithmetic_speed: 1.115, streaming_speed: 1.096}
    ampere-workstation: *ampere
    volta: *ampere
    turing: *ampere
    ada: &workstation {arithmetic_speed: 1.1, streaming_speed: 0.9609}
    ada-geforce: *workstation
    blackwell-workstation: {<<: *workstation, arithmetic_speed: 0.866}
    blackwell: {arithmetic_speed: 1.001, streaming_speed: 1.199, kernel_floors: 0.7641}
    cdna3: &amd {arithmetic_speed: 0.8452, streaming_speed: 0.8829, kernel_floors: 1.237}
    cdna2: *amd
    cdna4: *amd
    xe-hpc: *amd
    generic: {arithmetic_speed: 0.87, streaming_speed: 1.134}
x-language: &language
  <<: *all
  all_reduce_latency: 6.397 us
  all_reduce_efficiency: 0.5583
  overlap_efficiency: 0.8292
  proposal_overhead: 1.245 ms
  handover_overhead: 55.68 ms
  latent_attention_speed: 0.8292
  latent_launches: 25.55
  int4_speed: 1
  unfused_fp4_quantization: 0.876
  expert_imbalance: 0.284
  expert_arithmetic: 0.6824
  expert_startup: 376.3
  balanced_skew: 0.1801
x-current: &current
  <<: *language
  schedules_ahead: true
  host_overlap: 0.683
  opening_tokens: 1024
  elementwise_traffic: 1.38
  tokenizing: 2.12 us
  sampling_traffic: 41.65 B
  all_reduce_wait: 0 us
  decode_attention_speed: 1.044
  grouped_query_cost: 0.01237
  expert_skew: 1.16
x-2024: &of-2024
  <<: *language
  expert_speed: 1.1
  elementwise_traffic: 1.336
  sampling_traffic: 38.29 B
  all_reduce_wait: 7.523 us
  decode_attention_speed: 1.023
  grouped_query_cost: 0.07637
  expert_skew: 1.878
x-vllm-memory: &vllm-memory
  runtime_memory: 0.25 GiB
  collective_memory: 1.1 GiB  # 0.3 in vLLM 0.11 and 0.15, and 1.85 in 0.19
  graph_memory: 16 MiB
  sampling_memory: 15 B
serving-software:
  vllm:
    <<: [*current, *vllm-memory]
    pcie_all_reduce_efficiency: &over-pcie 0.161
    request_overhead: 9.512 ms
    expert_speed: 0.8922
    iteration_overhead: 0.9894 ms
    sequence_overhead: 21.29 us
    kernel_launch: 69.95 us
    expert_launches: 0
    arithmetic_speed: 0.92
    kernel_floors: 0.9518
    unfused_quantization: &vllm-quantization 0.46
  vllm-2024:
    <<: [*of-2024, *vllm-memory]
    pcie_all_reduce_efficiency: *over-pcie
    graph_memory: 0 B  # its graphs were outside its budget
    request_overhead: 5 ms
    iteration_overhead: 1.629 ms
    sequence_overhead: 62.01 us
    kernel_launch: 57.15 us
    expert_launches: 8
    arithmetic_speed: 0.9043
    kernel_floors: 1.184
    unfused_quantization: *vllm-quantization
  tensorrt-llm:
    <<: *current
    architectures:
      <<: *corrections
      blackwell-workstation: {<<: *workstation, arithmetic_speed: 1.05}
    request_overhead: 13.21 ms
    expert_speed: 1.066
    runtime_memory: &tensorrt-memory 2.575 GB
    iteration_overhead: 0.6972 ms
    sequence_overhead: 22.79 us
    kernel_launch: 47.96 us
    expert_launches: 0
    arithmetic_speed: 1.087
    kernel_floors: 1.149
    unfused_quantization: 0.4893
  tensorrt-llm-2024:
    <<: *of-2024
    opening_tokens: 1024
    runtime_memory: *tensorrt-memory
    request_overhead: 1 ms
    iteration_overhead: 0.5611 ms
    sequence_overhead: 1.965 us
    kernel_launch: 8 us
    kernel_floors: 1.251
    unfused_quantization: 0.1592
  sglang:
    <<: *current
    request_overhead: 34.09 ms
    expert_speed: 0.8037
    architectures:
      <<: *corrections
      cdna3: &sglang-amd {<<: *amd, kernel_floors: 3.293, expert_speed: 0.8918}
      cdna2: *sglang-amd
      cdna4: *sglang-amd
    pcie_all_reduce_efficiency: *over-pcie
    handover_overhead: 41.92 ms
    runtime_memory: 0.45 GiB
    collective_memory: 1.55 GiB
    graph_memory: 16 MiB
    iteration_overhead: 2.615 ms
    sequence_overhead: 34.09 us
    kernel_launch: 33.82 us
    expert_launches: 10.88
    arithmetic_speed: 0.9882
    kernel_floors: 1.16
    unfused_quantization: 0.2478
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
