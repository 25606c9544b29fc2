# What each inference engine costs. tests/validation/constants/serving.yaml says which values are fitted. Memory is read
# from the engines' logs in tests/validation/kv-cache.csv. An architecture without measurements borrows a relative's.
x-all: &all
  architectures: &corrections
    ampere: &ampere {arithmetic_speed: 1.025, streaming_speed: 1.138}
    ampere-workstation: *ampere
    volta: *ampere
    turing: *ampere
    ada: &workstation {arithmetic_speed: 1.045, streaming_speed: 1.079}
    ada-geforce: *workstation
    blackwell-workstation: *workstation
    blackwell: {arithmetic_speed: 0.9853, streaming_speed: 1.11, kernel_floors: 0.9}
    cdna3: &amd {arithmetic_speed: 0.934, streaming_speed: 0.8554, kernel_floors: 1.1}
    cdna2: *amd
    cdna4: *amd
    xe-hpc: *amd
    generic: {arithmetic_speed: 0.9279, streaming_speed: 1.033}
x-language: &language
  <<: *all
  all_reduce_latency: 5.546 us
  all_reduce_efficiency: 0.4575
  overlap_efficiency: 0.6
  proposal_overhead: 0.5 ms
  handover_overhead: 60 ms
  latent_attention_speed: 0.7
  latent_launches: 10
  int4_speed: 0.859
  expert_speed: 0.8796
  elementwise_traffic: 1.7
  unfused_fp4_quantization: 0.6786
  expert_imbalance: 0.4414
  balanced_skew: 0.2
x-current: &current
  <<: *language
  schedules_ahead: true
  host_overlap: 0.8
  request_overhead: 5 ms
  tokenizing: 8 us
  sampling_traffic: 20.6 B
  all_reduce_wait: 1.541 us
  decode_attention_speed: 0.9864
  grouped_query_cost: 0.02695
  expert_skew: 1.164
x-2024: &of-2024
  <<: *language
  sampling_traffic: 40.62 B
  all_reduce_wait: 6.607 us
  decode_attention_speed: 1.024
  grouped_query_cost: 0.05293
  expert_skew: 1.956
x-vllm-memory: &vllm-memory
  runtime_memory: 0.25 GiB
  collective_memory: 1.1 GiB  # 0.3 in vLLM 0.11 and 0.15, and 1.85 in 0.19
  graph_memory: 22 MiB
  sampling_memory: 15 B
serving-software:
  vllm:
    <<: [*current, *vllm-memory]
    iteration_overhead: 0.8 ms
    sequence_overhead: 30 us
    kernel_launch: 50 us
    expert_launches: 2
    arithmetic_speed: &vllm-arithmetic 0.9619
    kernel_floors: 1
    unfused_quantization: &vllm-quantization 0.3267
  vllm-2024:
    <<: [*of-2024, *vllm-memory]
    graph_memory: 0 B  # its graphs were outside its budget
    request_overhead: 5 ms
    iteration_overhead: 1.643 ms
    sequence_overhead: 62.76 us
    kernel_launch: 57.15 us
    expert_launches: 8
    arithmetic_speed: *vllm-arithmetic
    kernel_floors: 1.113
    unfused_quantization: *vllm-quantization
  tensorrt-llm:
    <<: *current
    runtime_memory: &tensorrt-memory 2.818 GB
    iteration_overhead: 0.8 ms
    sequence_overhead: 15 us
    kernel_launch: 45 us
    expert_launches: 8
    arithmetic_speed: 0.9827
    kernel_floors: 0.9771
    unfused_quantization: 0.298
  tensorrt-llm-2024:
    <<: *of-2024
    runtime_memory: *tensorrt-memory
    request_overhead: 1 ms
    iteration_overhead: 0.4862 ms
    sequence_overhead: 2.781 us
    kernel_launch: 8 us
    kernel_floors: 1.246
    unfused_quantization: 0.1358
  sglang:
    <<: *current
    architectures:
      <<: *corrections
      cdna3: &sglang-amd {<<: *amd, kernel_floors: 3, expert_speed: 0.7}
      cdna2: *sglang-amd
      cdna4: *sglang-amd
    runtime_memory: 0.45 GiB
    collective_memory: 1.55 GiB
    graph_memory: 22 MiB
    iteration_overhead: 0.8 ms
    sequence_overhead: 20 us
    kernel_launch: 60 us
    expert_launches: 8
    arithmetic_speed: 0.9619
    kernel_floors: 1
    unfused_quantization: 0.4
  triton:
    <<: *all
    runtime_memory: 1 GB
    request_overhead: 0.3 ms
    iteration_overhead: 0.1 ms
    kernel_launch: 3 us
    arithmetic_speed: 0.8
    convolution_efficiency: 0.85
    kernel_floors: 1.5
    elementwise_traffic: 1.2
  pytorch-eager:
    <<: *all
    runtime_memory: 1 GB
    iteration_overhead: 0.1 ms
    arithmetic_speed: 0.8
    kernel_floors: 1.5
