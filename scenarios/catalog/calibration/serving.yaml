# What each inference engine costs. tests/validation/constants/serving.yaml says which values are fitted. Memory is read
# from the engines' logs in tests/validation/kv-cache.csv. An architecture without measurements borrows a relative's.
x-all: &all
  architectures: &corrections
    ampere: &ampere {arithmetic_speed: 1.106, streaming_speed: 1.081}
    ampere-workstation: *ampere
    volta: *ampere
    turing: *ampere
    ada: &workstation {arithmetic_speed: 1.219, streaming_speed: 0.94}
    ada-geforce: *workstation
    blackwell-workstation: {<<: *workstation, arithmetic_speed: 0.9149}
    blackwell: {arithmetic_speed: 1.039, streaming_speed: 1.144, kernel_floors: 0.7407}
    cdna3: &amd {arithmetic_speed: 0.8177, streaming_speed: 0.8869, kernel_floors: 1.143}
    cdna2: *amd
    cdna4: *amd
    xe-hpc: *amd
    generic: {arithmetic_speed: 0.8487, streaming_speed: 1.098}
x-language: &language
  <<: *all
  all_reduce_latency: 5.495 us
  all_reduce_efficiency: 0.7728
  overlap_efficiency: 0.8658
  proposal_overhead: 0.775 ms
  handover_overhead: 48.36 ms
  latent_attention_speed: 0.7963
  latent_launches: 26.68
  int4_speed: 1
  unfused_fp4_quantization: 0.9977
  expert_imbalance: 0.5661
  expert_arithmetic: 0.6908
  expert_startup: 396.5
  balanced_skew: 0.2195
x-current: &current
  <<: *language
  schedules_ahead: true
  host_overlap: 0.7131
  opening_tokens: 1024
  elementwise_traffic: 1.534
  tokenizing: 2.353 us
  sampling_traffic: 49.16 B
  all_reduce_wait: 0 us
  decode_attention_speed: 1.099
  grouped_query_cost: 0.02143
  expert_skew: 1.346
x-2024: &of-2024
  <<: *language
  expert_speed: 1.1
  elementwise_traffic: 1.335
  sampling_traffic: 36.46 B
  all_reduce_wait: 8.067 us
  decode_attention_speed: 1.027
  grouped_query_cost: 0.08358
  expert_skew: 3
x-vllm-memory: &vllm-memory
  runtime_memory: 0.25 GiB
  collective_memory: 1.1 GiB  # 0.3 in vLLM 0.11 and 0.15, and 1.85 in 0.19
  graph_memory: 16 MiB
  sampling_memory: 15 B
serving-software:
  vllm:
    <<: [*current, *vllm-memory]
    pcie_all_reduce_efficiency: &over-pcie 0.1677
    request_overhead: 9.587 ms
    expert_speed: 0.8834
    iteration_overhead: 0.7672 ms
    sequence_overhead: 23.03 us
    kernel_launch: 68.56 us
    expert_launches: 0
    arithmetic_speed: 0.8724
    kernel_floors: 1.052
    unfused_quantization: &vllm-quantization 0.5441
  vllm-2024:
    <<: [*of-2024, *vllm-memory]
    pcie_all_reduce_efficiency: *over-pcie
    graph_memory: 0 B  # its graphs were outside its budget
    request_overhead: 5 ms
    iteration_overhead: 1.583 ms
    sequence_overhead: 63.41 us
    kernel_launch: 57.15 us
    expert_launches: 8
    arithmetic_speed: 0.9131
    kernel_floors: 1.167
    unfused_quantization: *vllm-quantization
  tensorrt-llm:
    <<: *current
    architectures:
      <<: *corrections
      blackwell-workstation: {<<: *workstation, arithmetic_speed: 1.041}
    request_overhead: 13.67 ms
    expert_speed: 1.057
    runtime_memory: &tensorrt-memory 2.64 GB
    iteration_overhead: 0.6617 ms
    sequence_overhead: 23.55 us
    kernel_launch: 47.22 us
    expert_launches: 0
    arithmetic_speed: 1.093
    kernel_floors: 1.094
    unfused_quantization: 0.5059
  tensorrt-llm-2024:
    <<: *of-2024
    opening_tokens: 1024
    runtime_memory: *tensorrt-memory
    request_overhead: 1 ms
    iteration_overhead: 0.4951 ms
    sequence_overhead: 2.506 us
    kernel_launch: 8 us
    kernel_floors: 1.313
    unfused_quantization: 0.1355
  sglang:
    <<: *current
    request_overhead: 33.78 ms
    expert_speed: 0.8029
    architectures:
      <<: *corrections
      cdna3: &sglang-amd {<<: *amd, kernel_floors: 3.398, expert_speed: 0.8941}
      cdna2: *sglang-amd
      cdna4: *sglang-amd
    pcie_all_reduce_efficiency: *over-pcie
    handover_overhead: 44.9 ms
    runtime_memory: 0.45 GiB
    collective_memory: 1.55 GiB
    graph_memory: 16 MiB
    iteration_overhead: 3.026 ms
    sequence_overhead: 33.69 us
    kernel_launch: 33.78 us
    expert_launches: 10.95
    arithmetic_speed: 1.032
    kernel_floors: 1.141
    unfused_quantization: 0.2117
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
