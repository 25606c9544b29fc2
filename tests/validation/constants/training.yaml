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
    also: [megatron-2021, pytorch-eager]
  training-software.pytorch-compiled.loss_traffic: {prior: 1.5, spread: 0.35, rows: {software: [pytorch-compiled]}}
  training-software.megatron-core.optimizer_traffic:
    prior: 1.5
    also: [megatron-2021, pytorch-eager, pytorch-compiled]
  training-software.megatron-core.accumulation_traffic:
    prior: 10 B  # a 16-bit gradient added to one of 32 bits
    spread: 1.6 B
    also: [megatron-2021, pytorch-eager, pytorch-compiled]
  training-software.pytorch-eager.sharding_traffic:
    prior: 16 B  # two gathers copied out in 16 bits, and gradients copied in and widened
    rows: {zero: {min: 2}}
    also: [megatron-core, megatron-2021, pytorch-compiled]
  training-software.megatron-core.quantization:
    prior: 0.7
    rows: {precision: fp8}
    also: [megatron-2021, pytorch-eager, pytorch-compiled]
  training-software.megatron-core.launch:
    prior: 80 us
    spread: 0.5
    rows: {software: [megatron-core, megatron-2021, pytorch-eager]}
    also: [megatron-2021, pytorch-eager]
  training-software.megatron-core.expert_launch:
    prior: 50 us
    rows: {experts: {min: 2}}
    also: [megatron-2021, pytorch-eager, pytorch-compiled]
  training-software.megatron-core.routing:
    prior: 1.5 ms
    rows: {experts: {min: 2}}
    also: [megatron-2021, pytorch-eager, pytorch-compiled]
  training-software.megatron-core.host_stall:
    prior: 0.2
    spread: 0.032  # it decides between small and large micro-batches, which the error of each row alone does not reward
    also: [megatron-2021, pytorch-eager, pytorch-compiled]
  training-software.megatron-core.step_overhead:
    prior: 5 ms
    also: [megatron-2021, pytorch-eager, pytorch-compiled]
  training-software.megatron-core.collective_overhead:
    prior: 30 us
    rows: {gpus: {min: 2}}
    also: [megatron-2021, pytorch-eager, pytorch-compiled]
  training-software.megatron-core.collective_slowdown:
    prior: 0.05
    spread: 2.5
    rows: {gpus: {min: 2}}
    also: [megatron-2021, pytorch-eager, pytorch-compiled]
  training-software.megatron-core.overlap_efficiency:
    prior: 0.7
    spread: 0.2
    rows: {software: [megatron-core], gpus: {min: 2}}
  training-software.pytorch-compiled.overlap_efficiency:
    prior: 0.7
    spread: 0.2
    rows: [{software: pytorch-*, tp: {min: 2}}, {software: pytorch-*, cp: {min: 2}}]
    also: [pytorch-eager]
  training-software.megatron-2021.overlap_efficiency:
    prior: 0.25
    spread: 0.12
    rows: {software: [megatron-2021], tp: {min: 2}}
  training-software.megatron-core.interference:
    prior: 0.2
    rows: {dp: {min: 2}}
    also: [megatron-2021, pytorch-eager, pytorch-compiled]
  training-software.megatron-core.speed_spread:
    prior: 0.01
    rows: {gpus: {min: 2}}
    also: [megatron-2021, pytorch-eager, pytorch-compiled]
  architectures.ampere.training_speed: {prior: 1, rows: {gpu: a100*}}
  architectures.hopper.training_speed:
    prior: 1
    rows: {gpu: h100*}
    also: [cdna2, cdna3, xe-hpc, generic]  # no row has these
  architectures.blackwell.training_speed: {prior: 1, rows: {gpu: [b200, gb200]}}
  architectures.ada.training_speed: {prior: 1, rows: {gpu: l40s}}
  architectures.blackwell-workstation.training_speed: {prior: 1, rows: {gpu: rtx-pro-6000}}
  architectures.hopper.portable_attention_speed:
    prior: 0.6  # FlashAttention-3 is 1.5 to 2 times as fast as FlashAttention-2 on an H100
    rows: {gpu: h100*, software: pytorch-*}
    also: [blackwell]
