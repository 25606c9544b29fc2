"""Predicts a row by running it as a scenario with one job."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tables import Prediction, Row, recorded_sources, typed

Settings = dict[str, Any]  # by dotted key; None where the source is silent, so that the program's default applies

TIMEOUT_S = 120
SHAPE_COLUMNS = (
    "layers", "hidden", "ffn", "heads", "kv_heads", "head_dim", "vocab", "experts", "top_k", "expert_ffn",
)
# GPUs that the tables name and the catalog does not.
UNLISTED_GPUS = {
    "h100-96gb-hbm2e": {"base": "h100-sxm", "memory": "96 GB", "memory_bandwidth": "2.4 TB/s", "power_limit": "500 W"},
    "h100-94gb-hbm2e": {"base": "h100-sxm", "memory": "94 GiB", "memory_bandwidth": "2.4 TB/s"},
}


def under(parent: str, settings: Settings) -> Settings:
    return {f"{parent}.{key}": value for key, value in settings.items()}


def cells(row: Row, *same_name: str, **renamed: str) -> Settings:
    return {key: row[key] for key in same_name} | {key: row[column] for key, column in renamed.items()}


def stated(row: Row) -> Settings:
    """The `settings` column: what the source states and no other column holds, as `key=value;key=value`."""
    pairs = (setting.partition("=") for setting in (row["settings"] or "").split(";") if setting)
    return {key: json.loads(value) if value[0] in "[{" else typed(value) for key, _, value in pairs}


def nested(settings: Settings) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for key, value in settings.items():
        if value is not None:
            *parents, last = key.split(".")
            branch = tree
            for parent in parents:
                branch = branch.setdefault(parent, {})
            branch[last] = value
    return tree


def cluster(row: Row, nodes: int) -> Settings:
    group = {
        "server.gpu": UNLISTED_GPUS.get(row["gpu"], row["gpu"]),
        "server.gpus": row["gpus_per_node"],
        "server.interconnect": row["interconnect"],
        "server.p2p": row.get("p2p"),
        "count": nodes,
        "nvlink_domain": row.get("nvlink_domain"),
        "mig": [row["mig"]] if row.get("mig") else None,
    }
    if not row.get("nics_per_node"):
        return under("nodes.all", group)
    group |= {"server.nics.count": row["nics_per_node"], "server.nics.rate": f"{row['nic_gbps']} Gb/s"}
    usual = "rail-optimized" if row["fabric"] == "roce" else "fat-tree"  # RoCE clusters for GPUs mostly have rails
    fabric = {"kind": row.get("wiring", usual), "technology": row["fabric"]}
    return under("nodes.all", group) | under("fabric", fabric)


def number_at(summary: dict[str, Any], key: str) -> Any:
    """Of a statistic, its mean. None where there is none."""
    value: Any = summary
    for name in key.split("."):
        value = (value or {}).get(name)
    return value.get("mean") if isinstance(value, dict) else value


@dataclass(frozen=True)
class Simulation:
    """A kind's `predict`, from how many nodes a row needs, its job, and where the job's summary has each figure."""

    nodes: Callable[[Row], int]
    job: Callable[[Row], Settings]
    summary_keys: Callable[[Row], Mapping[str, str]]

    def scenario(self, row: Row, calibration: str) -> dict[str, Any]:
        # Every row really ran, so one that seems not to fit in memory is run anyway, and counted.
        settings = {"name": row["id"], "simulation.memory_check": "warn", "simulation.calibration": calibration}
        settings["simulation.hashings"] = 1  # the few rows under ECMP are large, so that luck moves them by under 1%
        settings["simulation.without_source"] = row["source"] if row["source"] in recorded_sources() else None
        settings["simulation.warm_up"] = row.get("warm_up")
        return nested(settings | under("cluster", cluster(row, self.nodes(row))) | under("jobs.job", self.job(row)))

    def __call__(self, program: Path, rows: Sequence[Row], calibration: str) -> list[Prediction]:
        return [self.run(program, row, calibration) for row in rows]

    def run(self, program: Path, row: Row, calibration: str) -> Prediction:
        scenario = json.dumps(self.scenario(row, calibration), indent=1)
        command = [str(program), "run", "-", "--json"]
        try:
            process = subprocess.run(command, input=scenario, capture_output=True, text=True, timeout=TIMEOUT_S)
        except subprocess.TimeoutExpired:
            return Prediction(refusal=f"still running after {TIMEOUT_S} s")
        if process.returncode:
            return Prediction(refusal=process.stderr.strip().partition("\n")[0] or f"exit status {process.returncode}")
        summary = json.loads(process.stdout)["jobs"]["job"]
        figures, intervals = {}, {}
        for figure, key in self.summary_keys(row).items():
            figures[figure] = number_at(summary, key)
            if figures[figure] is None:
                return Prediction(refusal=f"the summary has no {key}")
            if number_at(summary, f"interval.low.{key}") is not None:
                intervals[figure] = [number_at(summary, f"interval.{end}.{key}") for end in ("low", "high")]
        return Prediction(figures, "", summary.get("fits", True), intervals, summary["kind"],
                          summary.get("evidence", {}).get("features", {}))
