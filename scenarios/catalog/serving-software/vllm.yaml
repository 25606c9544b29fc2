description: vLLM's V1 engine behind its API server, with the defaults of 0.28
source: vllm-project/vllm (engine/arg_utils.py, config/cache.py, config/vllm.py)
max_batch: 1024
max_batch_tokens: 8192
small_gpus: {below: 70 GiB, named: a100, max_batch: 256, max_batch_tokens: 2048}
large_gpus: {from: 160 GiB, max_batch_tokens: 16384, graph_tokens: 1024}  # its larger graphs are for Blackwell
graph_batch: 512
graph_tokens: 512
chunked_prefill: true
mixed_batches: true
prefix_caching: true
kv_admission: preempt
page_tokens: 16
memory_utilization: 0.92
dispatch: all-gather
