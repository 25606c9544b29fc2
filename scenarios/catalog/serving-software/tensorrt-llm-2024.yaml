description: TensorRT-LLM 0.9 to 0.11 with compiled engines and the C++ runtime, built for the requests that they serve
source: NVIDIA/TensorRT-LLM
max_batch: 2048
max_batch_tokens: 8192
chunked_prefill: false
mixed_batches: true
prefix_caching: false
narrow_kv_cache: true
kv_admission: reserve
page_tokens: 64
kv_cache_share: 0.95
dispatch: all-gather
