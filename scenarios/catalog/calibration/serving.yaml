# What each inference engine costs. tests/validation/constants/serving.yaml says which values are fitted. Memory is read
# from the engines' logs in tests/validation/kv-cache.csv. An architecture without measurements borrows a relative's.
x-all: &all
  architectures: &corrections
    ampere: &ampere {arithmetic_speed: 1.081, streaming_speed: 1.073}
    ampere-workstation: *ampere
    volta: *ampere
    turing: *ampere
    ada: &workstation {arithmetic_speed: 1.206, streaming_speed: 0.945}
    ada-geforce: *workstation
    blackwell-workstation: {<<: *workstation, arithmetic_speed: 0.9312}
    blackwell: &blackwell {arithmetic_speed: 1.012, streaming_speed: 1.15, kernel_floors: 0.8185}
    cdna3: &amd {arithmetic_speed: 0.8527, streaming_speed: 0.8818, kernel_floors: 1.295}
    cdna2: *amd
    cdna4: *amd
    xe-hpc: *amd
    generic: {arithmetic_speed: 0.8519, streaming_speed: 1.074}
x-language: &language
  <<: *all
  all_reduce_latency: 6.139 us
  all_reduce_efficiency: 0.6417
  overlap_efficiency: 0.8735
  proposal_overhead: 0.7225 ms
  handover_overhead: 94.36 ms
  latent_attention_speed: 0.8048
  latent_launches: 13.65
  int4_speed: 1
  unfused_fp4_quantization: 0.9037
  expert_imbalance: 0.6012
  expert_startup: 400.6
  balanced_skew: 0.2171
x-current: &current
  <<: *language
  schedules_ahead: true
  host_overlap: 0.6965
  opening_tokens: 1024
  elementwise_traffic: 1.779
  expert_arithmetic: 0.6971
  tokenizing: 2.231 us
  sampling_traffic: 53.45 B
  all_reduce_wait: 0 us
  decode_attention_speed: 1.091
  grouped_query_cost: 0.01755
  expert_skew: 1.542
x-2024: &of-2024
  <<: *language
  expert_speed: 1.021
  elementwise_traffic: 1.38
  sampling_traffic: 37.99 B
  all_reduce_wait: 7.789 us
  decode_attention_speed: 1.02
  grouped_query_cost: 0.08277
  expert_arithmetic: 0.7936
  expert_skew: 2.631
x-vllm-memory: &vllm-memory
  runtime_memory: 0.25 GiB
  collective_memory: 1.1 GiB  # 0.3 in vLLM 0.11 and 0.15, and 1.85 in 0.19
  graph_memory: 16 MiB
  sampling_memory: 15 B
serving-software:
  vllm:
    <<: [*current, *vllm-memory]
    pcie_all_reduce_efficiency: &over-pcie 0.1669
    request_overhead: 9.808 ms
    expert_speed: 0.8421
    iteration_overhead: 0.8568 ms
    sequence_overhead: 19.89 us
    kernel_launch: 71.18 us
    expert_launches: 0
    kernel_floors: 0.8953
    unfused_quantization: &vllm-quantization 0.5283
  vllm-2024:
    <<: [*of-2024, *vllm-memory]
    pcie_all_reduce_efficiency: *over-pcie
    graph_memory: 0 B  # its graphs were outside its budget
    request_overhead: 5 ms
    iteration_overhead: 1.559 ms
    sequence_overhead: 62.37 us
    kernel_launch: 57.15 us
    expert_launches: 8
    arithmetic_speed: 0.9206
    kernel_floors: 1.135
    unfused_quantization: *vllm-quantization
  tensorrt-llm:
    <<: *current
    architectures:
      <<: *corrections
      blackwell: {<<: *blackwell, arithmetic_speed: 1.06}
      blackwell-workstation: {<<: *workstation, arithmetic_speed: 1.073}
    request_overhead: 13.84 ms
    expert_speed: 1.04
    runtime_memory: &tensorrt-memory 2.631 GB
    iteration_overhead: 0.6919 ms
    sequence_overhead: 21.9 us
    kernel_launch: 47.2 us
    latent_launches: 26.69
    expert_launches: 0
    arithmetic_speed: 1.105
    kernel_floors: 1.043
    unfused_quantization: 0.4751
  tensorrt-llm-2024:
    <<: *of-2024
    opening_tokens: 1024
    runtime_memory: *tensorrt-memory
    request_overhead: 1 ms
    iteration_overhead: 0.4732 ms
    sequence_overhead: 2.549 us
    kernel_launch: 8 us
    arithmetic_speed: 1.01
    streaming_speed: 1.061
    kernel_floors: 1.355
    unfused_quantization: 0.1813
  sglang:
    <<: *current
    request_overhead: 22.71 ms
    expert_speed: 0.7568
    architectures:
      <<: *corrections
      cdna3: &sglang-amd {<<: *amd, kernel_floors: 3.669, expert_speed: 0.9507}
      cdna2: *sglang-amd
      cdna4: *sglang-amd
    pcie_all_reduce_efficiency: *over-pcie
    handover_overhead: 44.7 ms
    runtime_memory: 0.45 GiB
    collective_memory: 1.55 GiB
    graph_memory: 16 MiB
    iteration_overhead: 3.049 ms
    sequence_overhead: 33.55 us
    kernel_launch: 47.55 us
    expert_launches: 9.748
    arithmetic_speed: 1.081
    kernel_floors: 1.064
    unfused_quantization: 0.1715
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
