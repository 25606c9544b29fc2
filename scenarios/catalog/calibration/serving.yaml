# What each inference engine costs. tests/validation/constants/serving.yaml says which values are fitted. Memory is read
# from the engines' logs in tests/validation/kv-cache.csv. An architecture without measurements borrows a relative's.
x-all: &all
  architectures: &corrections
    ampere: &ampere {arithmetic_speed: 1.093, streaming_speed: 1.099}
    ampere-workstation: *ampere
    volta: *ampere
    turing: *ampere
    ada: &workstation {arithmetic_speed: 1.021, streaming_speed: 1.051}
    ada-geforce: *workstation
    blackwell-workstation: {<<: *workstation, arithmetic_speed: 1.1}
    blackwell: {arithmetic_speed: 1.195, streaming_speed: 1.136, kernel_floors: 0.8291}
    cdna3: &amd {arithmetic_speed: 0.9011, streaming_speed: 0.8692, kernel_floors: 1.259}
    cdna2: *amd
    cdna4: *amd
    xe-hpc: *amd
    generic: {arithmetic_speed: 0.8756, streaming_speed: 1.111}
x-language: &language
  <<: *all
  all_reduce_latency: 4.567 us
  all_reduce_efficiency: 0.6505
  overlap_efficiency: 0.7951
  proposal_overhead: 1.042 ms
  handover_overhead: 52.23 ms
  latent_attention_speed: 0.8519
  latent_launches: 26.7
  int4_speed: 0.9721
  unfused_fp4_quantization: 0.8229
  expert_imbalance: 0.349
  expert_startup: 272.7
  balanced_skew: 0.2392
x-current: &current
  <<: *language
  schedules_ahead: true
  host_overlap: 0.7442
  opening_tokens: 1024
  tokenizing: 3.075 us
  sampling_traffic: 51.39 B
  all_reduce_wait: 0 us
  decode_attention_speed: 1.014
  grouped_query_cost: 0.02535
  expert_skew: 1.541
x-2024: &of-2024
  <<: *language
  expert_speed: 0.8398
  elementwise_traffic: 1.293
  sampling_traffic: 38.62 B
  all_reduce_wait: 8.291 us
  decode_attention_speed: 1.013
  grouped_query_cost: 0.08623
  expert_skew: 3
x-vllm-memory: &vllm-memory
  runtime_memory: 0.25 GiB
  collective_memory: 1.1 GiB  # 0.3 in vLLM 0.11 and 0.15, and 1.85 in 0.19
  graph_memory: 16 MiB
  sampling_memory: 15 B
serving-software:
  vllm:
    <<: [*current, *vllm-memory]
    pcie_all_reduce_efficiency: &over-pcie 0.1623
    request_overhead: 11.91 ms
    elementwise_traffic: 3.467
    expert_speed: 0.8248
    iteration_overhead: 1.806 ms
    sequence_overhead: 14.3 us
    kernel_launch: 63.61 us
    expert_launches: 0
    arithmetic_speed: 0.9017
    kernel_floors: 0.9442
    unfused_quantization: &vllm-quantization 0.5002
  vllm-2024:
    <<: [*of-2024, *vllm-memory]
    pcie_all_reduce_efficiency: *over-pcie
    graph_memory: 0 B  # its graphs were outside its budget
    request_overhead: 5 ms
    iteration_overhead: 1.61 ms
    sequence_overhead: 65.09 us
    kernel_launch: 57.15 us
    expert_launches: 8
    arithmetic_speed: 0.9214
    kernel_floors: 1.138
    unfused_quantization: *vllm-quantization
  tensorrt-llm:
    <<: *current
    request_overhead: 9.924 ms
    elementwise_traffic: 1.699
    expert_speed: 0.8756
    runtime_memory: &tensorrt-memory 2.553 GB
    iteration_overhead: 1.482 ms
    sequence_overhead: 23.36 us
    kernel_launch: 46.77 us
    expert_launches: 0
    arithmetic_speed: 1.066
    kernel_floors: 1.09
    unfused_quantization: 0.4505
  tensorrt-llm-2024:
    <<: *of-2024
    opening_tokens: 1024
    runtime_memory: *tensorrt-memory
    request_overhead: 1 ms
    iteration_overhead: 0.5608 ms
    sequence_overhead: 2.405 us
    kernel_launch: 8 us
    kernel_floors: 1.27
    unfused_quantization: 0.1963
  sglang:
    <<: *current
    request_overhead: 28.19 ms
    elementwise_traffic: 1.25
    expert_speed: 0.6552
    architectures:
      <<: *corrections
      cdna3: &sglang-amd {<<: *amd, kernel_floors: 3.297, expert_speed: 0.9277}
      cdna2: *sglang-amd
      cdna4: *sglang-amd
    pcie_all_reduce_efficiency: *over-pcie
    handover_overhead: 52.28 ms
    runtime_memory: 0.45 GiB
    collective_memory: 1.55 GiB
    graph_memory: 16 MiB
    iteration_overhead: 2.639 ms
    sequence_overhead: 34.29 us
    kernel_launch: 41.17 us
    expert_launches: 7.134
    arithmetic_speed: 0.9046
    kernel_floors: 1.156
    unfused_quantization: 0.2135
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
