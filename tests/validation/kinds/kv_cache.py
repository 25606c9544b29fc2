"""The size of an engine's KV cache, from its log."""

from simulation import Settings, Simulation, stated, under
from tables import Kind, Row

REQUESTS = {"count": 2, "arrival.kind": "at-once", "input_tokens": 64, "output_tokens": 8}  # shorter than any window


def job(row: Row) -> Settings:
    return {"kind": "serving"} | under("requests", REQUESTS) | stated(row)


def measured(row: Row) -> dict[str, float]:
    return {"kv_cache": row["kv_cache_tokens"]}


KIND = Kind("kv-cache", measured, Simulation(lambda row: 1, job, lambda row: {"kv_cache": "kv_cache_tokens"}))
