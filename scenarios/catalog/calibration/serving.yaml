# What each inference engine costs. tests/validation/constants/serving.yaml says which values are fitted. Memory is read
# from the engines' logs in tests/validation/kv-cache.csv. An architecture without measurements borrows a relative's.
x-all: &all
  architectures: &corrections
    ampere: &ampere {arithmetic_speed: 1.075, streaming_speed: 1.098}
    ampere-workstation: *ampere
    volta: *ampere
    turing: *ampere
    ada: &workstation {arithmetic_speed: 1.08, streaming_speed: 0.9482}
    ada-geforce: *workstation
    blackwell-workstation: {<<: *workstation, arithmetic_speed: 0.95}
    blackwell: {arithmetic_speed: 1.083, streaming_speed: 1.174, kernel_floors: 0.8109}
    cdna3: &amd {arithmetic_speed: 0.8695, streaming_speed: 0.8779, kernel_floors: 1.253}
    cdna2: *amd
    cdna4: *amd
    xe-hpc: *amd
    generic: {arithmetic_speed: 0.88, streaming_speed: 1.108}
x-language: &language
  <<: *all
  all_reduce_latency: 4.461 us
  all_reduce_efficiency: 0.6215
  overlap_efficiency: 0.8099
  proposal_overhead: 1.033 ms
  handover_overhead: 56.13 ms
  latent_attention_speed: 0.8186
  latent_launches: 25.63
  int4_speed: 1
  unfused_fp4_quantization: 0.7983
  expert_imbalance: 0.2565
  expert_startup: 382.1
  balanced_skew: 0.1986
x-current: &current
  <<: *language
  schedules_ahead: true
  host_overlap: 0.761
  opening_tokens: 1024
  elementwise_traffic: 1.683
  tokenizing: 2.582 us
  sampling_traffic: 31.64 B
  all_reduce_wait: 0 us
  decode_attention_speed: 1.07
  grouped_query_cost: 0.03606
  expert_skew: 1.527
x-2024: &of-2024
  <<: *language
  expert_speed: 0.8971
  elementwise_traffic: 1.424
  sampling_traffic: 37.45 B
  all_reduce_wait: 8.271 us
  decode_attention_speed: 1.031
  grouped_query_cost: 0.07708
  expert_skew: 2.653
x-vllm-memory: &vllm-memory
  runtime_memory: 0.25 GiB
  collective_memory: 1.1 GiB  # 0.3 in vLLM 0.11 and 0.15, and 1.85 in 0.19
  graph_memory: 16 MiB
  sampling_memory: 15 B
serving-software:
  vllm:
    <<: [*current, *vllm-memory]
    pcie_all_reduce_efficiency: &over-pcie 0.167
    request_overhead: 9.158 ms
    expert_speed: 0.804
    iteration_overhead: 1.278 ms
    sequence_overhead: 20.14 us
    kernel_launch: 70.89 us
    expert_launches: 0.158
    arithmetic_speed: 1
    narrow_speed: 0.85
    kernel_floors: 0.998
    unfused_quantization: &vllm-quantization 0.494
  vllm-2024:
    <<: [*of-2024, *vllm-memory]
    pcie_all_reduce_efficiency: *over-pcie
    graph_memory: 0 B  # its graphs were outside its budget
    request_overhead: 5 ms
    iteration_overhead: 1.609 ms
    sequence_overhead: 63.6 us
    kernel_launch: 57.15 us
    expert_launches: 8
    arithmetic_speed: 0.9151
    kernel_floors: 1.18
    unfused_quantization: *vllm-quantization
  tensorrt-llm:
    <<: *current
    request_overhead: 11.94 ms
    expert_speed: 0.902
    runtime_memory: &tensorrt-memory 2.663 GB
    iteration_overhead: 1.436 ms
    sequence_overhead: 25.54 us
    kernel_launch: 46.54 us
    expert_launches: 0
    arithmetic_speed: 1.05
    narrow_speed: 1
    kernel_floors: 1.087
    unfused_quantization: 0.507
  tensorrt-llm-2024:
    <<: *of-2024
    opening_tokens: 1024
    runtime_memory: *tensorrt-memory
    request_overhead: 1 ms
    iteration_overhead: 0.5765 ms
    sequence_overhead: 2.268 us
    kernel_launch: 8 us
    kernel_floors: 1.234
    unfused_quantization: 0.1359
  sglang:
    <<: *current
    request_overhead: 28.93 ms
    expert_speed: 0.6389
    architectures:
      <<: *corrections
      cdna3: &sglang-amd {<<: *amd, kernel_floors: 3.726, expert_speed: 0.9891}
      cdna2: *sglang-amd
      cdna4: *sglang-amd
    pcie_all_reduce_efficiency: *over-pcie
    handover_overhead: 49.91 ms
    runtime_memory: 0.45 GiB
    collective_memory: 1.55 GiB
    graph_memory: 16 MiB
    iteration_overhead: 3.025 ms
    sequence_overhead: 33.22 us
    kernel_launch: 37.43 us
    expert_launches: 8.065
    arithmetic_speed: 0.95
    narrow_speed: 0.95
    kernel_floors: 1.026
    unfused_quantization: 0.2165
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
