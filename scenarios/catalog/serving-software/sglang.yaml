description: SGLang 0.5, which prefills in chunks that pause decoding, and caches prefixes token by token
source: sgl-project/sglang (server_args.py and managers/schedule_policy.py of 0.5.18)
max_batch: 4096
# Its reserve in MiB is 640 + 1.5 x chunk + 2 x graph batch, and 8 for each size of prefill that it captures. The
# graph batches are those from 4 GPUs on, and the reserves those of one.
max_batch_tokens: 8192
graph_batch: 512
reserved_memory: 13904 MiB
small_gpus: {below: 35 GiB, max_batch: 2048, max_batch_tokens: 2048, graph_batch: 80, reserved_memory: 4096 MiB}
medium_gpus: {below: 60 GiB, max_batch_tokens: 4096, graph_batch: 160, reserved_memory: 7248 MiB}
large_gpus: {from: 160 GiB, max_batch_tokens: 16384, graph_batch: 512, reserved_memory: 26832 MiB}
budgets_workspace: false
chunked_prefill: true
mixed_batches: false
prefix_caching: true
kv_admission: preempt
output_reserve: 0.7
page_tokens: 1
dispatch: all-gather
