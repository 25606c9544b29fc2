description: vLLM 0.4 and 0.5, which prefill whole prompts in iterations of their own and schedule between iterations
source: vllm-project/vllm
max_batch: 256
max_batch_tokens: 8192  # its default is the model's context length, so a longer prompt is not rejected
graph_batch: 256
chunked_prefill: false
mixed_batches: false
prefix_caching: false
kv_admission: preempt
page_tokens: 16
memory_utilization: 0.9
dispatch: all-gather
