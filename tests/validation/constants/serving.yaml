# What depends on the host's code is fitted for each engine. What the engines' kernels have in common is fitted once,
# and an engine that no row covers takes the values of its nearest relative.
weights: {ttft: 0.3}
effective_sample_size: 16

constants:
  serving-software.vllm.runtime_memory:
    prior: 0.7 GB
    spread: 0.47
    rows: {software: vllm, load: closed}
    also: [serving-software.vllm-2024.runtime_memory, serving-software.sglang.runtime_memory]
  serving-software.tensorrt-llm.runtime_memory:
    prior: 2.5 GB
    spread: 0.4
    rows: {software: tensorrt-llm*}
    also: [serving-software.tensorrt-llm-2024.runtime_memory]
  serving-software.vllm.request_overhead:
    prior: 25 ms
    spread: 0.62
    rows: {software: [vllm, tensorrt-llm], load: closed}
    also:
      - serving-software.tensorrt-llm.request_overhead
      - serving-software.sglang.request_overhead
  serving-software.vllm.iteration_overhead:
    prior: 0.5 ms
    spread: 0.85
    rows: {software: vllm}
    also: [serving-software.sglang.iteration_overhead]
  serving-software.vllm-2024.iteration_overhead: {prior: 1.5 ms, spread: 0.75, rows: {software: vllm-2024}}
  serving-software.tensorrt-llm.iteration_overhead: {prior: 0.3 ms, spread: 0.85, rows: {software: tensorrt-llm}}
  serving-software.tensorrt-llm-2024.iteration_overhead:
    prior: 0.3 ms
    spread: 0.85
    rows: {software: tensorrt-llm-2024}
  serving-software.vllm.sequence_overhead: {prior: 15 us, spread: 0.8, rows: {software: vllm}}
  serving-software.vllm-2024.sequence_overhead: {prior: 60 us, spread: 0.58, rows: {software: vllm-2024}}
  serving-software.tensorrt-llm.sequence_overhead: {prior: 3 us, spread: 0.62, rows: {software: tensorrt-llm}}
  serving-software.tensorrt-llm-2024.sequence_overhead: {prior: 3 us, spread: 0.85, rows: {software: tensorrt-llm-2024}}
  serving-software.vllm.kernel_launch:
    prior: 35 us
    spread: 0.52
    rows: {software: [vllm, vllm-2024]}
    also:
      - serving-software.vllm-2024.kernel_launch
      - serving-software.sglang.kernel_launch
  serving-software.tensorrt-llm.kernel_launch: {prior: 35 us, spread: 0.52, rows: {software: tensorrt-llm}}
  serving-software.vllm.expert_launches:
    prior: 8
    rows: {software: [vllm, vllm-2024, tensorrt-llm], experts: {min: 2}}
    also:
      - serving-software.vllm-2024.expert_launches
      - serving-software.tensorrt-llm.expert_launches
      - serving-software.sglang.expert_launches
  serving-software.vllm.all_reduce_latency:
    prior: 5 us
    rows: {tp: {min: 2}}
    also:
      - serving-software.vllm-2024.all_reduce_latency
      - serving-software.tensorrt-llm.all_reduce_latency
      - serving-software.tensorrt-llm-2024.all_reduce_latency
      - serving-software.sglang.all_reduce_latency
  serving-software.vllm.all_reduce_efficiency:
    prior: 0.6
    rows: {tp: {min: 2}}
    also:
      - serving-software.vllm-2024.all_reduce_efficiency
      - serving-software.tensorrt-llm.all_reduce_efficiency
      - serving-software.tensorrt-llm-2024.all_reduce_efficiency
      - serving-software.sglang.all_reduce_efficiency
  serving-software.vllm.all_reduce_wait:
    prior: 2 us
    spread: 2.5 us
    rows: {software: [vllm, tensorrt-llm], tp: {min: 2}}
    also:
      - serving-software.tensorrt-llm.all_reduce_wait
      - serving-software.sglang.all_reduce_wait
  serving-software.vllm-2024.all_reduce_wait:
    prior: 5 us
    rows: {software: [vllm-2024, tensorrt-llm-2024], tp: {min: 2}}
    also: [serving-software.tensorrt-llm-2024.all_reduce_wait]
  serving-software.vllm.arithmetic_speed:
    prior: 1
    spread: 0.091
    rows: {software: [vllm, vllm-2024]}
    also:
      - serving-software.vllm-2024.arithmetic_speed
      - serving-software.sglang.arithmetic_speed
  serving-software.tensorrt-llm.arithmetic_speed: {prior: 1, spread: 0.091, rows: {software: tensorrt-llm}}
  serving-software.vllm.decode_attention_speed:
    prior: 1
    rows: {software: [vllm, tensorrt-llm]}
    also:
      - serving-software.tensorrt-llm.decode_attention_speed
      - serving-software.sglang.decode_attention_speed
  serving-software.vllm-2024.decode_attention_speed:
    prior: 1
    rows: {software: [vllm-2024, tensorrt-llm-2024]}
    also: [serving-software.tensorrt-llm-2024.decode_attention_speed]
  serving-software.vllm.int4_speed:
    prior: 0.85
    rows: {weight_precision: int4}
    also:
      - serving-software.vllm-2024.int4_speed
      - serving-software.tensorrt-llm.int4_speed
      - serving-software.tensorrt-llm-2024.int4_speed
      - serving-software.sglang.int4_speed
  serving-software.vllm.expert_speed:
    prior: 0.9
    rows: {experts: {min: 2}}
    also:
      - serving-software.vllm-2024.expert_speed
      - serving-software.tensorrt-llm.expert_speed
      - serving-software.tensorrt-llm-2024.expert_speed
      - serving-software.sglang.expert_speed
  serving-software.vllm.expert_skew:
    prior: 1
    rows: {software: [vllm, tensorrt-llm], experts: {min: 2}}
    also:
      - serving-software.tensorrt-llm.expert_skew
      - serving-software.sglang.expert_skew
  serving-software.vllm-2024.expert_skew:
    prior: 1
    rows: {software: [vllm-2024, tensorrt-llm-2024], experts: {min: 2}}
    also: [serving-software.tensorrt-llm-2024.expert_skew]
  serving-software.vllm.expert_imbalance:
    prior: 0.5
    rows: {ep: {min: 2}}
    also:
      - serving-software.vllm-2024.expert_imbalance
      - serving-software.tensorrt-llm.expert_imbalance
      - serving-software.tensorrt-llm-2024.expert_imbalance
      - serving-software.sglang.expert_imbalance
  serving-software.vllm.kernel_floors:
    prior: 1
    rows: {software: [vllm, vllm-2024]}
    also:
      - serving-software.vllm-2024.kernel_floors
      - serving-software.sglang.kernel_floors
  serving-software.tensorrt-llm.kernel_floors: {prior: 1, rows: {software: tensorrt-llm}}
  serving-software.tensorrt-llm-2024.kernel_floors: {prior: 1, rows: {software: tensorrt-llm-2024}}
  serving-software.vllm.elementwise_traffic:
    prior: 1.2
    spread: 0.28
    also:
      - serving-software.vllm-2024.elementwise_traffic
      - serving-software.tensorrt-llm.elementwise_traffic
      - serving-software.tensorrt-llm-2024.elementwise_traffic
      - serving-software.sglang.elementwise_traffic
  serving-software.vllm.sampling_traffic:
    prior: 20 B
    spread: 0.8
    rows: {software: [vllm, tensorrt-llm]}
    also:
      - serving-software.tensorrt-llm.sampling_traffic
      - serving-software.sglang.sampling_traffic
  serving-software.vllm-2024.sampling_traffic:
    prior: 40 B
    rows: {software: [vllm-2024, tensorrt-llm-2024]}
    also: [serving-software.tensorrt-llm-2024.sampling_traffic]
  serving-software.vllm.grouped_query_cost:
    prior: 0.02
    spread: 0.025
    rows: {software: [vllm, tensorrt-llm]}
    also:
      - serving-software.tensorrt-llm.grouped_query_cost
      - serving-software.sglang.grouped_query_cost
  serving-software.vllm-2024.grouped_query_cost:
    prior: 0.04
    rows: {software: [vllm-2024, tensorrt-llm-2024]}
    also: [serving-software.tensorrt-llm-2024.grouped_query_cost]
  serving-software.vllm.unfused_quantization:
    prior: 0.3
    rows: {software: [vllm, vllm-2024], weight_precision: fp8}
    also:
      - serving-software.vllm-2024.unfused_quantization
      - serving-software.sglang.unfused_quantization
  serving-software.tensorrt-llm.unfused_quantization:
    prior: 0.2
    rows: {software: tensorrt-llm, weight_precision: fp8}
  serving-software.tensorrt-llm-2024.unfused_quantization:
    prior: 0.1
    rows: {software: tensorrt-llm-2024, weight_precision: fp8}
  serving-software.vllm.unfused_fp4_quantization:
    prior: 0.7
    rows: {weight_precision: fp4}
    also:
      - serving-software.vllm-2024.unfused_fp4_quantization
      - serving-software.tensorrt-llm.unfused_fp4_quantization
      - serving-software.tensorrt-llm-2024.unfused_fp4_quantization
      - serving-software.sglang.unfused_fp4_quantization

  architectures.ampere.serving_speed:
    prior: 1
    rows: {gpu: 'a100-*'}
    also:
      - architectures.ampere-workstation.serving_speed
  architectures.ampere.serving_memory_speed:
    prior: 1.05
    rows: {gpu: 'a100-*'}
    also:
      - architectures.ampere-workstation.serving_memory_speed
  architectures.ada.serving_speed:
    prior: 1
    rows: {gpu: [l40s, 'rtx-*']}
    also:
      - architectures.ada-geforce.serving_speed
      - architectures.blackwell-workstation.serving_speed
  architectures.ada.serving_memory_speed:
    prior: 1.05
    rows: {gpu: [l40s, 'rtx-*']}
    also:
      - architectures.ada-geforce.serving_memory_speed
      - architectures.blackwell-workstation.serving_memory_speed
  architectures.hopper.serving_speed:
    prior: 1
    rows: {gpu: ['h100-*', 'h200-*']}
    also:
      - architectures.generic.serving_speed
  architectures.hopper.serving_memory_speed:
    prior: 1.05
    rows: {gpu: ['h100-*', 'h200-*']}
    also:
      - architectures.generic.serving_memory_speed
  architectures.blackwell.serving_speed: {prior: 1, rows: {gpu: b200}}
  architectures.blackwell.serving_memory_speed: {prior: 1.05, rows: {gpu: b200}}
  architectures.cdna3.serving_speed:
    prior: 1
    rows: {gpu: mi300x}
    also:
      - architectures.cdna2.serving_speed
      - architectures.xe-hpc.serving_speed
  architectures.cdna3.serving_memory_speed:
    prior: 1
    rows: {gpu: mi300x}
    also:
      - architectures.cdna2.serving_memory_speed
      - architectures.xe-hpc.serving_memory_speed
