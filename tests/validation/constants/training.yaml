# Costs that stacks have in common take one value, so that a stack with few measurements borrows from the others.
constants:
  training-software.megatron-core.attention_speed: {prior: 0.85, spread: 0.2, rows: {software: [megatron-core]}}
  training-software.megatron-2021.attention_speed: {prior: 1, spread: 0.17, rows: {software: [megatron-2021]}}
  training-software.pytorch-eager.attention_speed: {prior: 0.65, spread: 0.25, rows: {software: [pytorch-eager]}}
  training-software.pytorch-compiled.attention_speed: {prior: 0.85, spread: 0.2, rows: {software: [pytorch-compiled]}}
  training-software.megatron-core.elementwise_traffic: {prior: 1.5, spread: 0.27, rows: {software: [megatron-core]}}
  training-software.megatron-2021.elementwise_traffic: {prior: 2, spread: 0.35, rows: {software: [megatron-2021]}}
  training-software.pytorch-eager.elementwise_traffic: {prior: 2.5, rows: {software: [pytorch-eager]}}
  training-software.pytorch-compiled.elementwise_traffic:
    prior: 1.3
    spread: 0.27
    rows: {software: [pytorch-compiled]}
  training-software.megatron-core.loss_traffic:
    prior: 5
    rows: {software: [megatron-core, megatron-2021, pytorch-eager]}
    also:
      - training-software.megatron-2021.loss_traffic
      - training-software.pytorch-eager.loss_traffic
  training-software.pytorch-compiled.loss_traffic: {prior: 1.5, spread: 0.35, rows: {software: [pytorch-compiled]}}
  training-software.megatron-core.optimizer_traffic:
    prior: 1.5
    also:
      - training-software.megatron-2021.optimizer_traffic
      - training-software.pytorch-eager.optimizer_traffic
      - training-software.pytorch-compiled.optimizer_traffic
  training-software.megatron-core.accumulation_traffic:
    prior: 10 B  # a 16-bit gradient added to one of 32 bits
    spread: 1.6 B
    also:
      - training-software.megatron-2021.accumulation_traffic
      - training-software.pytorch-eager.accumulation_traffic
      - training-software.pytorch-compiled.accumulation_traffic
  training-software.pytorch-eager.sharding_traffic:
    prior: 16 B  # two gathers copied out in 16 bits, and gradients copied in and widened
    rows: {zero: {min: 2}}
    also:
      - training-software.megatron-core.sharding_traffic
      - training-software.megatron-2021.sharding_traffic
      - training-software.pytorch-compiled.sharding_traffic
  training-software.megatron-core.quantization:
    prior: 0.7
    rows: {precision: fp8}
    also:
      - training-software.megatron-2021.quantization
      - training-software.pytorch-eager.quantization
      - training-software.pytorch-compiled.quantization
  training-software.megatron-core.launch:
    prior: 80 us
    spread: 0.5
    rows: {software: [megatron-core, megatron-2021, pytorch-eager]}
    also:
      - training-software.megatron-2021.launch
      - training-software.pytorch-eager.launch
  training-software.megatron-core.expert_launch:
    prior: 50 us
    rows: {experts: {min: 2}}
    also:
      - training-software.megatron-2021.expert_launch
      - training-software.pytorch-eager.expert_launch
      - training-software.pytorch-compiled.expert_launch
  training-software.megatron-core.routing:
    prior: 1.5 ms
    rows: {experts: {min: 2}}
    also:
      - training-software.megatron-2021.routing
      - training-software.pytorch-eager.routing
      - training-software.pytorch-compiled.routing
  training-software.megatron-core.host_stall:
    prior: 0.2
    spread: 0.032  # it decides between small and large micro-batches, which the error of each row alone does not reward
    also:
      - training-software.megatron-2021.host_stall
      - training-software.pytorch-eager.host_stall
      - training-software.pytorch-compiled.host_stall
  training-software.megatron-core.step_overhead:
    prior: 5 ms
    also:
      - training-software.megatron-2021.step_overhead
      - training-software.pytorch-eager.step_overhead
      - training-software.pytorch-compiled.step_overhead
  training-software.megatron-core.collective_overhead:
    prior: 30 us
    rows: {gpus: {min: 2}}
    also:
      - training-software.megatron-2021.collective_overhead
      - training-software.pytorch-eager.collective_overhead
      - training-software.pytorch-compiled.collective_overhead
  training-software.megatron-core.collective_slowdown:
    prior: 0.05
    spread: 2.5
    rows: {gpus: {min: 2}}
    also:
      - training-software.megatron-2021.collective_slowdown
      - training-software.pytorch-eager.collective_slowdown
      - training-software.pytorch-compiled.collective_slowdown
  training-software.megatron-core.overlap_efficiency:
    prior: 0.7
    spread: 0.2
    rows: {software: [megatron-core], gpus: {min: 2}}
  training-software.pytorch-compiled.overlap_efficiency:
    prior: 0.7
    spread: 0.2
    rows: [{software: pytorch-*, tp: {min: 2}}, {software: pytorch-*, cp: {min: 2}}]
    also: [training-software.pytorch-eager.overlap_efficiency]
  training-software.megatron-2021.overlap_efficiency:
    prior: 0.25
    spread: 0.12
    rows: {software: [megatron-2021], tp: {min: 2}}
  training-software.megatron-core.interference:
    prior: 0.2
    rows: {dp: {min: 2}}
    also:
      - training-software.megatron-2021.interference
      - training-software.pytorch-eager.interference
      - training-software.pytorch-compiled.interference
  training-software.megatron-core.speed_spread:
    prior: 0.01
    rows: {gpus: {min: 2}}
    also:
      - training-software.megatron-2021.speed_spread
      - training-software.pytorch-eager.speed_spread
      - training-software.pytorch-compiled.speed_spread
  architectures.ampere.training_speed: {prior: 1, rows: {gpu: a100*}}
  architectures.hopper.training_speed:
    prior: 1
    rows: {gpu: h100*}
    also:  # no row has these
      - architectures.cdna2.training_speed
      - architectures.cdna3.training_speed
      - architectures.xe-hpc.training_speed
      - architectures.generic.training_speed
  architectures.blackwell.training_speed: {prior: 1, rows: {gpu: [b200, gb200]}}
  architectures.ada.training_speed: {prior: 1, rows: {gpu: l40s}}
  architectures.blackwell-workstation.training_speed: {prior: 1, rows: {gpu: rtx-pro-6000}}
  architectures.hopper.portable_attention_speed:
    prior: 0.6  # FlashAttention-3 is 1.5 to 2 times as fast as FlashAttention-2 on an H100
    rows: {gpu: h100*, software: pytorch-*}
    also: [architectures.blackwell.portable_attention_speed]
