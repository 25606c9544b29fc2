# What each inference engine costs. tests/validation/constants/serving.yaml says which values are fitted. Memory is read
# from the engines' logs in tests/validation/kv-cache.csv. An architecture without measurements borrows a relative's.
x-all: &all
  architectures: &corrections
    ampere: &ampere {arithmetic_speed: 1.08, streaming_speed: 1.076}
    ampere-workstation: *ampere
    volta: *ampere
    turing: *ampere
    ada: &workstation {arithmetic_speed: 1.192, streaming_speed: 0.9749}
    ada-geforce: *workstation
    blackwell-workstation: {<<: *workstation, arithmetic_speed: 0.8027}
    blackwell: &blackwell {arithmetic_speed: 0.9592, streaming_speed: 1.16, kernel_floors: 0.8009}
    cdna3: &amd {arithmetic_speed: 0.7858, streaming_speed: 0.8823, kernel_floors: 1.242}
    cdna2: *amd
    cdna4: *amd
    xe-hpc: *amd
    generic: {arithmetic_speed: 0.8452, streaming_speed: 1.067}
x-language: &language
  <<: *all
  all_reduce_latency: 5.413 us
  all_reduce_efficiency: 0.5557
  overlap_efficiency: 0.8722
  proposal_overhead: 0.748 ms
  handover_overhead: 111.6 ms
  latent_attention_speed: 0.7985
  latent_launches: 12.48
  int4_speed: 1
  unfused_fp4_quantization: 0.9047
  expert_imbalance: 0.5129
  expert_startup: 418.7
  balanced_skew: 0.15
x-current: &current
  <<: *language
  schedules_ahead: true
  host_overlap: 0.6616
  opening_tokens: 1024
  elementwise_traffic: 1.807
  expert_arithmetic: 0.7008
  tokenizing: 2.426 us
  sampling_traffic: 58.83 B
  all_reduce_wait: 0 us
  decode_attention_speed: 1.094
  grouped_query_cost: 0.02185
  expert_skew: 1.642
x-2024: &of-2024
  <<: *language
  expert_speed: 1.011
  elementwise_traffic: 1.374
  sampling_traffic: 38.21 B
  all_reduce_wait: 7.766 us
  decode_attention_speed: 1.02
  grouped_query_cost: 0.08088
  expert_arithmetic: 0.7964
  expert_skew: 2.626
x-vllm-memory: &vllm-memory
  runtime_memory: 0.25 GiB
  collective_memory: 1.1 GiB  # 0.3 in vLLM 0.11 and 0.15, and 1.85 in 0.19
  graph_memory: 16 MiB
  sampling_memory: 15 B
serving-software:
  vllm:
    <<: [*current, *vllm-memory]
    pcie_all_reduce_efficiency: &over-pcie 0.165
    request_overhead: 9.836 ms
    expert_speed: 0.8192
    iteration_overhead: 0.7682 ms
    sequence_overhead: 17.8 us
    kernel_launch: 71.18 us
    expert_launches: 0.1449
    kernel_floors: 0.9694
    unfused_quantization: &vllm-quantization 0.52
  vllm-2024:
    <<: [*of-2024, *vllm-memory]
    pcie_all_reduce_efficiency: *over-pcie
    graph_memory: 0 B  # its graphs were outside its budget
    request_overhead: 5 ms
    iteration_overhead: 1.555 ms
    sequence_overhead: 62.2 us
    kernel_launch: 57.15 us
    expert_launches: 8
    arithmetic_speed: 0.9185
    kernel_floors: 1.15
    unfused_quantization: *vllm-quantization
  tensorrt-llm:
    <<: *current
    architectures:
      <<: *corrections
      blackwell: {<<: *blackwell, arithmetic_speed: 1.066}
      blackwell-workstation: {<<: *workstation, arithmetic_speed: 1.056}
    request_overhead: 12.85 ms
    expert_speed: 1.034
    runtime_memory: &tensorrt-memory 2.565 GB
    iteration_overhead: 0.7244 ms
    sequence_overhead: 20.59 us
    kernel_launch: 47.73 us
    latent_launches: 26.43
    expert_launches: 0
    arithmetic_speed: 1.123
    kernel_floors: 1.039
    unfused_quantization: 0.501
  tensorrt-llm-2024:
    <<: *of-2024
    opening_tokens: 1024
    runtime_memory: *tensorrt-memory
    request_overhead: 1 ms
    iteration_overhead: 0.502 ms
    sequence_overhead: 2.394 us
    kernel_launch: 8 us
    arithmetic_speed: 1.011
    streaming_speed: 1.045
    kernel_floors: 1.321
    unfused_quantization: 0.1637
  sglang:
    <<: *current
    request_overhead: 16.62 ms
    expert_speed: 0.7797
    architectures:
      <<: *corrections
      cdna3: &sglang-amd {<<: *amd, kernel_floors: 3.595, expert_speed: 0.89}
      cdna2: *sglang-amd
      cdna4: *sglang-amd
    pcie_all_reduce_efficiency: *over-pcie
    handover_overhead: 43.83 ms
    runtime_memory: 0.45 GiB
    collective_memory: 1.55 GiB
    graph_memory: 16 MiB
    iteration_overhead: 3.554 ms
    sequence_overhead: 31.98 us
    kernel_launch: 52.48 us
    expert_launches: 9.056
    arithmetic_speed: 1.05
    kernel_floors: 1.058
    unfused_quantization: 0.1655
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
