"""A service's speed, as throughput where that was published and else as time per token; and its TTFT."""

from simulation import SHAPE_COLUMNS, Settings, Simulation, cells, stated, under
from tables import Kind, Row

THROUGHPUTS = ("output_tokens_per_s", "input_tokens_per_s", "requests_per_s")
ARRIVALS = {"static": "at-once", "offline": "at-once", "closed": "closed", "open": "poisson"}


def throughput(row: Row) -> str | None:
    return next((key for key in THROUGHPUTS if row[key]), None)


def measured(row: Row) -> dict[str, float]:
    key = throughput(row)
    figures = {"speed": row[key] if key else (row["tpot_ms"] or 0) / 1e3, "ttft": (row["ttft_ms"] or 0) / 1e3}
    return {figure: value for figure, value in figures.items() if value}


def summary_keys(row: Row) -> dict[str, str]:
    keys = {"speed": throughput(row) or "tpot_s", "ttft": "ttft_s"}
    return {figure: keys[figure] for figure in measured(row)}


def requests(row: Row) -> Settings:
    settings = {"count": row["requests"], "arrival.kind": ARRIVALS[row["load"]]}
    if row["load"] == "closed":
        settings["arrival.concurrency"] = row["concurrency"]
    for key in ("input_tokens", "output_tokens"):
        if longest := row[key]:
            shortest = row["shortest"]
            settings[key] = {"uniform": [round(shortest * longest), longest]} if shortest else round(longest)
    return settings


def job(row: Row) -> Settings:
    static = row["load"] == "static"
    return (
        {"kind": "serving", "batching": "static" if static else None}
        | cells(row, max_batch="concurrency" if static else "max_batch")
        | under("software", cells(row, base="software"))
        | under("model", cells(row, *SHAPE_COLUMNS))
        | under("parallel", cells(row, tensor="tp", pipeline="pp", expert="ep", data="dp"))
        | under("precision", cells(row, weights="weight_precision", kv_cache="kv_precision"))
        | under("requests", requests(row))
        | stated(row)
    )


# A few rows in which requests queue would decide a source's mean error in TTFT.
KIND = Kind("serving", measured, Simulation(lambda row: row["nodes"] or 1, job, summary_keys), by_median=("ttft",),
            is_rate=lambda row, figure: figure == "speed" and throughput(row) is not None)
