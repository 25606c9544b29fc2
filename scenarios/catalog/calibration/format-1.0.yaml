# The constants that a calibration file of format 1.0 was fitted on top of. Each section is laid under such a file if
# that fitted its kind, and applies to nothing else. Memory is not among them, since `calibrate` never fitted it.
x-training-software:
  architectures:
    ampere: {training_speed: 1.135}
    hopper: {training_speed: 0.9589, portable_attention_speed: 0.5599}
    blackwell: {training_speed: 0.6856, portable_attention_speed: 0.5599}
    ada: {training_speed: 1.01}
    blackwell-workstation: {training_speed: 1.12}
    ada-geforce: {training_speed: 1}
    ampere-workstation: {training_speed: 1}
    cdna2: {training_speed: 0.9589, portable_attention_speed: 1}
    cdna3: {training_speed: 0.9589, portable_attention_speed: 1}
    xe-hpc: {training_speed: 0.9589}
    generic: {training_speed: 0.9589}
  training-software:
    megatron-core: &shared
      {gemm_speed: 1, attention_speed: 0.8214, elementwise_traffic: 1.521, loss_traffic: 5.181,
       optimizer_traffic: 1.446, accumulation_traffic: 9.271 B, sharding_traffic: 22.35 B, quantization: 0.7594,
       launch: 77.05 us, expert_launch: 80 us, routing: 1.455 ms, host_stall: 0.1821, step_overhead: 3.771 ms,
       collective_overhead: 22.49 us, collective_slowdown: 0.02688, latency_slowdown: 0, overlap_efficiency: 0.8638,
       interference: 0.2528, speed_spread: 0.01722, dispatch: all-to-all, overlap: {expert: true}}
    megatron-2021:
      {<<: *shared, attention_speed: 0.8596, elementwise_traffic: 2.184, overlap_efficiency: 0.1995, overlap: {}}
    pytorch-eager:
      {<<: *shared, attention_speed: 0.5687, elementwise_traffic: 2.129, overlap_efficiency: 0.5791, overlap: {}}
    pytorch-compiled:
      {<<: *shared, attention_speed: 0.8103, elementwise_traffic: 1.07, overlap_efficiency: 0.5791, overlap: {},
       loss_traffic: 1.372, launch: 30 us}
x-serving-software:
  architectures:
    ampere: {serving_speed: 1.025, serving_memory_speed: 1.138}
    ampere-workstation: {serving_speed: 1.025, serving_memory_speed: 1.138}
    ada: {serving_speed: 1.045, serving_memory_speed: 1.079}
    ada-geforce: {serving_speed: 1.045, serving_memory_speed: 1.079}
    blackwell-workstation: {serving_speed: 1.045, serving_memory_speed: 1.079}
    hopper: {serving_speed: 0.9279, serving_memory_speed: 1.033}
    generic: {serving_speed: 0.9279, serving_memory_speed: 1.033}
    blackwell: {serving_speed: 0.9853, serving_memory_speed: 1.11}
    cdna3: {serving_speed: 0.934, serving_memory_speed: 0.8554}
    cdna2: {serving_speed: 0.934, serving_memory_speed: 0.8554}
    xe-hpc: {serving_speed: 0.934, serving_memory_speed: 0.8554}
  serving-software:
    vllm: &engine
      {request_overhead: 22.32 ms, iteration_overhead: 0.4346 ms, sequence_overhead: 30.32 us,
       kernel_launch: 57.15 us, expert_launches: 7.916, sampling_traffic: 20.6 B, schedules_ahead: true,
       all_reduce_latency: 5.546 us, all_reduce_efficiency: 0.4575, all_reduce_wait: 1.541 us,
       arithmetic_speed: 0.9619, decode_attention_speed: 0.9864, int4_speed: 0.859, expert_speed: 0.8796,
       kernel_floors: 1.113, elementwise_traffic: 1.7, grouped_query_cost: 0.02695, unfused_quantization: 0.3267,
       unfused_fp4_quantization: 0.6786, expert_skew: 1.164, expert_imbalance: 0.4414, host_overlap: 0,
       tokenizing: 0 s, handover_overhead: 0 s, proposal_overhead: 0 s, latent_launches: 0, latent_attention_speed: 1,
       expert_arithmetic: 1, expert_startup: 0,
       pcie_all_reduce_efficiency: null, architectures: null}
    vllm-2024:
      {<<: *engine, request_overhead: 5 ms, iteration_overhead: 1.643 ms, sequence_overhead: 62.76 us,
       sampling_traffic: 40.62 B, schedules_ahead: false, all_reduce_wait: 6.607 us, decode_attention_speed: 1.024,
       grouped_query_cost: 0.05293, expert_skew: 1.956}
    tensorrt-llm:
      {<<: *engine, iteration_overhead: 0.3522 ms, sequence_overhead: 3.676 us, kernel_launch: 28.55 us,
       arithmetic_speed: 0.9827, kernel_floors: 0.9771, unfused_quantization: 0.298}
    tensorrt-llm-2024:
      {<<: *engine, request_overhead: 1 ms, iteration_overhead: 0.4862 ms, sequence_overhead: 2.781 us,
       kernel_launch: 8 us, expert_launches: 0, sampling_traffic: 40.62 B, schedules_ahead: false,
       all_reduce_wait: 6.607 us, arithmetic_speed: 1, decode_attention_speed: 1.024, kernel_floors: 1.246,
       grouped_query_cost: 0.05293, unfused_quantization: 0.1358, expert_skew: 1.956}
    sglang:
      {<<: *engine, sequence_overhead: 10 us}
    triton: {arithmetic_speed: 0.8, compiles: false, convolution_efficiency: null}
