{kv_cache: 5}
