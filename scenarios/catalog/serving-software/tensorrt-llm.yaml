description: TensorRT-LLM 1.x with its PyTorch backend, behind trtllm-serve
source: NVIDIA/TensorRT-LLM (llmapi/llm_args.py)
max_batch: 2048
max_batch_tokens: 8192
graph_batch: 128
chunked_prefill: false
rejects_long_prompts: true
mixed_batches: true
prefix_caching: true
narrow_kv_cache: true
kv_admission: reserve
page_tokens: 32
kv_cache_share: 0.9
dispatch: deepep  # its own all-to-all over NVLink also sends a token once to a GPU
