# What depends on the host's code is fitted for each engine. What the engines have in common is fitted once: the
# calibration's anchors share such a value, so one path stands for all.
weights: {ttft: 0.7}
effective_sample_size: 80

x-rows:
  current: &current {software: [vllm, tensorrt-llm, sglang]}
  of-2024: &of-2024 {software: '*-2024'}
  vllm: &vllm {software: vllm}
  vllm-2024: &vllm-2024 {software: vllm-2024}
  tensorrt-llm: &tensorrt-llm {software: tensorrt-llm}
  tensorrt-llm-2024: &tensorrt-llm-2024 {software: tensorrt-llm-2024}
  sglang: &sglang {software: sglang}
  experts: &experts {experts: {min: 2}}
  latent: &latent {model: ['deepseek-*', 'kimi-*']}
  tensor: &tensor {tp: {min: 2}}
  pools: &pools {settings: '*prefill.replicas*'}
  wide: &wide {dp: {min: 9}}
  ampere: &ampere {role: engine-correction, rows: {gpu: 'a100-*'}}
  workstation: &workstation {role: engine-correction, rows: {gpu: [l40s, 'rtx-*']}}
  hopper: &hopper {role: engine-correction, rows: {gpu: ['h100-*', 'h200-*']}}
  blackwell: &blackwell {role: engine-correction, rows: {gpu: [b200, gb200]}}
  amd: &amd {role: engine-correction, rows: {gpu: mi300x}}

constants:
  # The host.
  serving-software.vllm.request_overhead: {prior: 10 ms, spread: 0.62, rows: *vllm}
  serving-software.sglang.request_overhead: {prior: 10 ms, spread: 0.62, rows: *sglang}
  serving-software.tensorrt-llm.request_overhead: {prior: 10 ms, spread: 0.62, rows: *tensorrt-llm}
  serving-software.vllm.tokenizing: {prior: 5 us, spread: 0.7, rows: *current}
  serving-software.vllm.handover_overhead: {prior: 50 ms, spread: 0.8, rows: {<<: *pools, software: {not: sglang}}}
  serving-software.sglang.handover_overhead: {prior: 50 ms, spread: 0.8, rows: {<<: [*pools, *sglang]}}
  serving-software.vllm.proposal_overhead: {prior: 0.5 ms, spread: 0.8, rows: {settings: '*speculative*'}}
  serving-software.vllm.host_overlap: {prior: 0.8, spread: 0.2, rows: *current}
  serving-software.vllm.iteration_overhead: {prior: 1 ms, spread: 0.85, rows: *vllm}
  serving-software.sglang.iteration_overhead: {prior: 1 ms, spread: 0.85, rows: *sglang}
  serving-software.tensorrt-llm.iteration_overhead: {prior: 1 ms, spread: 0.85, rows: *tensorrt-llm}
  serving-software.vllm-2024.iteration_overhead: {prior: 1.5 ms, spread: 0.75, rows: *vllm-2024}
  serving-software.tensorrt-llm-2024.iteration_overhead: {prior: 0.3 ms, spread: 0.85, rows: *tensorrt-llm-2024}
  serving-software.vllm.sequence_overhead: {prior: 25 us, spread: 0.8, rows: *vllm}
  serving-software.sglang.sequence_overhead: {prior: 25 us, spread: 0.8, rows: *sglang}
  serving-software.tensorrt-llm.sequence_overhead: {prior: 25 us, spread: 0.8, rows: *tensorrt-llm}
  serving-software.vllm-2024.sequence_overhead: {prior: 60 us, spread: 0.58, rows: *vllm-2024}
  serving-software.tensorrt-llm-2024.sequence_overhead: {prior: 3 us, spread: 0.85, rows: *tensorrt-llm-2024}
  serving-software.vllm.kernel_launch: {prior: 45 us, spread: 0.52, rows: *vllm}
  serving-software.sglang.kernel_launch: {prior: 45 us, spread: 0.52, rows: *sglang}
  serving-software.tensorrt-llm.kernel_launch: {prior: 45 us, spread: 0.52, rows: *tensorrt-llm}
  serving-software.vllm.expert_launches: {prior: 8, spread: 6, rows: {<<: [*vllm, *experts]}}
  serving-software.sglang.expert_launches: {prior: 8, spread: 6, rows: {<<: [*sglang, *experts]}}
  serving-software.tensorrt-llm.expert_launches: {prior: 8, spread: 6, rows: {<<: [*tensorrt-llm, *experts]}}
  serving-software.vllm.latent_launches: {prior: 10, spread: 8, rows: *latent}
  serving-software.tensorrt-llm.latent_launches: {prior: 10, spread: 8, rows: {<<: [*tensorrt-llm, *latent]}}
  serving-software.tensorrt-llm.runtime_memory: {prior: 2.5 GB, spread: 0.4, rows: {software: tensorrt-llm*}}

  # Traffic.
  serving-software.vllm.all_reduce_latency: {prior: 5 us, rows: *tensor}
  serving-software.vllm.all_reduce_efficiency: {prior: 0.6, rows: *tensor}
  serving-software.vllm.pcie_all_reduce_efficiency: {prior: 0.4, rows: {<<: *tensor, interconnect: pcie}}
  serving-software.vllm.all_reduce_wait: {prior: 2 us, spread: 2.5 us, rows: {<<: [*current, *tensor]}}
  serving-software.vllm-2024.all_reduce_wait: {prior: 5 us, rows: {<<: [*of-2024, *tensor]}}
  serving-software.vllm.overlap_efficiency: {prior: 0.7, spread: 0.2, rows: *wide}

  # Kernels.
  # The architectures' corrections are those of vLLM, so its own arithmetic_speed is 1.
  serving-software.vllm-2024.arithmetic_speed: {prior: 1, spread: 0.1, rows: *vllm-2024}
  serving-software.sglang.arithmetic_speed: {prior: 1, spread: 0.1, rows: *sglang}
  serving-software.tensorrt-llm.arithmetic_speed: {prior: 1, spread: 0.1, rows: *tensorrt-llm}
  serving-software.tensorrt-llm-2024.arithmetic_speed: {prior: 1, spread: 0.1, rows: *tensorrt-llm-2024}
  serving-software.tensorrt-llm-2024.streaming_speed: {prior: 1, spread: 0.1, rows: *tensorrt-llm-2024}
  serving-software.vllm.decode_attention_speed: {prior: 1, rows: *current}
  serving-software.vllm-2024.decode_attention_speed: {prior: 1, rows: *of-2024}
  serving-software.vllm.latent_attention_speed: {prior: 0.8, rows: *latent}
  serving-software.vllm.int4_speed: {prior: 0.85, rows: {weight_precision: int4}}
  serving-software.vllm.expert_speed: {prior: 0.9, rows: {<<: [*vllm, *experts]}}
  serving-software.sglang.expert_speed: {prior: 0.9, rows: {<<: [*sglang, *experts]}}
  serving-software.tensorrt-llm.expert_speed: {prior: 0.9, rows: {<<: [*tensorrt-llm, *experts]}}
  serving-software.vllm-2024.expert_speed: {prior: 0.9, rows: {<<: [*of-2024, *experts]}}
  serving-software.vllm.expert_arithmetic: {prior: 0.75, rows: {<<: [*current, *experts]}}
  serving-software.vllm-2024.expert_arithmetic: {prior: 0.75, rows: {<<: [*of-2024, *experts]}}
  serving-software.vllm.expert_startup: {prior: 128, spread: 128, rows: *experts}
  serving-software.vllm.expert_skew: {prior: 1, rows: {<<: [*current, *experts]}}
  serving-software.vllm-2024.expert_skew: {prior: 1, rows: {<<: [*of-2024, *experts]}}
  serving-software.vllm.expert_imbalance: {prior: 0.5, rows: [{ep: {min: 2}}, {dp: {min: 2}}]}
  serving-software.vllm.balanced_skew: {prior: 0.25, spread: 0.15, rows: *wide}
  serving-software.vllm.kernel_floors: {prior: 1, rows: *vllm}
  serving-software.sglang.kernel_floors: {prior: 1, rows: *sglang}
  serving-software.tensorrt-llm.kernel_floors: {prior: 1, rows: *tensorrt-llm}
  serving-software.vllm-2024.kernel_floors: {prior: 1, rows: *vllm-2024}
  serving-software.tensorrt-llm-2024.kernel_floors: {prior: 1, rows: *tensorrt-llm-2024}
  serving-software.vllm.elementwise_traffic: {prior: 1.5, spread: 0.2, rows: *current}
  serving-software.vllm-2024.elementwise_traffic: {prior: 1.5, spread: 0.2, rows: *of-2024}
  serving-software.vllm.sampling_traffic: {prior: 20 B, spread: 0.8, rows: *current}
  serving-software.vllm-2024.sampling_traffic: {prior: 40 B, rows: *of-2024}
  serving-software.vllm.grouped_query_cost: {prior: 0.02, spread: 0.025, rows: *current}
  serving-software.vllm-2024.grouped_query_cost: {prior: 0.04, rows: *of-2024}
  serving-software.vllm.unfused_quantization: {prior: 0.3, rows: {software: vllm*, weight_precision: fp8}}
  serving-software.sglang.unfused_quantization: {prior: 0.3, rows: {<<: *sglang, weight_precision: fp8}}
  serving-software.tensorrt-llm.unfused_quantization: {prior: 0.3, rows: {<<: *tensorrt-llm, weight_precision: fp8}}
  serving-software.tensorrt-llm-2024.unfused_quantization:
    prior: 0.1
    rows: {<<: *tensorrt-llm-2024, weight_precision: fp8}
  serving-software.vllm.unfused_fp4_quantization: {prior: 0.7, rows: {weight_precision: fp4}}
  serving-software.triton.convolution_efficiency: {prior: 0.85, rows: {software: triton}}

  # Architectures.
  serving-software.vllm.architectures.ampere.arithmetic_speed: {<<: *ampere, prior: 1}
  serving-software.vllm.architectures.ampere.streaming_speed: {<<: *ampere, prior: 1.05}
  serving-software.vllm.architectures.ada.arithmetic_speed: {<<: *workstation, prior: 1}
  serving-software.vllm.architectures.ada.streaming_speed: {<<: *workstation, prior: 1.05}
  serving-software.vllm.architectures.blackwell-workstation.arithmetic_speed:
    {role: engine-correction, prior: 1, rows: {gpu: rtx-pro-6000}}
  serving-software.tensorrt-llm.architectures.blackwell-workstation.arithmetic_speed:
    {role: engine-correction, prior: 1, rows: {<<: *tensorrt-llm, gpu: rtx-pro-6000}}
  serving-software.vllm.architectures.generic.arithmetic_speed: {<<: *hopper, prior: 1}
  serving-software.vllm.architectures.generic.streaming_speed: {<<: *hopper, prior: 1.05}
  serving-software.vllm.architectures.blackwell.arithmetic_speed: {<<: *blackwell, prior: 1}
  serving-software.tensorrt-llm.architectures.blackwell.arithmetic_speed: {<<: *blackwell, prior: 1}
  serving-software.vllm.architectures.blackwell.streaming_speed: {<<: *blackwell, prior: 1.05}
  serving-software.vllm.architectures.blackwell.kernel_floors: {<<: *blackwell, prior: 1, spread: 0.2}
  serving-software.vllm.architectures.cdna3.arithmetic_speed: {<<: *amd, prior: 1}
  serving-software.vllm.architectures.cdna3.streaming_speed: {<<: *amd, prior: 1}
  serving-software.vllm.architectures.cdna3.kernel_floors: {<<: *amd, prior: 1}
  serving-software.sglang.architectures.cdna3.kernel_floors: {<<: *amd, prior: 1, spread: 1}
  serving-software.sglang.architectures.cdna3.expert_speed: {<<: *amd, prior: 1}
